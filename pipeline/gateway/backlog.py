"""Whether a query can still be answered in time, given the work ahead of it."""

_STRAIN_SECONDS = 1.0
_ALWAYS_ROOM_FOR = 8
_MOST_SECONDS_A_QUERY = 0.02  # anything slower was a stall, and says nothing of the pace
_MARGIN = 2.0


class Backlog:
    """With short deadlines, a long queue would hand the stages only queries about to expire.

    The forecast is rough, so it turns queries away only under strain: for a moment after one
    really took much of its time.
    """

    def __init__(self) -> None:
        self.running = 0  # queries in the stages now
        self._seconds_a_query = 0.0
        self._strained_until = 0.0

    def has_time(self, waiting: int, now: float, deadline: float) -> bool:
        ahead = waiting + self.running
        if now > self._strained_until or ahead < _ALWAYS_ROOM_FOR:
            return True
        if now + _MARGIN * ahead * self._seconds_a_query < deadline:
            return True
        self._strained_until = now + _STRAIN_SECONDS
        return False

    def earliest_finish(self, now: float, queries: int) -> float:
        """Of a batch that starts now."""
        ahead = self.running + queries
        if now > self._strained_until or ahead < _ALWAYS_ROOM_FOR:
            return now
        return now + ahead * self._seconds_a_query

    def note_wait(self, arrived: float, now: float, deadline: float) -> None:
        if _MARGIN * (now - arrived) > deadline - arrived:
            self._strained_until = now + _STRAIN_SECONDS

    def finish(self, queries: int, seconds: float) -> None:
        """By Little's law, the pace is a batch's time over all that ran beside it."""
        pace = min(seconds / self.running, _MOST_SECONDS_A_QUERY)
        self._seconds_a_query += 0.2 * (pace - self._seconds_a_query)
        self.running -= queries
