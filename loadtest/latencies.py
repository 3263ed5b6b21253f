"""Percentiles in constant memory."""

from dataclasses import dataclass

from hdrh.histogram import HdrHistogram

_LONGEST_MICROSECONDS = 3600 * 10**6


@dataclass(frozen=True)
class Percentiles:
    """None where nothing was timed."""

    timed: int
    p50_ms: float | None
    p90_ms: float | None
    p99_ms: float | None
    p999_ms: float | None
    max_ms: float | None


class Latencies:
    def __init__(self, digits: int = 3) -> None:
        self._histogram = HdrHistogram(1, _LONGEST_MICROSECONDS, digits)

    def record(self, milliseconds: float) -> None:
        # The histogram would ignore a value past its range.
        self._histogram.record_value(min(round(1000 * milliseconds), _LONGEST_MICROSECONDS))

    def add(self, other: "Latencies") -> None:
        self._histogram.add(other._histogram)

    def percentile(self, percent: float) -> float | None:
        if not self._histogram.get_total_count():
            return None
        return int(self._histogram.get_value_at_percentile(percent)) / 1000

    def percentiles(self) -> Percentiles:
        timed = self._histogram.get_total_count()
        return Percentiles(timed, *map(self.percentile, (50, 90, 99, 99.9, 100)))
