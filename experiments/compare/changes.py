"""The queries that a variant wins and loses against the baseline."""

from typing import NamedTuple

import numpy as np

from ...evaluation import Output, Pair
from .comparison import Contender

# A row is decided by the first of these on which the two differ, each with its full scale.
DECIDERS = {"judged_ndcg": 1, "chrf": 100, "ndcg": 1, "right_ndcg": 1}


class Change(NamedTuple):
    pair: Pair
    kind: str
    figure: str
    old: float
    new: float
    outputs: tuple[Output, Output]  # the baseline's, then the variant's

    @property
    def won(self) -> bool:
        return bool(self.new > self.old)


def changes(contender: Contender, baseline: Contender) -> list[Change]:
    """The largest first."""
    found: dict[int, Change] = {}
    for name in DECIDERS:
        old, new = baseline.scores.per_row(name), contender.scores.per_row(name)
        for at in np.flatnonzero(np.abs(new - old) > 1e-9).tolist():
            before, after = baseline.scores.rows[at], contender.scores.rows[at]
            pair, kind, outputs = (
                before.pair,
                baseline.scores.kinds[at],
                (before.typed, after.typed),
            )
            if name == "right_ndcg":  # it is the right query that fared differently
                pair, kind = pair._replace(typed=pair.right), "none"
                outputs = before.right, after.right
            found.setdefault(at, Change(pair, kind, name, old[at], new[at], outputs))
    return sorted(found.values(), key=lambda c: -abs(c.new - c.old) / DECIDERS[c.figure])
