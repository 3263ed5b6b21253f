"""A figure's counts for every row, from which any subset or resample is scored by a sum."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .formulas import Floats
from .judgments import Judgments
from .metrics import METRICS, NET, Counts, Net
from .outputs import Row

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Tally:
    counts: Floats  # a line for each row; its last cell is 1, or all are 0 if the row is left out
    formula: Callable[[Floats], Floats]

    def score(self, sums: Floats) -> Floats:
        """NaN where no row counted."""
        with np.errstate(invalid="ignore"):
            return np.where(sums[..., -1] > 0, self.formula(sums[..., :-1]), np.nan)


def tally(
    rows: Sequence[Row], judgments: Judgments | None, misspelled_share: float
) -> dict[str, Tally]:
    """By name, each figure for which any row counts."""
    gains = [judgments.gains.get(row.pair.query_id, {}) if judgments else {} for row in rows]
    tallies = {}
    for name, metric in METRICS.items():
        lines = [
            metric.count(metric.case(row, row_gains))
            if row.pair.misspelled or not metric.misspelled_only
            else None
            for row, row_gains in zip(rows, gains, strict=True)
        ]
        if any(lines):
            tallies[name] = Tally(_stacked(lines), metric.formula)
    misspelled = np.array([row.pair.misspelled for row in rows])
    for name, net in NET.items():
        if net.misspelled in tallies and net.right in tallies:
            parts = tallies[net.misspelled], tallies[net.right]
            tallies[name] = _mixed(net, *parts, misspelled, misspelled_share)
    return tallies


def _stacked(lines: Sequence[Counts]) -> Floats:
    left_out = [0] * (len(next(filter(None, lines))) + 1)
    return np.array([[*line, 1] if line else left_out for line in lines], np.float64)


def _mixed(net: Net, typed: Tally, right: Tally, misspelled: Mask, share: float) -> Tally:
    wrong, width = typed.counts * misspelled[:, None], typed.counts.shape[1]
    counted = np.maximum(wrong[:, -1], right.counts[:, -1])

    def formula(sums: Floats) -> Floats:
        on_wrong, on_right = typed.score(sums[..., :width]), right.score(sums[..., width:])
        return share * on_wrong + net.sign * (1 - share) * on_right

    return Tally(np.column_stack([wrong, right.counts, counted]), formula)
