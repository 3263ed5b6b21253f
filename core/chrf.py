"""chrF as sacreBLEU 1.4.14 defines it, from counts that add up over a corpus."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

ORDER = 6
_BETA = 2


def chrf_counts(hypothesis: str, reference: str) -> list[int]:
    """For each n-gram order in turn: the hypothesis's, the reference's and the shared count."""
    hypothesis, reference = "".join(hypothesis.split()), "".join(reference.split())
    counts: list[int] = []
    for order in range(1, ORDER + 1):
        own, wanted = (max(len(text) - order + 1, 0) for text in (hypothesis, reference))
        if hypothesis == reference:
            shared = own
        elif counts and not counts[-1]:  # no shorter n-gram is shared
            shared = 0
        else:
            shared = _shared(_ngrams(hypothesis, order), _ngrams(reference, order))
        counts += [own, wanted, shared]
    return counts


def chrf_score(counts: NDArray[np.float64]) -> NDArray[np.float64]:
    """From 0 to 1, for summed counts along the last axis."""
    own, wanted, shared = counts[..., 0::3], counts[..., 1::3], counts[..., 2::3]
    used = (own > 0) & (wanted > 0)
    orders = np.maximum(used.sum(axis=-1), 1)
    precision = (used * shared / np.maximum(own, 1)).sum(axis=-1) / orders
    recall = (used * shared / np.maximum(wanted, 1)).sum(axis=-1) / orders
    weighted = np.maximum(_BETA**2 * precision + recall, 1e-30)
    return np.asarray((1 + _BETA**2) * precision * recall / weighted)


def corpus_chrf(hypotheses: Iterable[str], references: Iterable[str]) -> float:
    rows = [chrf_counts(*pair) for pair in zip(hypotheses, references, strict=True)]
    return float(chrf_score(np.array(rows, dtype=np.float64).reshape(-1, 3 * ORDER).sum(axis=0)))


def _ngrams(text: str, order: int) -> list[str]:
    return [text[at : at + order] for at in range(len(text) - order + 1)]


def _shared(own: list[str], wanted: list[str]) -> int:
    distinct = set(own)
    if len(distinct) == len(own):  # usual in a query, and sets are much quicker than counters
        return len(distinct.intersection(wanted))
    return (Counter(own) & Counter(wanted)).total()
