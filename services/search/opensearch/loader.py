"""Loading a catalog into a new OpenSearch index, and switching the alias to it."""

import logging
import secrets
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

from ....core.errors import InputError, ShopglotError, UnavailableError
from ....core.folders import replacing
from ....core.lexicon import LEXICON_FILE
from ..catalog import Catalog
from ..catalog_lexicon import write_catalog_lexicon
from ..index import FORMAT_VERSION
from .cluster import Cluster, Json, opensearchpy, reason_of
from .documents import Documents
from .location import Location
from .schema import Stamp, index_body, is_ours

log = logging.getLogger(__name__)
Progress = Callable[[int, int], None]

_REQUEST_SECONDS = 120.0
_BULK_DOCUMENTS = 2_000
_BULK_BYTES = 8 << 20
_BUSY_RETRIES = 5


class Loader:
    def __init__(self, location: Location, language: str = "en") -> None:
        """Fails at once if the cluster is down or the alias is not ours to move."""
        self._location, self._language = location, language
        self._cluster = Cluster(location, _REQUEST_SECONDS)
        self._indices = self._cluster.client.indices
        self._previous = self._serving()

    def load(self, catalog: Catalog, folder: Path, progress: Progress = lambda *_: None) -> str:
        """The new index's name. After a failure, the alias and the folder are as they were."""
        alias = self._location.alias
        documents = Documents(catalog, self._language)
        stamp = Stamp(
            index=f"{alias}-{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(4)}",
            alias=alias,
            language=self._language,
            products=len(catalog.ids),
            weights=catalog.weights,
            filters=catalog.facets.names,
            vocabulary_parts=len(documents.vocabulary_parts),
            fingerprint=documents.fingerprint(),
        )
        fields = {"language": self._language, "opensearch": self._location.model_dump()}
        switching = False
        try:
            with (
                replacing(folder, "index", FORMAT_VERSION, fields) as draft,
                self._cluster.explaining(),
            ):
                write_catalog_lexicon(catalog, self._language, draft / LEXICON_FILE)
                self._indices.create(index=stamp.index, body=index_body(stamp))
                self._fill(stamp.index, documents, progress)
                self._seal(stamp.index, len(documents))
                switching = True
                self._switch(self._previous, stamp.index)
        except BaseException:
            self._tidy(self._switch_back if switching else self._delete, stamp.index)
            raise
        self._tidy(self._prune, stamp.index)
        self._previous = stamp.index
        return stamp.index

    def _serving(self) -> str | None:
        alias, found = self._location.alias, self._cluster.aliased()
        for index, mappings in found.items():
            if len(found) > 1 or not is_ours(index, mappings, alias):
                raise InputError(
                    f"in {self._cluster.name}, {alias} stands for {', '.join(sorted(found))},"
                    " which shopglot did not set up: choose another --alias"
                )
            # The running corrector and translator would still aim at the other language.
            if (language := mappings["_meta"]["shopglot"].get("language")) != self._language:
                raise InputError(
                    f"the alias {alias} serves a catalog in {language}: choose another --alias"
                )
        return next(iter(found), None)

    def _fill(self, index: str, documents: Documents, progress: Progress) -> None:
        results = opensearchpy.helpers.streaming_bulk(
            self._cluster.client,
            documents,
            index=index,
            chunk_size=_BULK_DOCUMENTS,
            max_chunk_bytes=_BULK_BYTES,
            max_retries=_BUSY_RETRIES,
            initial_backoff=1,
            raise_on_error=False,
        )
        for done, (accepted, result) in enumerate(results, 1):
            if not accepted:
                item = result["index"]
                raise ShopglotError(
                    f"{self._cluster.name} refused {documents.describe(item['_id'])}:"
                    f" {reason_of(item)}"
                )
            progress(done, len(documents))

    def _seal(self, index: str, sent: int) -> None:
        self._indices.put_settings(index=index, body={"blocks.write": True})
        if self._indices.refresh(index=index)["_shards"]["failed"]:
            raise UnavailableError(f"{self._cluster.name} could not refresh every shard of {index}")
        if (held := self._cluster.client.count(index=index)["count"]) != sent:
            raise ShopglotError(f"{self._cluster.name} holds {held} of the {sent} documents sent")

    def _switch(self, old: str | None, new: str | None) -> None:
        """One atomic step. An alias has one write index at most, so of two loads only one wins."""
        alias = self._location.alias
        actions: list[Json] = []
        if old:
            actions.append({"remove": {"index": old, "alias": alias}})
        if new:
            actions.append({"add": {"index": new, "alias": alias, "is_write_index": True}})
        try:
            self._indices.update_aliases(body={"actions": actions})
        except opensearchpy.TransportError:
            if self._serving() not in (old, new):
                raise ShopglotError(
                    f"another load switched the alias {alias} meanwhile, and its catalog is serving"
                ) from None
            raise

    def _switch_back(self, index: str) -> None:
        """A switch without a reply may yet happen, so its index is left for the next load."""
        if index in self._cluster.aliased():
            self._switch(index, self._previous)
            self._delete(index)

    def _delete(self, index: str) -> None:
        self._indices.delete(index=index, ignore_unavailable=True)

    def _prune(self, index: str) -> None:
        """The previous index stays, for queries under way and for going back."""
        alias = self._location.alias
        found = self._indices.get(index=f"{alias}-*")
        created = {
            name: int(it["settings"]["index"]["creation_date"]) for name, it in found.items()
        }
        for name, other in found.items():
            unused = name != self._previous and not other["aliases"]
            older = created[name] < created.get(index, 0)  # a newer one is still loading
            if unused and older and is_ours(name, other["mappings"], alias):
                self._delete(name)

    def _tidy(self, step: Callable[[str], None], index: str) -> None:
        try:
            with self._cluster.explaining():
                step(index)
        except ShopglotError as error:
            log.warning("could not tidy up after loading %s: %s", index, error)
