"""Each service's CPU and RAM over a run, from its own reports."""

import time
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from ..core.stages import Usage

UTILISATION = 0.7  # nearer to 1, queues and so latency grow steeply
_MIB = 2**20
_SHORTEST_INTERVAL = 0.5


@dataclass(frozen=True)
class Sample:
    end_s: float
    cores: float  # since the sample before
    rss_mib: float


@dataclass(frozen=True)
class ServiceUsage:
    cores: float
    cpu_ms_per_query: float | None
    peak_rss_mib: float  # of its largest instance
    cores_for_peak: float | None
    instances: dict[str, list[Sample]]

    def covers(self, seconds: float) -> bool:
        """Whether one process reported until the run's end. A sample reaches only one replica."""
        samples, *others = self.instances.values()
        return bool(samples) and not others and samples[-1].end_s >= seconds


class UsageLog:
    def __init__(self) -> None:
        self._started = time.monotonic()
        self._reports: defaultdict[str, defaultdict[str, list[tuple[float, Usage]]]] = defaultdict(
            lambda: defaultdict(list)
        )

    def now(self) -> float:
        return time.monotonic() - self._started

    def add(self, reports: Iterable[Usage], moment: float) -> None:
        for report in reports:
            seen = self._reports[report.service][report.instance]
            # Over a very short interval the CPU's share is noise, so the newer report replaces.
            if len(seen) > 1 and moment - seen[-1][0] < _SHORTEST_INTERVAL:
                seen.pop()
            seen.append((moment, report))

    def services(self, seconds: float, answers: int, peak: float | None) -> dict[str, ServiceUsage]:
        """For a run of `seconds` that gave `answers`; `peak` is in queries a second."""
        services = {}
        for service, instances in self._reports.items():
            cpu = sum(s[-1][1].cpu_seconds - s[0][1].cpu_seconds for s in instances.values())
            known = answers and any(len(seen) > 1 for seen in instances.values())
            services[service] = ServiceUsage(
                cpu / seconds,
                1000 * cpu / answers if known else None,
                max(report.rss_bytes for seen in instances.values() for _, report in seen) / _MIB,
                peak * cpu / answers / UTILISATION if known and peak else None,
                {instance: _samples(seen) for instance, seen in instances.items()},
            )
        return services


def _samples(reports: list[tuple[float, Usage]]) -> list[Sample]:
    return [
        Sample(end, (new.cpu_seconds - old.cpu_seconds) / (end - start), new.rss_bytes / _MIB)
        for (start, old), (end, new) in pairwise(reports)
    ]
