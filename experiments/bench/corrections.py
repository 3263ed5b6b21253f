"""How well a corrector does, by whole queries, and how that moves with its threshold."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ...core.folders import replacing
from ...core.reporting.charts import line_chart
from ...core.text import fold
from ...evaluation import Pair
from .report import FORMAT_VERSION, Table

THRESHOLDS = (0.2, 0.4, 0.6, 0.8, 0.9, 0.97)
KIND = "bench-charts"


class Corrections(NamedTuple):
    precision: float | None  # of the typed queries that were changed, those now right
    fixed: float | None  # of the misspelled queries: the recall
    fixed_beyond_accents: float | None
    damaged: float | None  # of all right queries


Curves = Mapping[str, Mapping[float, Corrections]]  # by language, then threshold


def texts_of(pairs: Sequence[Pair]) -> list[str]:
    return list(dict.fromkeys(text for pair in pairs for text in (pair.typed, pair.right)))


def score_corrections(pairs: Sequence[Pair], corrected: Mapping[str, str]) -> Corrections:
    """`corrected` has what became of each of `texts_of(pairs)`."""

    def now_right(chosen: Sequence[Pair]) -> float | None:
        return _share([corrected[pair.typed] == pair.right for pair in chosen])

    return Corrections(
        now_right([pair for pair in pairs if corrected[pair.typed] != pair.typed]),
        now_right([pair for pair in pairs if pair.misspelled]),
        now_right([pair for pair in pairs if fold(pair.typed) != fold(pair.right)]),
        _share([corrected[pair.right] != pair.right for pair in pairs]),
    )


def curves_table(curves: Curves) -> Table:
    headings = [f"{code} {name}" for code in curves for name in ("precision", "recall", "damaged")]
    rows = []
    for threshold in next(iter(curves.values())):
        points = [curve[threshold] for curve in curves.values()]
        cells = [cell for p in points for cell in (p.precision, p.fixed, p.damaged)]
        rows.append([f"{threshold:g}", *cells])
    return Table(["Threshold", *headings], rows)


def write_charts(folder: Path, curves: Curves) -> None:
    charts = {
        "precision": "Precision: changed queries that are right",
        "damaged": "Right queries damaged",
    }
    with replacing(folder, KIND, FORMAT_VERSION, {}) as draft:
        for figure, label in charts.items():
            lines = {}
            for code, curve in curves.items():
                points = [(point.fixed, getattr(point, figure)) for point in curve.values()]
                known = [(x, y) for x, y in points if x is not None and y is not None]
                lines[code] = [x for x, _ in known], [y for _, y in known]
            chart = line_chart(lines, "Recall: misspelled queries fixed exactly", label)
            (draft / f"corrector-{figure}.svg").write_text(chart + "\n", encoding="utf-8")


def _share(outcomes: Sequence[bool]) -> float | None:
    return sum(outcomes) / len(outcomes) if outcomes else None
