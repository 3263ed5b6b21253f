"""The search engine beside bm25s and tantivy, on one core and the same terms."""

import gc
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import TypeVar

from ...core.errors import InputError
from ...core.stages import TOP_K, SearchTask
from ...services.search.analysis import Analyzer
from ...services.search.catalog import Catalog, read_catalog
from ...services.search.engine import SearchEngine
from ...services.search.index import Index
from ...services.search.indexer import build_index
from ...services.search.kernel import Kernel
from ...services.search.plan import Plan, Ranking
from ...services.search.planner import lucene_idf
from . import growing
from .bm25s_peer import Bm25sPeer
from .report import Cell, Line, Report, Table, at_least
from .rounds import Figures, Progress, Trial, dealt, medians
from .tantivy_peer import TantivyPeer

Batch = TypeVar("Batch", list[list[str]], list[SearchTask])

_PEERS = ("bm25s", "tantivy")
_RATE = "queries/s"


def measure_search(
    paths: Sequence[Path], grow: int | None, texts: Sequence[str], rounds: int, progress: Progress
) -> Report:
    """`grow` adds a catalog of that many products, made from the last."""
    analyzer = Analyzer("en")
    analysed = [(text, list(dict.fromkeys(analyzer.terms(text).words))) for text in texts]
    hands = dealt([query for query in analysed if query[1]], rounds + 1)
    if not all(hands):
        raise InputError(f"{rounds} rounds need {rounds + 1} queries that have a word to search")
    lines = []
    rows: list[list[Cell]] = []
    with tempfile.TemporaryDirectory(prefix="shopglot-") as scratch:
        for catalog in _catalogs(paths, grow, Path(scratch)):
            size = f"{len(catalog.ids):,} products"
            progress(f"Indexing {size} three times, and searching them")
            rates, agreement = _race(catalog, Path(scratch, "index"), analyzer, hands)
            name = max(_PEERS, key=rates.__getitem__)
            peer, target = (rates[name], name), at_least(2, of_ratio=True)
            lines.append(Line(f"{size}, same terms, {_RATE}", rates["kernel"], *peer, target))
            lines.append(Line(f"{size}, ours from raw text, {_RATE}", rates["engine"], *peer))
            rows.append([size, *rates.values(), *agreement])
    columns = ["Catalog", "Kernel", "Whole engine", *_PEERS, *(f"Shared with {p}" for p in _PEERS)]
    notes = [
        f"Medians of {rounds} rounds, each one batch of {len(hands[-1]):,} queries not asked"
        " before. Titles only. The peers always get analysed terms.",
        "Shared: how many of the kernel's results the peer also returns. Ties and weights differ.",
        *[growing.NOTE] * bool(grow),
    ]
    return Report(lines, {"Queries a second": Table(columns, rows)}, notes)


class _SameTerms:
    """Plain BM25 on our kernel, with a word's number and idf remembered."""

    def __init__(self, index: Index) -> None:
        self._kernel, idf = Kernel(index), lucene_idf(len(index))

        @cache
        def weighted(word: str) -> tuple[int, float] | None:
            term, holders = index.find(word)
            return (term, idf(holders)) if holders else None

        self._weighted = weighted

    def top(self, queries: list[list[str]]) -> list[Ranking]:
        members = (tuple(filter(None, map(self._weighted, words))) for words in queries)
        return self._kernel.top([Plan([[member]], []) for member in members], TOP_K)


def _catalogs(paths: Sequence[Path], grow: int | None, scratch: Path) -> Iterator[Catalog]:
    catalogs = list(map(_titles_of, paths))
    if grow:
        growing.check_growth(catalogs[-1], grow)
    yield from catalogs
    if grow:
        yield _titles_of(growing.write_grown(catalogs[-1], grow, scratch / "grown.tsv"))


def _titles_of(path: Path) -> Catalog:
    catalog = read_catalog(path)
    return Catalog(catalog.ids, {"title": catalog.fields["title"]}, {"title": 1.0})


def _race(
    catalog: Catalog,
    folder: Path,
    analyzer: Analyzer,
    hands: Sequence[Sequence[tuple[str, list[str]]]],
) -> tuple[dict[str, float], list[float | None]]:
    build_index(catalog, folder)
    index = Index(folder)
    products = [analyzer.terms(title).words for title in catalog.fields["title"]]
    bm25s = Bm25sPeer.build(products, index.manifest.k1, index.manifest.b)
    tantivy, ours, engine = TantivyPeer(products), _SameTerms(index), SearchEngine(folder)
    del products
    terms = [[words for _, words in hand] for hand in hands]
    tasks = [[SearchTask(text) for text, _ in hand] for hand in hands]
    trials = {
        "kernel": _trial(ours.top, terms),
        "engine": _trial(engine.run, tasks),
        "bm25s": _trial(bm25s.top, terms),
        "tantivy": _trial(tantivy.top, terms),
    }
    gc.collect()
    gc.freeze()  # or whoever meets a full collection would pay for the catalog's objects
    try:
        found = medians(trials, len(hands) - 1)
    finally:
        gc.unfreeze()
    best = [set(products) for products, _ in ours.top(terms[0])]
    theirs = (
        bm25s.top(terms[0])[0].tolist(),
        [[address.doc for _, address in hits] for hits in tantivy.top(terms[0])],
    )
    total = sum(map(len, best))
    shared = [sum(map(len, map(set.intersection, best, results))) for results in theirs]
    return {n: found[n][_RATE] for n in found}, [n / total if total else None for n in shared]


def _trial(top: Callable[[Batch], object], batches: Sequence[Batch]) -> Trial:
    """The first batch compiles and warms; each round times one of the others."""
    top(batches[0])

    def trial(turn: int) -> Figures:
        started = time.perf_counter()
        top(batches[turn + 1])
        return {_RATE: len(batches[turn + 1]) / (time.perf_counter() - started)}

    return trial
