"""What a load test is to do."""

from dataclasses import dataclass
from typing import Literal

from ..core.errors import InputError

DEFAULT_RATE = 50.0
MAX_RATE = 100_000
MAX_SECONDS = 86_400

CacheMode = Literal["cold", "warm", "bypass"]
Mix = Literal["replay", "zipf"]
Arrivals = Literal["even", "poisson"]

_LIMITS = {
    "duration": (0.1, MAX_SECONDS),
    "rate": (0.1, MAX_RATE),
    "ramp_to": (0.1, MAX_RATE),
    "concurrency": (1, 10_000),
    "hold_p99": (0.001, 600_000),
    "zipf_exponent": (0, 10),
    "timeout": (0.001, 600),
    "peak": (0.1, 10_000_000),
}


@dataclass(frozen=True)
class Plan:
    """Each field is the command's option of the same name."""

    gateway: str
    duration: float = 30.0
    rate: float | None = None
    ramp_to: float | None = None
    concurrency: int | None = None
    hold_p99: float | None = None
    arrivals: Arrivals = "even"
    mix: Mix = "replay"
    zipf_exponent: float = 1.0
    cache: CacheMode = "cold"
    variants: tuple[str, ...] = ("default",)
    lang: str = ""
    timeout: float = 10.0
    peak: float | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        for name, (least, most) in _LIMITS.items():
            value = getattr(self, name)
            if value is not None and not least <= value <= most:
                raise InputError(f"--{name.replace('_', '-')} must be from {least:,} to {most:,}")
        if self.concurrency and (self.rate or self.ramp_to or self.hold_p99):
            raise InputError("--concurrency is a closed loop: drop --rate, --ramp-to, --hold-p99")
        if self.concurrency and self.arrivals != "even":
            raise InputError("--arrivals needs an open loop: give --rate, not --concurrency")
        if self.ramp_to and self.hold_p99:
            raise InputError("give either --ramp-to or --hold-p99")

    @property
    def first_rate(self) -> float:
        return self.rate or DEFAULT_RATE
