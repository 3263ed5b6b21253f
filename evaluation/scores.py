"""All figures of one system, overall and by kind of error."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.errors import InputError
from .bootstrap import (
    RESAMPLES,
    Figure,
    Verdict,
    paired_verdict,
    percentile_interval,
    resampled_sums,
    wilson_interval,
)
from .error_kinds import KINDS, error_kinds
from .formulas import Floats
from .judgments import Judgments
from .metrics import FIGURES, METRICS, MISSPELLED, NET
from .outputs import Row
from .pairs import Pair
from .tallies import Mask, Tally, tally

FORMAT_VERSION = 1
_PAPERS = ("equal", "consistency", "pseudo_success", "ndcg")


@dataclass(frozen=True)
class Scoring:
    judgments: Judgments | None = None
    misspelled_share: float = 0.1  # of the traffic, for the net figures
    seed: int = 1

    def __post_init__(self) -> None:
        if not 0 <= self.misspelled_share <= 1:
            raise InputError(f"the misspelled share is from 0 to 1, not {self.misspelled_share}")

    def check(self, pairs: Sequence[Pair]) -> None:
        if self.judgments and not any(pair.query_id in self.judgments.gains for pair in pairs):
            raise InputError("no pair has a query_id that the judgments have")

    def to_json(self) -> dict[str, Any]:
        return {
            "misspelled_share": self.misspelled_share,
            "seed": self.seed,
            "resamples": RESAMPLES,
        }


@dataclass(frozen=True)
class Scores:
    rows: Sequence[Row]
    kinds: Sequence[str]  # of each row
    scoring: Scoring
    figures: dict[str, Figure]  # those that these rows allow
    by_kind: dict[str, dict[str, Figure]]
    tallies: dict[str, Tally]

    def __getitem__(self, name: str) -> float:
        return self.figures[name].value

    @property
    def refused(self) -> int:
        """Distinct queries. Each is scored as having no translation and no products."""
        typed = {row.pair.typed for row in self.rows if row.typed.refused}
        return len(typed | {row.pair.right for row in self.rows if row.right.refused})

    @property
    def misspelled(self) -> int:
        return sum(row.pair.misspelled for row in self.rows)

    @property
    def ndcg_left_out(self) -> int:
        """Misspelled rows whose right query finds nothing."""
        return sum(row.pair.misspelled and row.right.product_ids == () for row in self.rows)

    def per_row(self, name: str) -> Floats:
        """The figure of each row alone, NaN where it is left out."""
        found = self.tallies.get(name)
        return found.score(found.counts) if found else np.full(len(self.rows), np.nan)

    def against(self, baseline: "Scores", kind: str = "") -> dict[str, Verdict]:
        """A verdict on each figure that both have, overall or for one kind of error."""
        same_pairs = [row.pair for row in self.rows] == [row.pair for row in baseline.rows]
        if not same_pairs or self.scoring.seed != baseline.scoring.seed:
            raise InputError("a paired test needs the same pairs and the same seed")
        own, other = (s.by_kind[kind] if kind else s.figures for s in (self, baseline))
        return {
            name: paired_verdict(figure, other[name], FIGURES[name].lower_is_better)
            for name, figure in own.items()
            if name in other
        }

    def to_json(self) -> dict[str, Any]:
        corrects = self.rows[0].typed.corrected is not None
        return {
            "format": "shopglot-scores",
            "format_version": FORMAT_VERSION,
            **dict.fromkeys((*_PAPERS, *["fixed"] * corrects)),
            **{name: figure.value for name, figure in self.figures.items()},
            "rows": len(self.rows),
            "misspelled_rows": self.misspelled,
            "ndcg_left_out": self.ndcg_left_out,
            "refused": self.refused,
            "settings": self.scoring.to_json(),
            "intervals": _as_json(self.figures),
            "by_kind": {
                kind: {"rows": self.kinds.count(kind), **_as_json(figures)}
                for kind, figures in self.by_kind.items()
            },
        }


def score(rows: Sequence[Row], scoring: Scoring | None = None) -> Scores:
    scoring, pairs = scoring or Scoring(), [row.pair for row in rows]
    if not rows:
        raise InputError("there are no rows to score")
    scoring.check(pairs)
    tallies = tally(rows, scoring.judgments, scoring.misspelled_share)
    kinds = error_kinds(pairs)
    row_kinds = np.array(kinds)
    # The paper's figures resample the paper's test set: the misspelled rows.
    on_misspelled = {name: found for name, found in tallies.items() if name in MISSPELLED}
    on_all = {name: found for name, found in tallies.items() if name not in MISSPELLED}
    figures = _figures(on_misspelled, row_kinds != "none", scoring.seed)
    figures |= _figures(on_all, np.full(len(rows), True), scoring.seed)
    unmixed = {name: found for name, found in tallies.items() if name not in NET}
    by_kind = {k: _figures(unmixed, row_kinds == k, scoring.seed) for k in KINDS if k in kinds}
    return Scores(rows, kinds, scoring, figures, by_kind, tallies)


def _figures(tallies: Mapping[str, Tally], rows: Mask, seed: int) -> dict[str, Figure]:
    if not tallies:
        return {}
    counts = np.hstack([found.counts[rows] for found in tallies.values()])
    # The rows as they are, then each resample.
    sums = np.vstack([counts.sum(axis=0), resampled_sums(counts, seed)])
    ends = np.cumsum([found.counts.shape[1] for found in tallies.values()])
    figures = {}
    for (name, found), own in zip(tallies.items(), np.hsplit(sums, ends[:-1]), strict=True):
        scores, counted = found.score(own), int(own[0, -1])
        value, resampled = float(scores[0]), scores[1:]
        if not np.isnan(value):
            binary = name in METRICS and METRICS[name].binary
            interval = wilson_interval(value, counted) if binary else percentile_interval(resampled)
            figures[name] = Figure(value, *interval, counted, resampled)
    return figures


def _as_json(figures: Mapping[str, Figure]) -> dict[str, dict[str, float]]:
    return {name: figure.to_json() for name, figure in figures.items()}
