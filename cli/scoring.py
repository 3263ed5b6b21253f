"""What `eval`, `score` and `compare` share: options, and scores on a terminal."""

import json
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from .console import note

if TYPE_CHECKING:
    from ..evaluation import Scores, Scoring
    from ..evaluation.bootstrap import Figure

Pairs = Annotated[
    Path,
    Argument(metavar="PAIRS", help="A table: typed, right, and optionally reference and query_id."),
]
Qrels = Annotated[
    Path | None, Option(metavar="FILE", help="Judgments: query_id, product_id, relevance.")
]
MisspelledShare = Annotated[
    float, Option(min=0, max=1, help="The share of your traffic that is misspelled.")
]
Seed = Annotated[int, Option(min=0, help="For the resamples.")]

MISSPELLED_SHARE = 0.1
SEED = 1


def read_scoring(qrels: Path | None, misspelled_share: float, seed: int) -> "Scoring":
    from ..evaluation import Judgments, Scoring

    return Scoring(Judgments.read(qrels) if qrels else None, misspelled_share, seed)


def print_scores(scores: "Scores", as_json: bool, **about: str) -> None:
    from ..evaluation.caveats import caveats

    if as_json:
        print(json.dumps(scores.to_json() | about, ensure_ascii=False, allow_nan=False))
    else:
        print(f"{len(scores.rows):,} pairs, {scores.misspelled:,} of them misspelled")
        _print_overall(scores)
        _print_by_kind(scores)
    for caveat in caveats(scores):
        note(caveat)


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """The first column is text, the rest figures. A row of one cell is a heading."""
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, padding=0, show_edge=False)
    for at, name in enumerate(header):
        table.add_column(name, justify="right" if at else "left", overflow="fold")
    for row in rows:
        table.add_row(*row, style="bold" if len(row) == 1 else None)
    width = None if sys.stdout.isatty() else 1000  # a file or a log has no edge to wrap at
    console = Console(markup=False, emoji=False, highlight=False, width=width)
    console.print()
    console.print(table)


def _print_overall(scores: "Scores") -> None:
    from ..evaluation.metrics import FIGURES, sections, shown, shown_interval

    rows: list[Sequence[str]] = []
    for heading, names in sections(scores.scoring.misspelled_share).items():
        figures = {name: scores.figures[name] for name in names if name in scores.figures}
        rows += [[heading]] * bool(figures)
        rows += [
            (f"{n:18}{FIGURES[n].meaning}", shown(n, f.value), shown_interval(n, f), str(f.rows))
            for n, f in figures.items()
        ]
    print_table(("", "value", "95% interval", "rows"), rows)


def _print_by_kind(scores: "Scores") -> None:
    from ..evaluation.error_kinds import KINDS
    from ..evaluation.metrics import MISSPELLED, TYPED, shown, shown_interval

    def cell(name: str, figure: "Figure | None") -> str:
        return f"{shown(name, figure.value)}\n{shown_interval(name, figure)}" if figure else ""

    # The rightly spelled half does not depend on the kind of typo; the JSON has it all the same.
    if scores.misspelled:
        kinds = scores.by_kind
        rows = [["rows", *(f"{scores.kinds.count(kind):,}" for kind in kinds)]]
        rows += [
            [name, *(cell(name, figures.get(name)) for figures in kinds.values())]
            for name in (*MISSPELLED, *TYPED)
            if name in scores.figures
        ]
        print_table(("By kind of error", *(KINDS[kind] for kind in kinds)), rows)
