"""A comparison as one page."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup

from ...core.reporting.charts import scatter_chart
from ...core.reporting.pages import render_page
from ...evaluation.error_kinds import KINDS
from ...evaluation.metrics import shown
from .changes import Change, changes
from .comparison import Comparison, Contender
from .probe import TOTAL
from .recommendation import Recommendation, criteria
from .tables import cost_table, quality_tables
from .thresholds import Check

_LISTED = 200  # wins, and as many losses, of each variant
_AXES = {"p50_ms": ("latency", "median latency, ms"), "ram_mib": ("memory", "peak RAM, MiB")}


class _Record(NamedTuple):
    variant: str
    wins: int
    losses: int
    listed: list[Change]


def render_report(
    comparison: Comparison, advice: Recommendation, checks: Sequence[Check], created: str
) -> str:
    scores = comparison.baseline.scores
    return render_page(
        Path(__file__).with_suffix(".html"),
        comparison=comparison,
        plan=comparison.plan,
        scores=scores,
        advice=advice,
        checks=checks,
        created=created,
        deciding=criteria(comparison.baseline),
        quality=quality_tables(comparison),
        by_kind={kind: quality_tables(comparison, kind) for kind in scores.by_kind},
        kinds=KINDS,
        cost=cost_table(comparison),
        timed=sum(len(reading.timings_ms[TOTAL]) for reading in comparison.baseline.readings),
        charts=list(_charts(comparison)),
        records=[_record(contender, comparison.baseline) for contender in comparison.challengers],
        listed=_LISTED,
        shown=shown,
    )


def _charts(comparison: Comparison) -> Iterator[tuple[str, Markup]]:
    for name, meaning in criteria(comparison.baseline).items():
        measured = [c for c in comparison.contenders if name in c.scores.figures]
        for cost, (word, label) in _AXES.items():
            points = {c.name: (c.cost[cost], c.scores[name]) for c in measured}
            yield f"{meaning}, against {word}", scatter_chart(points, label, name)


def _record(contender: Contender, baseline: Contender) -> _Record:
    found = changes(contender, baseline)
    wins, losses = ([c for c in found if c.won is won] for won in (True, False))
    listed = {*wins[:_LISTED], *losses[:_LISTED]}
    return _Record(contender.name, len(wins), len(losses), [c for c in found if c in listed])
