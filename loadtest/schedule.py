"""When each request of an open loop is due."""

import math
import random
from collections.abc import Iterator


def due_times(
    rate: float, seconds: float, ramp_to: float | None = None, poisson_seed: int | None = None
) -> Iterator[float]:
    """Seconds from the start, at a rate that moves in a straight line from `rate` to `ramp_to`.

    Evenly spaced, or with a seed at random, as independent shoppers arrive.
    """
    slope = 0.0 if ramp_to is None else (ramp_to - rate) / seconds
    total = rate * seconds + slope * seconds**2 / 2
    gaps = None if poisson_seed is None else random.Random(poisson_seed)
    count = 0.0
    while count < total and not math.isclose(count, total):
        # Solves count = rate * t + slope * t² / 2, in the form that allows a slope of zero.
        yield count and 2 * count / (rate + math.sqrt(rate**2 + 2 * slope * count))
        count += gaps.expovariate(1) if gaps else 1
