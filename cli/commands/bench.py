import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

from ...assets import DEMO_CATALOG
from ...core.errors import InputError
from .. import options
from ..console import note

if TYPE_CHECKING:
    from ...experiments.bench.report import Report

app = typer.Typer(
    help="Measure quality and speed beside peers.", no_args_is_help=True, rich_markup_mode=None
)

Queries = Annotated[
    list[Path] | None,
    Option(
        metavar="FILE",
        help="A list, or a table with a typed column. Repeatable.  [default: the demo's]",
    ),
]
Lang = Annotated[str, Option(help="The queries' language: es, fr or de.")]
Rounds = Annotated[int, Option(min=1, max=100, help="Each figure is the median of this many.")]
Seconds = Annotated[float, Option(min=0.1, max=600, help="Of steady load in a round.")]

_PEERS = {"bm25s", "editdistpy", "symspellpy", "tantivy"}


@app.command()
def quality(
    data: Annotated[Path, Argument(help="A folder with pairs/, judged/ and catalog/.")],
    rows: Annotated[
        Literal["all", "odd", "even"], Option(help="Tune on one half, and check on the other.")
    ] = "all",
    ablation: Annotated[bool, Option(help="Also try each part and each threshold.")] = True,
    out: Annotated[Path | None, Option(metavar="DIR", help="For the thresholds' charts.")] = None,
    seed: Annotated[int, Option(help="Of the slipped letters.")] = 1,
    as_json: options.Json = False,
) -> None:
    """Relevance, correction and translation, and what each part adds."""
    with _bench_extra():
        from ...experiments.bench.measuring_sets import MeasuringSets
        from ...experiments.bench.quality import measure_quality

    _print(measure_quality(MeasuringSets.read(data, rows, seed), ablation, out, note), as_json)


@app.command()
def stack(
    catalog: options.Catalog = None,
    queries: Queries = None,
    lang: Lang = "es",
    rounds: Rounds = 3,
    seconds: Seconds = 2.0,
    as_json: options.Json = False,
) -> None:
    """Throughput, latency and memory of the four processes, against an ordinary stack."""
    with _bench_extra():
        from ...experiments.bench.queries import distinct_queries
        from ...experiments.bench.stack import LEAST_QUERIES, measure_stack

    texts = distinct_queries(queries or (), lang, LEAST_QUERIES)
    _print(measure_stack(catalog or DEMO_CATALOG, lang, texts, rounds, seconds, note), as_json)


@app.command()
def search(
    catalogs: Annotated[
        list[Path] | None,
        Option("--catalog", metavar="FILE", help="In English. Repeatable.  [default: the demo's]"),
    ] = None,
    grow: Annotated[
        int | None, Option(metavar="N", min=1, help="Also on N products, made from the last.")
    ] = None,
    queries: Queries = None,
    rounds: Rounds = 5,
    most_queries: Annotated[int, Option(min=2, help="Over all rounds.")] = 12_000,
    as_json: options.Json = False,
) -> None:
    """The search engine against bm25s and tantivy, on English queries."""
    with _bench_extra():
        from ...experiments.bench.queries import distinct_queries
        from ...experiments.bench.search import measure_search

    texts = distinct_queries(queries or (), "en", rounds + 1)[:most_queries]
    _print(measure_search(catalogs or [DEMO_CATALOG], grow, texts, rounds, note), as_json)


@contextmanager
def _bench_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        if error.name not in _PEERS:
            raise
        raise InputError(
            f"this benchmark needs {error.name}: install the extra, as in pip install '.[bench]'"
        ) from error


def _print(report: "Report", as_json: bool) -> None:
    print(json.dumps(report.to_json(), ensure_ascii=False) if as_json else report.to_markdown())
