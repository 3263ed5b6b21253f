import json
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

from ...assets import DEMO_CATALOG
from ...core.errors import InputError
from .. import options
from ..console import needing_extra, note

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
Device = Annotated[Literal["cpu", "cuda"], Option(help="Where the models run.")]
Rounds = Annotated[int, Option(min=1, max=100, help="Each figure is the median of this many.")]
Seconds = Annotated[float, Option(min=0.1, max=600, help="Of steady load in a round.")]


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
    with needing_extra("bench"):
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
    with needing_extra("bench"):
        from ...experiments.bench.driving import LEAST_QUERIES
        from ...experiments.bench.queries import distinct_queries
        from ...experiments.bench.stack import measure_stack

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
    with needing_extra("bench"):
        from ...experiments.bench.queries import distinct_queries
        from ...experiments.bench.search import measure_search

    texts = distinct_queries(queries or (), "en", rounds + 1)[:most_queries]
    _print(measure_search(catalogs or [DEMO_CATALOG], grow, texts, rounds, note), as_json)


@app.command()
def cache(
    catalog: options.Catalog = None,
    queries: Queries = None,
    lang: Lang = "es",
    rounds: Rounds = 3,
    seconds: Seconds = 1.5,
    as_json: options.Json = False,
) -> None:
    """Redis hits through the gateway, against servers that only echo."""
    from ...experiments.bench.cache import measure_cache
    from ...experiments.bench.driving import LEAST_QUERIES
    from ...experiments.bench.queries import distinct_queries

    texts = distinct_queries(queries or (), lang, LEAST_QUERIES)
    _print(measure_cache(catalog or DEMO_CATALOG, lang, texts, rounds, seconds, note), as_json)


@app.command()
def index(
    catalog: Annotated[
        Path | None, Option(metavar="FILE", help="A catalog file.  [default: the demo's]")
    ] = None,
    grow: Annotated[
        int | None, Option(metavar="N", min=1, help="The grown size.  [default: ten times]")
    ] = None,
    rounds: Rounds = 3,
    as_json: options.Json = False,
) -> None:
    """Time and peak memory of indexing a catalog, and a larger one made from it."""
    from ...experiments.bench.index import measure_index

    _print(measure_index(catalog or DEMO_CATALOG, grow, rounds, note), as_json)


@app.command()
def models(
    queries: Queries = None,
    lang: Lang = "es",
    device: Device = "cpu",
    batch: Annotated[
        list[int] | None,
        Option(metavar="N", min=1, help="Repeatable.  [default: 1 and 64; on cuda, up to 1024]"),
    ] = None,
    rounds: Rounds = 3,
    seconds: Seconds = 1.0,
    as_json: options.Json = False,
) -> None:
    """The character model's time and memory against the BPE model's."""
    from ...experiments.bench.models import measure_models
    from ...experiments.bench.queries import distinct_queries

    texts = distinct_queries(queries or (), lang, 1)
    _print(measure_models(lang, texts, device, batch or (), rounds, seconds, note), as_json)


@app.command()
def interfaces(
    catalog: options.Catalog = None,
    queries: Queries = None,
    lang: Lang = "es",
    large: Annotated[int, Option(min=1, max=10**6, help="Queries in the large input.")] = 2000,
    rounds: Rounds = 2,
    as_json: options.Json = False,
) -> None:
    """Start-up, and the same input through the CLI, Python, gRPC and HTTP."""
    from ...experiments.bench.interfaces import measure_interfaces
    from ...experiments.bench.queries import distinct_queries

    texts = distinct_queries(queries or (), lang, 1)
    _print(measure_interfaces(catalog or DEMO_CATALOG, lang, texts, large, rounds, note), as_json)


@app.command("eval")
def harness(
    catalog: options.Catalog = None,
    queries: Queries = None,
    lang: Lang = "es",
    variants: Annotated[
        list[str] | None,
        Option("--variant", help="Repeatable.  [default: default, plain-bpe and plain-char]"),
    ] = None,
    pairs: Annotated[
        list[int] | None,
        Option(metavar="N", min=1, max=10**6, help="Repeatable.  [default: 100 and 3000]"),
    ] = None,
    device: Device = "cpu",
    rounds: Rounds = 1,
    as_json: options.Json = False,
) -> None:
    """Time, start-up and peak memory of `shopglot eval`, on few pairs and on many."""
    from ...experiments.bench.harness import measure_harness
    from ...experiments.bench.queries import distinct_queries

    texts, sizes = distinct_queries(queries or (), lang, 1), pairs or (100, 3000)
    variants, catalog = variants or ["default", "plain-bpe", "plain-char"], catalog or DEMO_CATALOG
    _print(measure_harness(catalog, lang, texts, variants, sizes, device, rounds, note), as_json)


@app.command()
def train(
    lang: Lang = "es",
    tokens: Annotated[
        Literal["bpe", "char"] | None, Option(help="What the model reads.  [default: each]")
    ] = None,
    rows: Annotated[
        list[int] | None,
        Option(metavar="N", min=100, max=10**7, help="Repeatable.  [default: 2000 and 200000]"),
    ] = None,
    device: Device = "cpu",
    settings: options.Overrides = None,
    rounds: Rounds = 1,
    as_json: options.Json = False,
) -> None:
    """The trainer's pace, start-up and peak memory, on a small corpus and on a large one."""
    from ...experiments.bench.trainer import measure_trainer

    if not find_spec("torch"):  # only the measured processes import it
        raise InputError(
            "this benchmark needs torch: install the extra, as in pip install '.[train]'"
        )
    kinds, sizes = [tokens] if tokens else ["bpe", "char"], rows or (2000, 200_000)
    overrides = options.overrides_of(settings)
    _print(measure_trainer(lang, kinds, sizes, device, overrides, rounds, note), as_json)


def _print(report: "Report", as_json: bool) -> None:
    print(json.dumps(report.to_json(), ensure_ascii=False) if as_json else report.to_markdown())
