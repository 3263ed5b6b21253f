"""The same input through every interface, small and large."""

import statistics
import tempfile
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from ...core.reporting.hardware import usable_cores
from ...pipeline import GatewayClient, Pipeline, Query, SearchService
from ...pipeline.answers import accepted
from ...services.search.index_cache import index_of
from .driving import CALLERS, Served, our_stack
from .queries import distinct_pairs
from .report import Cell, Line, Report, Table, at_most
from .rounds import Figures, Progress, Trial, medians
from .stopwatch import time_shopglot

_SINGLES = 20  # of a round, through an interface that stays open


def measure_interfaces(
    catalog: Path,
    lang: str,
    texts: Sequence[str],
    size: int,
    rounds: int,
    progress: Progress,
) -> Report:
    """`size` is the large input's, in queries."""
    large, index = [typed for typed, _ in distinct_pairs(texts, lang, size)], index_of(catalog)
    with (
        tempfile.TemporaryDirectory(prefix="shopglot-") as scratch,
        our_stack(index, lang, cache=False) as (grpc, http),
        GatewayClient(grpc.address) as client,
    ):
        listed = Path(scratch, "queries.txt")
        listed.write_text("\n".join(large), encoding="utf-8")
        options = ("--lang", lang, "--catalog", index.resolve(), "--device", "cpu")
        commands = {
            "help": ("--help",),
            "one": ("search", *options, "--", texts[0]),
            "many": ("search", *options, "--json", "--queries", listed),
        }
        pipeline = Pipeline.open(index, lang=lang, device="cpu", workers=usable_cores())
        open_ones: dict[str, Trial] = {
            "Python": partial(_call, pipeline, lang, large),
            "gRPC, in batches": partial(_call, client, lang, large),
            f"gRPC, {CALLERS} callers": partial(_drive, grpc, large),
            f"HTTP, {CALLERS} callers": partial(_drive, http, large),
        }
        progress("Warming up")
        # Or the first to ask the servers would teach them the words for the rest.
        for service in (pipeline, client):
            _call(service, lang, large, 0)
        progress("Timing each interface")
        cold = {name: partial(_run, arguments) for name, arguments in commands.items()}
        found = medians({**cold, **open_ones}, rounds)
    seconds = {name: figures["seconds"] for name, figures in found.items()}
    lines = [
        Line("`shopglot search` from a cold shell, s", seconds["one"], target=at_most(2)),
        Line("`shopglot --help`, s", seconds["help"], target=at_most(0.3)),
    ]
    times = {"CLI": (seconds["one"], seconds["many"])}
    times |= {name: (found[name]["one"], seconds[name]) for name in open_ones}
    rows: list[list[Cell]] = [[n, 1000 * one, s, len(large) / s] for n, (one, s) in times.items()]
    columns = ["Interface", "1 query, ms", f"{len(large):,} queries, s", "Queries/s"]
    note = (
        f"Medians of {rounds} rounds, no cache, the index built beforehand. The CLI's times include"
        " starting and loading; the others are open already, and have seen these words."
        f" Misspellings of the {len(texts):,} queries fill what they do not."
    )
    return Report(lines, {"Each interface": Table(columns, rows)}, [note])


def _call(service: SearchService, lang: str, large: Sequence[str], turn: int) -> Figures:
    def seconds(texts: Sequence[str]) -> float:
        started = time.perf_counter()
        for answer in service.search_batch([Query(text, lang) for text in texts]):
            accepted(answer)
        return time.perf_counter() - started

    one = statistics.median(seconds([text]) for text in large[:_SINGLES])
    return {"one": one, "seconds": seconds(large)}


def _drive(served: Served, large: Sequence[str], turn: int) -> Figures:
    one = served.drive(large[:_SINGLES], 1)["p50_ms"] / 1000
    return {"one": one, "seconds": served.drive(large, CALLERS)["seconds"]}


def _run(arguments: Sequence[object], turn: int) -> Figures:
    return time_shopglot(*arguments)
