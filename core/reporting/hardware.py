"""The machine that a measurement was taken on."""

import platform
import re
from dataclasses import dataclass
from pathlib import Path

import psutil


@dataclass(frozen=True)
class Hardware:
    processor: str
    cores: int  # those that this process may use
    memory_gib: float
    system: str
    python: str

    def __str__(self) -> str:
        return (
            f"{self.processor}, {self.cores} cores, {self.memory_gib:g} GiB,"
            f" {self.system}, Python {self.python}"
        )


def describe_hardware() -> Hardware:
    return Hardware(
        _processor(),
        usable_cores(),
        round(psutil.virtual_memory().total / 2**30, 1),
        f"{platform.system()} {platform.machine()}",
        platform.python_version(),
    )


def usable_cores() -> int:
    if hasattr(psutil.Process, "cpu_affinity"):
        return len(psutil.Process().cpu_affinity() or ()) or 1
    return psutil.cpu_count() or 1


def _processor() -> str:
    listing = Path("/proc/cpuinfo")
    named = listing.exists() and re.search(r"model name\s*: (.+)", listing.read_text())
    return named[1] if named else platform.processor() or platform.machine()
