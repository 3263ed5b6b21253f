"""Our four processes beside the ordinary stack, with no cache on either side."""

import json
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import cycle
from pathlib import Path

from ...assets import MODELS
from ...core.errors import InputError
from ...services.search.analysis import Analyzer
from ...services.search.index import Index
from ...services.search.index_cache import index_of
from . import ordinary
from .bm25s_peer import Bm25sPeer
from .driving import CALLERS, GENERATOR, Served, our_stack
from .peer_processes import running
from .report import Cell, Line, Report, Table, at_least, at_most
from .rounds import Figures, Progress, dealt, medians
from .symspell_peer import frequency_list

_OURS, _PEER = "ours", "ordinary"
_ROLES = (*ordinary.STAGES, "gateway")
_WARMING_SHARE = 0.25
_ALONE_SHARE = 0.15

Sides = Mapping[str, Figures]


def measure_stack(
    catalog: Path, lang: str, texts: Sequence[str], rounds: int, seconds: float, progress: Progress
) -> Report:
    """`texts` are distinct, so that no query is computed once for two callers."""
    if not (MODELS / f"{lang}-bpe").exists():
        raise InputError(f"no translator is shipped for the language {lang!r}")
    cuts = [round(share * len(texts)) for share in (_WARMING_SHARE, _WARMING_SHARE + _ALONE_SHARE)]
    warming, alone, crowd = texts[: cuts[0]], texts[cuts[0] : cuts[1]], texts[cuts[1] :]
    if len(alone) < rounds:
        raise InputError(f"{len(texts)} different queries are too few for {rounds} rounds")
    index = index_of(catalog)
    progress("Starting both stacks")
    with ordinary_stack(index, lang) as peer, our_stack(index, lang, cache=False) as (ours, _):
        sides = {_OURS: ours, _PEER: peer}
        for served in sides.values():
            served.drive(warming, CALLERS)

        def race(what: str, trial: Callable[[Served, int], Figures]) -> tuple[str, Sides]:
            progress(f"Timing {what}")
            return what, medians({name: partial(trial, s) for name, s in sides.items()}, rounds)

        crowds, singles, timed = dealt(crowd, rounds), dealt(alone, rounds), [*crowd, *alone]
        many = f"{CALLERS} callers"
        runs = [
            race(f"{many}, unseen queries", lambda s, turn: s.drive(crowds[turn], CALLERS)),
            race("1 caller, unseen queries", lambda s, turn: s.drive(singles[turn], 1)),
            race(f"{many}, steady state", lambda s, _: s.drive(cycle(timed), CALLERS, seconds)),
            race("1 caller, steady state", lambda s, _: s.drive(cycle(timed), 1, seconds / 2)),
        ]
        memory = {m: {n: s.memory_mib(m) for n, s in sides.items()} for m in ("rss", "pss")}
    tables = {"CPU ms a query": _cpu_table(runs), "Memory, MiB": _memory_table(memory)}
    notes = [
        f"{len(Index(index)):,} products. Both warmed on {len(warming):,} queries. Medians of"
        f" {rounds} rounds; unseen: {len(crowds[0]):,} a round at {many}, {len(singles[0]):,} at 1;"
        " steady state: those queries again and again, so our engines remember their words.",
        "Ours holds every shipped model of every language, the ordinary stack one language's."
        " The generator shares the cores.",
    ]
    return Report([*_speed_lines(runs), *_memory_lines(memory)], tables, notes)


@contextmanager
def ordinary_stack(index: Path, lang: str) -> Iterator[Served]:
    with ExitStack() as held:
        prepared = Path(held.enter_context(tempfile.TemporaryDirectory(prefix="shopglot-")))
        _prepare(prepared, Index(index), lang)
        given = zip(ordinary.STAGES, (prepared, MODELS / f"{lang}-bpe", prepared), strict=True)
        peers = {role: held.enter_context(running(ordinary.__name__, role, p)) for role, p in given}
        addresses = [peer.address for peer in peers.values()]
        peers["gateway"] = held.enter_context(running(ordinary.__name__, "gateway", *addresses))
        yield Served(peers["gateway"].address, {r: peer.pid for r, peer in peers.items()}, lang)


def _prepare(folder: Path, index: Index, lang: str) -> None:
    """Here and not in the servers, whose memory would keep what indexing took."""
    analyzer, titles, numbers = Analyzer("en"), index.fields["title"], range(len(index))
    products = [analyzer.terms(titles[number]).words for number in numbers]
    peer = Bm25sPeer.build(products, index.manifest.k1, index.manifest.b)
    peer.save(folder / ordinary.INDEX_FOLDER)
    (folder / ordinary.IDS_FILE).write_text(json.dumps([index.ids[number] for number in numbers]))
    words = frequency_list(MODELS / f"{lang}-speller")
    (folder / ordinary.WORDS_FILE).write_text(json.dumps(words))


def _speed_lines(runs: Sequence[tuple[str, Sides]]) -> Iterator[Line]:
    for what, sides in runs:
        if what.startswith("1 "):
            figure, unit, target = "p50_ms", "p50 ms", at_most(1, of_ratio=True)
        else:
            figure, unit, target = "throughput", "queries/s", at_least(2, of_ratio=True)
        ours, peer = sides[_OURS], sides[_PEER]
        yield Line(f"{what}, {unit}", ours[figure], peer[figure], _PEER, target)
        if "steady" in what:
            yield Line(f"{what}, p99 ms", ours["p99_ms"], peer["p99_ms"], _PEER)


def _memory_lines(memory: Mapping[str, Sides]) -> Iterator[Line]:
    for measure, sides in memory.items():
        ours, peer = (sum(sides[side].values()) or None for side in (_OURS, _PEER))
        target = at_most(1, of_ratio=True) if measure == "rss" else None
        yield Line(f"Memory of all four, {measure.upper()} MiB", ours, peer, _PEER, target)


def _cpu_table(runs: Sequence[tuple[str, Sides]]) -> Table:
    rows: list[list[Cell]] = [
        [what, side, *map(found.get, _ROLES), sum(found[r] for r in _ROLES), found[GENERATOR]]
        for what, sides in runs
        for side, found in sides.items()
    ]
    return Table(["Load", "Stack", *_ROLES, "all four", GENERATOR], rows)


def _memory_table(memory: Mapping[str, Sides]) -> Table:
    rows: list[list[Cell]] = [
        [measure.upper(), side, *map(found.get, _ROLES)]
        for measure, sides in memory.items()
        for side, found in sides.items()
    ]
    return Table(["Measure", "Stack", *_ROLES], rows)
