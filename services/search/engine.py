"""The search stage."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

from ...core.folders import code_fingerprint, fingerprint
from ...core.stages import TOP_K, Filters, Hits, Reply, SearchTask, Selection, Snapshot
from .facets import Sieve
from .index import Index
from .opensearch.location import is_in_opensearch
from .plan import Backend, Ranking
from .planner import Planner, lucene_idf, okapi_idf

# "okapi" is the kernel with rank-bm25's idf, and so ranks as "rank-bm25" does.
BackendName = Literal["kernel", "okapi", "rank-bm25"]
SCORE_DIGITS = 4


class SearchEngine:
    """The embedded engine, or its OpenSearch subclass if the index folder says so."""

    def __new__(cls, index: Path, backend: BackendName = "kernel") -> "SearchEngine":
        if is_in_opensearch(index):
            from .opensearch.engine import OpenSearchEngine

            return super().__new__(OpenSearchEngine)
        return super().__new__(cls)

    def __init__(self, index: Path, backend: BackendName = "kernel") -> None:
        self.index = Index(index)
        idf = lucene_idf(len(self.index)) if backend == "kernel" else okapi_idf(self.index)
        self.planner = Planner(self.index, idf)
        self.backend = _open_backend(backend, self.index)
        self._sieve = Sieve(self.index)
        manifest = self.index.manifest
        self._snapshot = Snapshot(
            fingerprint(manifest.fingerprint, backend, code_fingerprint()), (), manifest.language
        )

    def snapshot(self) -> Snapshot:
        return self._snapshot

    def warm_up(self) -> None:
        self.run([SearchTask(self.index.fields["title"][0])])

    def run(self, tasks: Sequence[SearchTask], deadline: float | None = None) -> Reply[Hits]:
        ranked = self._rank(tasks)
        ids, titles = self.index.ids, self.index.fields["title"]
        hits = [
            Hits(
                ids.take(best),
                titles.take(best) if task.with_titles else (),
                tuple(explain(self.planner, task)) if task.explain else (),
                tuple(round(score, SCORE_DIGITS) for score in scores)
                if task.selection and task.selection.scores
                else (),
            )
            for task, (best, scores) in zip(tasks, ranked, strict=True)
        ]
        return Reply(hits, self._snapshot.fingerprint)

    def _rank(self, tasks: Sequence[SearchTask]) -> list[Ranking]:
        plans = [self.planner.plan(task) for task in tasks]
        if not any(task.selection for task in tasks):
            return self.backend.top(plans, TOP_K)
        alike: dict[tuple[int, int, Filters], list[int]] = {}
        for at, task in enumerate(tasks):
            alike.setdefault((task.selection or Selection())[:3], []).append(at)
        pages: dict[int, Ranking] = {}
        for (size, offset, filters), places in alike.items():
            allowed = self._sieve.allowed(filters)
            ranked = self.backend.top([plans[at] for at in places], offset + size, allowed)
            for at, (best, scores) in zip(places, ranked, strict=True):
                pages[at] = best[offset:], scores[offset:]
        return [pages[at] for at in range(len(tasks))]


def explain(planner: Planner, task: SearchTask) -> Iterator[str]:
    for group in task.groups or planner.word_groups(task.text):
        weighed = planner.weighed(group.alternatives)
        senses = ", ".join(
            f"{sense.text} {sense.weight:.2f} (scores up to {sum(w for _, w in member):.1f})"
            for sense, member in weighed
        )
        if not weighed:
            yield f"{group.source}: not in the catalog, so ignored"
        elif group.negated:
            yield f"{group.source}: products with {weighed[0][0].text} are left out"
        else:
            yield f"{group.source}: the catalog supports {senses}"


def _open_backend(name: BackendName, index: Index) -> Backend:
    if name == "rank-bm25":
        from .reference import Reference

        return Reference(index)
    from .kernel import Kernel

    return Kernel(index)
