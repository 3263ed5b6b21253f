"""Confidence intervals, and Koehn's paired bootstrap."""

import math
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from .formulas import Floats

RESAMPLES = 1000
WIN_SHARE = 0.95
_Z = 1.959964  # for 95%
_ROUNDING = 1e-9  # sums in another order differ by less
_BLOCK_CELLS = 2**20


@dataclass(frozen=True)
class Figure:
    value: float
    low: float
    high: float
    rows: int
    resampled: Floats = field(repr=False, compare=False)  # NaN where no drawn row counts

    def to_json(self) -> dict[str, float]:
        return {"value": self.value, "low": self.low, "high": self.high, "rows": self.rows}


class Verdict(NamedTuple):
    outcome: Literal["better", "worse", "tied"]
    difference: float
    win_share: float
    loss_share: float


def resampled_sums(counts: Floats, seed: int) -> Floats:
    """The column sums of each resample of the rows.

    The draws depend only on the seed and the number of rows, which is what pairs two systems.
    """
    rows, random = len(counts), np.random.default_rng(seed)
    block = max(_BLOCK_CELLS // rows, 1)
    sums = []
    for done in range(0, RESAMPLES, block):
        draws = random.integers(rows, size=(min(block, RESAMPLES - done), rows))
        times_drawn = np.array([np.bincount(draw, minlength=rows) for draw in draws], np.float64)
        sums.append(times_drawn @ counts)
    return np.concatenate(sums)


def percentile_interval(resampled: Floats) -> tuple[float, float]:
    low, high = np.nanpercentile(resampled, [2.5, 97.5])
    return float(low), float(high)


def wilson_interval(share: float, rows: int) -> tuple[float, float]:
    """For a share of rows. A bootstrap would claim certainty from 0 of 5."""
    centre = share + _Z**2 / (2 * rows)
    spread = _Z * math.sqrt(share * (1 - share) / rows + _Z**2 / (4 * rows**2))
    scale = 1 + _Z**2 / rows
    low, high = (centre - spread) / scale, (centre + spread) / scale
    return max(min(low, share), 0.0), min(max(high, share), 1.0)


def paired_verdict(figure: Figure, baseline: Figure, lower_is_better: bool = False) -> Verdict:
    """Both figures must come from the same pairs and seed."""
    gains = (figure.resampled - baseline.resampled) * (-1 if lower_is_better else 1)
    wins, losses = float(np.mean(gains > _ROUNDING)), float(np.mean(gains < -_ROUNDING))
    return Verdict(
        "better" if wins >= WIN_SHARE else "worse" if losses >= WIN_SHARE else "tied",
        figure.value - baseline.value,
        wins,
        losses,
    )
