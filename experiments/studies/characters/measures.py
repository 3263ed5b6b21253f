"""Figures of translations with their paired resamples, and table cells that carry a verdict."""

import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ....core.chrf import chrf_counts
from ....evaluation import formulas
from ....evaluation.bootstrap import Figure, paired_verdict, percentile_interval, resampled_sums
from ....evaluation.formulas import Floats
from ....evaluation.tallies import Tally
from ..findings import Cell

FEWEST_ROWS = 10  # for a verdict: all resamples of two or three rows can agree by chance
_SEED = 1


def resampled(
    counts: Sequence[Sequence[float]],
    formula: Callable[[Floats], Floats],
    clusters: Sequence[Hashable] | None = None,
    counted: Sequence[bool] | None = None,
) -> Figure:
    """`formula` of the summed `counts`. Figures over the same rows and clusters are paired.

    The rows of a cluster are not independent, and are drawn together. Rows that are not `counted`
    are drawn but add nothing, which pairs the figures of two different parts of one set.
    """
    if not counts:
        return figure_of(math.nan, np.array([math.nan]), 0)
    lines = np.array([[*row, 1] for row in counts], np.float64)
    if counted is not None:
        lines *= np.array(counted)[:, None]
    if clusters is not None:
        places = {cluster: at for at, cluster in enumerate(dict.fromkeys(clusters))}
        sums = np.zeros((len(places), lines.shape[1]))
        np.add.at(sums, [places[cluster] for cluster in clusters], lines)
        lines = sums
    with np.errstate(divide="ignore"):
        scores = Tally(lines, formula).score(
            np.vstack([lines.sum(axis=0), resampled_sums(lines, _SEED)])
        )
    return figure_of(float(scores[0]), scores[1:], int(np.count_nonzero(lines[:, -1])))


def figure_of(value: float, resamples: Floats, rows: int) -> Figure:
    """What came of dividing by zero is NaN, which is no win and no loss."""
    finite = np.isfinite(resamples)
    resamples = np.where(finite, resamples, math.nan)
    low, high = percentile_interval(resamples) if finite.any() else (math.nan, math.nan)
    return Figure(value if math.isfinite(value) else math.nan, low, high, rows, resamples)


def combined(first: Figure, second: Figure, how: Callable[[Floats, Floats], Floats]) -> Figure:
    """Two paired figures made into one, resample by resample."""
    with np.errstate(divide="ignore", invalid="ignore"):
        value = float(how(np.array(first.value), np.array(second.value)))
        resamples = how(first.resampled, second.resampled)
    return figure_of(value, resamples, min(first.rows, second.rows))


def percent_lost(before: Figure, after: Figure) -> Figure:
    """As a share, since a weak system has fewer points to lose."""
    return combined(before, after, lambda old, new: 100 * (old - new) / old)


def cell(
    figure: Figure, baseline: Figure | None = None, digits: int = 1, lower_is_better: bool = False
) -> Cell:
    if math.isnan(figure.value):
        return Cell(None)
    if baseline is None or baseline is figure or min(figure.rows, baseline.rows) < FEWEST_ROWS:
        return Cell(figure.value, digits)
    return Cell(figure.value, digits, paired_verdict(figure, baseline, lower_is_better))


def loss_cell(loss: Figure, digits: int = 1) -> Cell:
    """Marked worse if it is surely above zero, and better if below."""
    return cell(loss, figure_of(0, np.zeros(1), loss.rows), digits, lower_is_better=True)


class Measure(NamedTuple):
    counts: Callable[[str, str], Sequence[float]]  # of an output and its reference
    formula: Callable[[Floats], Floats]

    def of(
        self,
        outputs: Iterable[str],
        references: Iterable[str],
        clusters: Sequence[Hashable] | None = None,
    ) -> Figure:
        counts = [self.counts(*pair) for pair in zip(outputs, references, strict=True)]
        return resampled(counts, self.formula, clusters)


# The tables count the same two texts many times over.
_bleu_counts = lru_cache(maxsize=2**16)(formulas.bleu_counts)
_chrf_counts = lru_cache(maxsize=2**16)(chrf_counts)

BLEU = Measure(_bleu_counts, formulas.bleu)
CHRF = Measure(_chrf_counts, formulas.chrf)
QUALITY = {"BLEU": BLEU, "chrF": CHRF}
CONSISTENCY = Measure(_chrf_counts, formulas.consistency)
LENGTH_RATIO = Measure(lambda *texts: _bleu_counts(*texts)[-2:], formulas.ratio)
