"""What became of each request, summed by variant and by stretch of time."""

import time
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from .latencies import Latencies, Percentiles

TIMED_OUT = "DEADLINE_EXCEEDED"
NOT_SENT = "NOT_SENT"


class Outcome(NamedTuple):
    error: str = ""  # a status, such as UNAVAILABLE
    cached: bool = False
    degraded: bool = False
    timings_ms: Mapping[str, float] = {}


@dataclass(frozen=True)
class Figures(Percentiles):
    sent: int  # ok + degraded + errors
    ok: int
    degraded: int
    errors: int
    errors_by_status: dict[str, int]
    throughput: float  # ok answers a second
    cache_hit_rate: float
    stages: dict[str, Percentiles]


@dataclass(frozen=True)
class Window:
    """The latency is that of the requests due in it; the counts, of those that ended in it."""

    end_s: float
    due_per_s: float
    ok_per_s: float
    failed_per_s: float
    cache_hit_rate: float | None
    p50_ms: float | None
    p99_ms: float | None


@dataclass(frozen=True)
class Run:
    seconds: float  # until the last request ended
    total: Figures
    variants: dict[str, Figures]
    timeline: list[Window]
    lateness: Percentiles  # how long after it was due each request left the generator
    generator_cores: float


class _Tally:
    def __init__(self) -> None:
        self.latencies = Latencies()
        self.stages: defaultdict[str, Latencies] = defaultdict(Latencies)
        self.errors: Counter[str] = Counter()
        self.answers: Counter[str] = Counter()

    def add(self, other: "_Tally") -> None:
        self.latencies.add(other.latencies)
        for stage, latencies in other.stages.items():
            self.stages[stage].add(latencies)
        self.errors += other.errors
        self.answers += other.answers

    def figures(self, seconds: float) -> Figures:
        ok, degraded, errors = self.answers["ok"], self.answers["degraded"], self.errors.total()
        return Figures(
            **vars(self.latencies.percentiles()),
            sent=ok + degraded + errors,
            ok=ok,
            degraded=degraded,
            errors=errors,
            errors_by_status=dict(self.errors.most_common()),
            throughput=ok / seconds,
            cache_hit_rate=self.answers["cached"] / (ok + degraded or 1),
            stages={stage: found.percentiles() for stage, found in self.stages.items()},
        )


class _Stretch:
    def __init__(self) -> None:
        self.latencies = Latencies(digits=2)
        self.due = self.ok = self.failed = self.cached = 0


class Recorder:
    """Its clock starts when it is made, and all times are seconds on that clock."""

    def __init__(self, window_seconds: float) -> None:
        self._window_seconds = window_seconds
        self._variants: defaultdict[str, _Tally] = defaultdict(_Tally)
        self._stretches: defaultdict[int, _Stretch] = defaultdict(_Stretch)
        self._lateness = Latencies()
        self._started, self._cpu_at_start = time.perf_counter(), time.process_time()

    def now(self) -> float:
        return time.perf_counter() - self._started

    def begin(self, due: float, now: float) -> None:
        self._stretch(due).due += 1
        self._lateness.record(1000 * (now - due))

    def end(self, variant: str, due: float, now: float, outcome: Outcome) -> None:
        tally, stretch = self._variants[variant], self._stretch(now)
        # Leaving out a time-out would hide a stall, and timing a quick refusal would flatter.
        if outcome.error in {"", TIMED_OUT}:
            tally.latencies.record(1000 * (now - due))
            self._stretch(due).latencies.record(1000 * (now - due))
        if outcome.error:
            tally.errors[outcome.error] += 1
            stretch.failed += 1
            return
        tally.answers["degraded" if outcome.degraded else "ok"] += 1
        tally.answers["cached"] += outcome.cached
        stretch.ok += not outcome.degraded
        stretch.failed += outcome.degraded
        stretch.cached += outcome.cached
        for stage, milliseconds in outcome.timings_ms.items():
            tally.stages[stage].record(milliseconds)

    def window(self, number: int) -> Window:
        stretch, seconds = self._stretches[number], self._window_seconds
        return Window(
            (number + 1) * seconds,
            stretch.due / seconds,
            stretch.ok / seconds,
            stretch.failed / seconds,
            stretch.cached / stretch.ok if stretch.ok else None,
            stretch.latencies.percentile(50),
            stretch.latencies.percentile(99),
        )

    def finish(self) -> Run:
        seconds, cpu_seconds = self.now(), time.process_time() - self._cpu_at_start
        total = _Tally()
        for tally in self._variants.values():
            total.add(tally)
        # A last, part-filled window would look like a collapse, so it needs a request due in it.
        last_due = max((at for at, found in self._stretches.items() if found.due), default=0)
        windows = max(last_due + 1, int(seconds / self._window_seconds))
        return Run(
            seconds,
            total.figures(seconds),
            {variant: tally.figures(seconds) for variant, tally in self._variants.items()},
            [self.window(number) for number in range(windows)],
            self._lateness.percentiles(),
            cpu_seconds / seconds,
        )

    def _stretch(self, moment: float) -> _Stretch:
        return self._stretches[int(moment / self._window_seconds)]
