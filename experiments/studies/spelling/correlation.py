"""Figures 1 and 2: how the measures of robustness agree, over a population of systems."""

import statistics
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from ....core.reporting.charts import cloud_chart
from ....evaluation import Scores
from ....evaluation.bootstrap import percentile_interval, resampled_sums
from ....evaluation.metrics import FIGURES
from ..findings import Cell, Findings, Table
from ..workspace import Workspace
from .population import Member, PopulationRecipe, population
from .published import CORRELATIONS
from .trials import trial_of

RECIPE = PopulationRecipe

_LABELS = {
    "equal": "Equal",
    "consistency": "Consistency",
    "pseudo_success": "Pseudo-Success",
    "ndcg": "NDCG",
    "right_chrf": "chrF",
}
_FEWEST_SYSTEMS = 4


class _Scored(NamedTuple):
    member: Member
    scores: Scores


class Correlation(NamedTuple):
    value: float | None  # None if the points are too few, or one measure does not vary
    low: float | None = None
    high: float | None = None


def run(space: Workspace, recipe: PopulationRecipe) -> Findings:
    for needed in ("pairs", "catalog/general.tsv"):
        space.input(needed)
    members = population(space, recipe)
    trials = {pair: trial_of(space, pair) for pair in {member.pair for member in members}}
    scored = [_Scored(one, trials[one.pair].scores(space, one.variant)) for one in members]
    return Findings(
        "Correlation of the measures",
        f"{len(scored)} systems, each on the misspelled queries of its language pair.",
        [_correlation_table(scored), _system_table(scored)],
        {
            f"{_LABELS[y]} against {_LABELS[x]} (figure {2 if y == 'ndcg' else 1})": _chart(
                scored, x, y
            )
            for x, y in CORRELATIONS
        },
    )


def pearson(xs: Sequence[float], ys: Sequence[float]) -> Correlation:
    """With a 95% interval from resampling the points."""
    if len(xs) < _FEWEST_SYSTEMS or len(set(xs)) == 1 or len(set(ys)) == 1:
        return Correlation(None)
    x, y = ((np.array(values) - np.mean(values)) / np.std(values) for values in (xs, ys))
    moments = np.stack([x, y, x * x, y * y, x * y], axis=1)
    mean_x, mean_y, xx, yy, xy = (resampled_sums(moments, seed=1) / len(x)).T
    spreads = (xx - mean_x**2) * (yy - mean_y**2)
    varied = spreads > 1e-9
    resampled = (xy - mean_x * mean_y)[varied] / np.sqrt(spreads[varied])
    return Correlation(float(np.mean(x * y)), *percentile_interval(resampled))


def _points(scored: Sequence[_Scored], x: str, y: str) -> tuple[list[float], list[float]]:
    having = [scores for _, scores in scored if {x, y} <= scores.figures.keys()]
    return [scores[x] for scores in having], [scores[y] for scores in having]


def _correlation_table(scored: Sequence[_Scored]) -> Table:
    commonest = statistics.mode(one.member.pair for one in scored)
    alike = [one for one in scored if one.member.pair == commonest]
    rows: list[list[str | Cell]] = []
    for (x, y), published in CORRELATIONS.items():
        xs, ys = _points(scored, x, y)
        found = (*pearson(xs, ys), pearson(*_points(alike, x, y)).value, published)
        rows.append(
            [f"{_LABELS[x]} and {_LABELS[y]}", Cell(len(xs), 0), *(Cell(v, 2) for v in found)]
        )
    return Table(
        "correlations",
        "Pearson's correlation",
        ["Measures", "Systems", "ρ", "95% from", "95% to", f"ρ, {commonest} only", "Paper's ρ"],
        rows,
        "The interval comes from resampling the systems, which share data and test sets, so it is"
        " on the narrow side. NDCG needs a catalog, so only systems that translate into"
        " English have it.",
    )


def _system_table(scored: Sequence[_Scored]) -> Table:
    rows: list[list[str | Cell]] = [
        [
            member.name,
            member.pair,
            member.family,
            *(Cell(scores[n] if n in scores.figures else None, FIGURES[n].digits) for n in _LABELS),
        ]
        for member, scores in scored
    ]
    return Table(
        "systems",
        "The systems",
        ["System", "Pair", "From", *_LABELS.values()],
        rows,
        "Lower Pseudo-Success is better. A system that ignored its input would look robust, so"
        " chrF on rightly spelled queries stands beside the rest.",
    )


def _chart(scored: Sequence[_Scored], x: str, y: str) -> Markup:
    families = dict.fromkeys(one.member.family for one in scored)
    clouds = {f: _points([one for one in scored if one.member.family == f], x, y) for f in families}
    return cloud_chart(clouds, _LABELS[x], _LABELS[y])
