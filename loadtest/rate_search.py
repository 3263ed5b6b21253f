"""The highest rate that holds a p99."""

from collections.abc import Mapping

from .plan import MAX_RATE
from .recording import Figures

_LOWEST_RATE = 1.0
_CLOSE_ENOUGH = 1.1


def holds(figures: Figures, p99_ms: float) -> bool:
    """An invalid query is refused at any rate, so only other failures count against one."""
    failed = figures.degraded + figures.errors - figures.errors_by_status.get("INVALID_ARGUMENT", 0)
    return not failed and figures.p99_ms is not None and figures.p99_ms <= p99_ms


def next_rate(held: Mapping[float, bool]) -> float | None:
    """Double until a rate fails, or halve until one holds, then bisect. None when it is known."""
    best = max((rate for rate in held if held[rate]), default=None)
    failed = min((rate for rate in held if not held[rate]), default=None)
    if best and failed:
        return (best + failed) / 2 if failed > _CLOSE_ENOUGH * best else None
    if best:
        return min(2 * best, MAX_RATE) if best < MAX_RATE else None
    return max(failed / 2, _LOWEST_RATE) if failed and failed > _LOWEST_RATE else None
