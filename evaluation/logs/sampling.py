"""Samples of distinct queries that stand for all traffic, and shares estimated from them."""

import heapq
import math
from collections.abc import Mapping, Sequence
from random import Random
from typing import NamedTuple

from ..bootstrap import wilson_interval


class Estimate(NamedTuple):
    value: float
    low: float  # of the 95% interval
    high: float


class Observation(NamedTuple):
    searches: int
    weight: float  # the searches that it stands for
    hit: bool


def priority_sample(weights: Mapping[str, float], size: int, rng: Random) -> dict[str, float]:
    """Distinct queries drawn by their traffic, each with the searches that it stands for.

    Duffield, Lund and Thorup's method. A query common enough to be drawn for certain stands for
    itself, and the others share the remaining searches equally.
    """
    if len(weights) <= size:
        return dict(weights)
    priorities = ((weight / (1 - rng.random()), query) for query, weight in weights.items())
    *drawn, (threshold, _) = heapq.nlargest(size + 1, priorities)
    certain = {query: weights[query] for _, query in drawn if weights[query] >= threshold}
    rest = (sum(weights.values()) - sum(certain.values())) / max(size - len(certain), 1)
    return {query: certain.get(query, rest) for _, query in drawn}


def stratified_share(strata: Sequence[tuple[float, Sequence[Observation]]]) -> Estimate:
    """From each stratum's searches and its sample. The strata's errors add in quadrature."""
    total = sum(searches for searches, _ in strata)
    parts = [(searches / total, _share(searches, seen)) for searches, seen in strata if searches]
    value = sum(size * part.value for size, part in parts)
    below = math.hypot(*(size * (part.value - part.low) for size, part in parts))
    above = math.hypot(*(size * (part.high - part.value) for size, part in parts))
    return Estimate(value, max(value - below, 0.0), min(value + above, 1.0))


def _share(searches: float, seen: Sequence[Observation]) -> Estimate:
    weight = sum(row.weight for row in seen)
    share = sum(row.weight for row in seen if row.hit) / weight
    # A query that stands for its own searches alone adds no doubt.
    scaled = ((row.weight * searches / weight, row.searches) for row in seen)
    doubt = sum(stands_for * max(stands_for - own, 0) for stands_for, own in scaled)
    if doubt < 1e-6:
        return Estimate(share, share, share)
    return Estimate(share, *wilson_interval(share, max(round(searches**2 / doubt), 1)))
