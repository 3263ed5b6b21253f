"""A load test's results, and what casts doubt on them."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

from ..core.reporting.hardware import Hardware
from .plan import Plan
from .recording import NOT_SENT, Run
from .usage import ServiceUsage

KIND, VERSION = "loadtest", 1

_LATE_MS = 5.0
_LATE_SHARE_OF_P99 = 0.25
_BUSY_CORES = 0.9
_FEWEST_FOR_P99 = 100


@dataclass(frozen=True)
class Trial:
    """One run, with what it cost the services."""

    rate: float | None  # None in a closed loop
    run: Run
    services: dict[str, ServiceUsage]
    held: bool | None = None  # in a search for a rate

    @property
    def generator_kept_up(self) -> bool:
        run = self.run
        allowed_ms = max(_LATE_MS, _LATE_SHARE_OF_P99 * (run.total.p99_ms or 0))
        return (
            (run.lateness.p99_ms or 0) <= allowed_ms
            and run.generator_cores < _BUSY_CORES
            and NOT_SENT not in run.total.errors_by_status
        )


@dataclass(frozen=True)
class Results:
    plan: Plan
    trials: list[Trial]
    queries: int
    distinct_queries: int
    queries_fingerprint: str
    gateway_cache: str
    fingerprints: dict[str, str]  # of what each stage had loaded
    hardware: Hardware  # the generator's
    started: str
    cache_doubt: str = ""  # why the cache was not as asked

    @property
    def highest_rate(self) -> float | None:
        return max((t.rate for t in self.trials if t.held and t.rate), default=None)

    @property
    def shown(self) -> Trial:
        """The only trial; of a search, the fastest that held, or else the last."""
        return next((t for t in reversed(self.trials) if t.held), self.trials[-1])

    @property
    def cores_for_peak(self) -> float | None:
        return sum(usage.cores_for_peak or 0 for usage in self.shown.services.values()) or None

    def warnings(self) -> Iterator[str]:
        trial, run, total = self.shown, self.shown.run, self.shown.run.total
        if not trial.generator_kept_up:
            yield (
                f"The generator did not keep up: it used {run.generator_cores:.2f} cores, and sent"
                f" 1% of the requests at least {run.lateness.p99_ms or 0:.1f} ms late. The gateway"
                " may be faster than shown. Give the generator a core of its own, or run several."
            )
        failed = [t for t in self.trials if t.held is False]
        if failed and failed[-1] is not trial and not failed[-1].generator_kept_up:
            yield (
                f"The generator did not keep up at {failed[-1].rate:g} requests/s, so the gateway"
                " may hold more than the rate found."
            )
        if self.cache_doubt:
            yield self.cache_doubt
        laps = total.sent / (self.queries * len(self.plan.variants))
        if self.plan.cache == "cold" and total.cache_hit_rate and laps >= 2:
            yield (
                f"The run sent {laps:.0f} times as many queries as the file holds, which raises"
                " the hit rate. Give a longer file, or --cache bypass to load every stage."
            )
        if total.degraded:
            yield f"{total.degraded:,} answers were degraded: a stage was down or too slow."
        if 0 < total.timed < _FEWEST_FOR_P99:
            yield f"Only {total.timed} requests were timed: too few for a p99."
        whole = {name for name, usage in trial.services.items() if usage.covers(run.seconds)}
        if partial := [name for name in ("gateway", *self.fingerprints) if name not in whole]:
            yield (
                f"The CPU figures leave out some of the work of: {', '.join(partial)}. A service"
                " was down, too busy to report or restarted, or it has replicas."
            )

    def to_json(self) -> str:
        trial, run = self.shown, self.shown.run
        fields: dict[str, Any] = {
            "format": f"shopglot-{KIND}",
            "format_version": VERSION,
            **asdict(run.total),
            "seconds": run.seconds,
            "warnings": list(self.warnings()),
            "generator": {
                "kept_up": trial.generator_kept_up,
                "cores": run.generator_cores,
                "lateness": run.lateness,
                "hardware": self.hardware,
            },
            "cores_for_peak": self.cores_for_peak,
            "highest_rate": self.highest_rate,
            "rates_tried": [
                {"rate": t.rate, "held": t.held, "generator_kept_up": t.generator_kept_up}
                | asdict(t.run.total)
                for t in self.trials
                if t.held is not None
            ],
            "variants": run.variants,
            "services": trial.services,
            "timeline": run.timeline,
            "settings": self.plan,
            "queries": {
                "rows": self.queries,
                "distinct": self.distinct_queries,
                "fingerprint": self.queries_fingerprint,
            },
            "gateway": {"cache": self.gateway_cache, "fingerprints": self.fingerprints},
            "started": self.started,
        }
        return json.dumps(fields, default=asdict, ensure_ascii=False)
