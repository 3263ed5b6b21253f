"""A comparison as rows of figures, one cell a variant, for the terminal and the page alike."""

from collections.abc import Iterable
from typing import NamedTuple

from ...evaluation.bootstrap import Figure, Verdict
from ...evaluation.metrics import FIGURES, sections, shown, shown_interval
from .comparison import Comparison
from .cost import COSTS, shown_cost

MARKS = {"better": "▲", "worse": "▼", "tied": "="}


class Cell(NamedTuple):
    text: str
    outcome: str = ""
    interval: str = ""
    detail: str = ""


class Line(NamedTuple):
    name: str
    meaning: str
    cells: list[Cell]


def quality_tables(comparison: Comparison, kind: str = "") -> dict[str, list[Line]]:
    """By heading; overall, or for one kind of error."""
    contenders = comparison.contenders
    figures = [c.scores.by_kind[kind] if kind else c.scores.figures for c in contenders]
    verdicts = [{}, *(c.against(comparison.baseline, kind) for c in comparison.challengers)]

    def lines(names: Iterable[str]) -> list[Line]:
        return [
            Line(
                name,
                FIGURES[name].meaning,
                [
                    _cell(name, f.get(name), v.get(name))
                    for f, v in zip(figures, verdicts, strict=True)
                ],
            )
            for name in names
            if any(name in own for own in figures)
        ]

    tables = {h: lines(names) for h, names in sections(comparison.plan.misspelled_share).items()}
    return {heading: table for heading, table in tables.items() if table}


def cost_table(comparison: Comparison) -> list[Line]:
    costs = [contender.cost for contender in comparison.contenders]
    return [
        Line(name, figure.meaning, [Cell(shown_cost(name, cost.get(name))) for cost in costs])
        for name, figure in COSTS.items()
        if any(name in cost for cost in costs)
    ]


def _cell(name: str, figure: Figure | None, verdict: Verdict | None) -> Cell:
    if figure is None:
        return Cell(shown(name, None))
    value, detail = shown(name, figure.value), f"{figure.rows:,} rows"
    interval = shown_interval(name, figure)
    if verdict is None:
        return Cell(value, "", interval, detail)
    detail += f"; wins {verdict.win_share:.1%} of resamples, loses {verdict.loss_share:.1%}"
    return Cell(f"{value} {MARKS[verdict.outcome]}", verdict.outcome, interval, detail)
