"""The two figures that are called NDCG. Each is None where it would be 0/0."""

import math
from collections.abc import Iterable, Mapping, Sequence

from ..core.stages import TOP_K

_DISCOUNTS = [1 / math.log2(rank + 1) for rank in range(1, TOP_K + 1)]


def overlap_ndcg(found: Sequence[str], wanted: Sequence[str]) -> float | None:
    """Hanneman et al.'s equation 5: the order within `wanted` does not count."""
    top = set(wanted[:TOP_K])
    return _dcg(p in top for p in found[: len(top)]) / _dcg([1] * len(top)) if top else None


def judged_ndcg(found: Sequence[str], gains: Mapping[str, float]) -> float | None:
    """nDCG@16, in which an unjudged product gains nothing."""
    ideal = _dcg(sorted(gains.values(), reverse=True))
    return _dcg(gains.get(product, 0) for product in found) / ideal if ideal else None


def _dcg(gains: Iterable[float]) -> float:
    return sum(gain * discount for gain, discount in zip(gains, _DISCOUNTS, strict=False))
