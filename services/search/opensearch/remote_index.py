"""One loaded index, searched under its own name: the alias may move in the middle of a batch."""

from collections.abc import Sequence
from typing import cast

from ....core.errors import InputError, UnavailableError
from ....core.folders import code_fingerprint, fingerprint
from ....core.stages import Hits, Reply, SearchTask, Selection, Snapshot
from ..engine import SCORE_DIGITS, explain
from ..facets import check_filterable
from ..index import Index
from ..plan import Plan
from ..planner import Planner, lucene_idf
from .cluster import Cluster, Json, reason_of
from .queries import search_body
from .schema import Stamp
from .vocabulary import Vocabulary, part_id

_REPLY_FIELDS = ",".join(
    f"responses.{field}"
    for field in (
        "status",
        "error",
        "timed_out",
        "_shards",
        "hits.hits._source",
        "hits.hits._score",
    )
)


class IndexGoneError(UnavailableError):
    """The index was deleted since the alias was last read."""


class RemoteIndex:
    def __init__(self, cluster: Cluster, stamp: Stamp, deadline: float | None = None) -> None:
        self._cluster = cluster
        self.manifest, self.fields = stamp, stamp.weights
        parts = (self._read_part(number, deadline) for number in range(stamp.vocabulary_parts))
        self.find = Vocabulary.from_parts(parts).find
        # Of an index, the planner uses `find`, `len`, the language and the fields' names.
        self._planner = Planner(cast(Index, self), lucene_idf(len(self)))
        identity = (stamp.fingerprint, stamp.language, sorted(stamp.weights), "opensearch")
        self.snapshot = Snapshot(fingerprint(*identity, code_fingerprint()), (), stamp.language)

    def __len__(self) -> int:
        return self.manifest.products

    def warm_up(self) -> None:
        first_term = Plan([[((0, 1.0),)]], [])
        self._search([search_body(first_term, Selection(), with_titles=True)], None)

    def run(self, tasks: Sequence[SearchTask], deadline: float | None) -> Reply[Hits]:
        bodies = {}
        for at, task in enumerate(tasks):
            selection = task.selection or Selection()
            check_filterable(selection.filters, self.manifest.filters)
            if (plan := self._planner.plan(task)).groups:
                bodies[at] = search_body(plan, selection, task.with_titles)
        found = dict(zip(bodies, self._search(list(bodies.values()), deadline), strict=True))
        hits = [self._hits(task, found.get(at, [])) for at, task in enumerate(tasks)]
        return Reply(hits, self.snapshot.fingerprint)

    def _hits(self, task: SearchTask, found: Sequence[Json]) -> Hits:
        with_scores = task.selection and task.selection.scores
        return Hits(
            tuple(hit["_source"]["id"] for hit in found),
            tuple(hit["_source"]["title"] for hit in found) if task.with_titles else (),
            tuple(explain(self._planner, task)) if task.explain else (),
            tuple(round(hit["_score"], SCORE_DIGITS) for hit in found) if with_scores else (),
        )

    def _search(self, bodies: Sequence[Json], deadline: float | None) -> list[list[Json]]:
        if not bodies:
            return []
        seconds = self._cluster.seconds_left(deadline)
        limit = {"timeout": f"{max(int(1000 * seconds), 1)}ms"}
        with self._cluster.explaining():
            reply = self._cluster.client.msearch(
                body=[line for body in bodies for line in ({}, body | limit)],
                index=self.manifest.index,
                filter_path=_REPLY_FIELDS,
                request_timeout=seconds,
            )
        return list(map(self._products, reply["responses"]))

    def _products(self, response: Json) -> list[Json]:
        """Partial results are an error: they would be cached as the whole answer."""
        cluster, index = self._cluster, self.manifest.index
        if response["status"] == 404:
            raise IndexGoneError(f"{cluster.name} no longer has the index {index}")
        if "error" in response:
            if "maxClauseCount" in str(response["error"]):
                raise InputError(
                    f"the query has too many terms for OpenSearch: {reason_of(response)}"
                )
            raise cluster.refusal(response["status"], response)
        if response["timed_out"]:
            raise cluster.too_late()
        if response["_shards"]["successful"] < response["_shards"]["total"]:
            raise UnavailableError(f"{cluster.name} could not search every shard of {index}")
        return list(response.get("hits", {}).get("hits", ()))

    def _read_part(self, number: int, deadline: float | None) -> str:
        with self._cluster.explaining():
            part = self._cluster.client.get(
                index=self.manifest.index,
                id=part_id(number),
                request_timeout=self._cluster.seconds_left(deadline),
            )
        return str(part["_source"]["vocabulary"])
