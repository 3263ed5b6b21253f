"""Cache hits through the gateway, beside servers that only echo."""

import shutil
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from itertools import cycle
from pathlib import Path

from ...core.errors import InputError
from ...services.search.index_cache import index_of
from . import echo
from .driving import CALLERS, GENERATOR, Served, our_stack
from .peer_processes import running
from .report import Cell, Line, Report, Table, at_least
from .rounds import Figures, Progress, medians

_GRPC, _HTTP = "gateway, gRPC", "gateway, HTTP"
_ECHOES = {
    "gRPC echo, asyncio": echo.ASYNC,
    "gRPC echo, threaded": echo.THREADED,
    "HTTP echo": echo.HTTP,
}
_COLUMNS = {
    "throughput": "Queries/s",
    "p50_ms": "p50 ms",
    "p99_ms": "p99 ms",
    "gateway": "Server CPU ms",
    "redis": "Redis CPU ms",
    GENERATOR: "Generator CPU ms",
}


def measure_cache(
    catalog: Path, lang: str, texts: Sequence[str], rounds: int, seconds: float, progress: Progress
) -> Report:
    """`texts` are distinct, so that each answer is a read of its own."""
    if not shutil.which("redis-server"):
        raise InputError("this benchmark needs redis-server on PATH")
    progress("Starting the servers and filling the cache")
    with ExitStack() as held:
        faces = held.enter_context(our_stack(index_of(catalog), lang, cache=True))
        servers = dict(zip((_GRPC, _HTTP), faces, strict=True))
        for name, kind in _ECHOES.items():
            address, pid = held.enter_context(running(echo.__name__, kind))
            servers[name] = Served(
                "http://" * (kind == echo.HTTP) + address, {"gateway": pid}, lang
            )
        for served in servers.values():
            served.drive(texts, CALLERS)

        def trial(served: Served, turn: int) -> Figures:
            return served.drive(cycle(texts), CALLERS, seconds)

        progress(f"Timing {CALLERS} callers")
        found = medians({name: partial(trial, served) for name, served in servers.items()}, rounds)
    rates = {name: figures["throughput"] for name, figures in found.items()}
    *grpc_echoes, http_echo = _ECHOES
    best, target = max(grpc_echoes, key=rates.__getitem__), at_least(0.7, of_ratio=True)
    hit_rate = min(found[name]["hit_rate"] for name in (_GRPC, _HTTP))
    lines = [
        Line("Cache hits over gRPC, queries/s", rates[_GRPC], rates[best], best, target),
        Line("Cache hits over HTTP, queries/s", rates[_HTTP], rates[http_echo], http_echo),
        Line("Share of answers that were hits", hit_rate, target=at_least(0.99)),
    ]
    rows: list[list[Cell]] = [[name, *map(found[name].get, _COLUMNS)] for name in found]
    note = (
        f"{len(texts):,} different queries, {CALLERS} callers, medians of {rounds} rounds of"
        f" {seconds:g} s. The generator shares the cores."
    )
    return Report(lines, {"Each server": Table(["Server", *_COLUMNS.values()], rows)}, [note])
