"""From counts, summed over rows along the last axis, to scores."""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from sacrebleu import BLEU

from ..core.chrf import ORDER, chrf_score

Floats = NDArray[np.float64]
_CHRF_WIDTH = 3 * ORDER
# Each order's counts, with hypothesis and reference in each other's place.
_SWAPPED = [3 * order + at for order in range(ORDER) for at in (1, 0, 2)]


def ratio(counts: Floats) -> Floats:
    return np.asarray(counts[..., 0] / counts[..., 1])


def consistency(counts: Floats) -> Floats:
    """Equation 1: the harmonic mean of chrF in both directions."""
    forth, back = chrf_score(counts), chrf_score(counts[..., _SWAPPED])
    return np.asarray(2 * forth * back / np.maximum(forth + back, 1e-30))


def pseudo_success(counts: Floats) -> Floats:
    """Equation 2, from the translations' chrF counts and then the queries'."""
    translations, queries = counts[..., :_CHRF_WIDTH], counts[..., _CHRF_WIDTH:]
    return np.asarray(np.maximum(1 - chrf_score(translations), 0) + chrf_score(queries))


def chrf(counts: Floats) -> Floats:
    return 100 * chrf_score(counts)


def bleu_counts(hypothesis: str, reference: str) -> list[int]:
    found = _sentence_bleu().sentence_score(hypothesis, [reference])
    return [*found.counts, *found.totals, found.sys_len, found.ref_len]


def bleu(counts: Floats) -> Floats:
    """sacreBLEU's corpus score with its defaults: 13a tokens and exponential smoothing."""
    scores = [
        BLEU.compute_bleu(row[:4], row[4:8], row[8], row[9], smooth_method="exp").score
        for row in counts.reshape(-1, counts.shape[-1]).astype(int).tolist()
    ]
    return np.array(scores).reshape(counts.shape[:-1])


@cache
def _sentence_bleu() -> BLEU:
    return BLEU(effective_order=True)  # the counts are the same without it, but it warns
