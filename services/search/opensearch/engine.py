"""The search stage on OpenSearch. It follows the alias from one loaded index to the next."""

import logging
import threading
import time
import weakref
from collections.abc import Sequence
from pathlib import Path

from ....core.errors import InputError, UnavailableError
from ....core.stages import Hits, Reply, SearchTask, Snapshot
from ..engine import BackendName, SearchEngine
from .cluster import Cluster
from .location import read_folder
from .remote_index import IndexGoneError, RemoteIndex
from .schema import Stamp, is_ours, read_stamp

log = logging.getLogger(__name__)

POLL_SECONDS = 1.0  # how long the engine may answer from an index that the alias has left
_REQUEST_SECONDS = 30.0  # for a caller that sets no deadline


class OpenSearchEngine(SearchEngine):
    def __init__(self, index: Path, backend: BackendName = "kernel") -> None:
        if backend != "kernel":
            raise InputError(f"{index} is searched by OpenSearch, so {backend} cannot score it")
        manifest = read_folder(index)
        self._language = manifest.language
        self._cluster = Cluster(manifest.opensearch, _REQUEST_SECONDS)
        self._current = RemoteIndex(self._cluster, self._aliased())
        self._following = threading.Lock()
        self._trouble = ""
        # A thread, because `snapshot` runs on the server's event loop and so cannot wait.
        threading.Thread(target=_watch, args=[weakref.ref(self)], daemon=True).start()

    def snapshot(self) -> Snapshot:
        return self._current.snapshot

    def warm_up(self) -> None:
        self._current.warm_up()

    def run(self, tasks: Sequence[SearchTask], deadline: float | None = None) -> Reply[Hits]:
        try:
            return self._current.run(tasks, deadline)
        except IndexGoneError:
            self._follow(deadline)
            return self._current.run(tasks, deadline)

    def poll(self) -> None:
        """Trouble is logged once, and the index in use stays in use."""
        try:
            self._follow()
            trouble = ""
        except UnavailableError as error:
            trouble = str(error)
        if trouble != self._trouble:
            if trouble:
                log.warning("cannot follow the alias %s: %s", self._cluster.alias, trouble)
            else:
                log.info("following the alias %s again", self._cluster.alias)
        self._trouble = trouble

    def _follow(self, deadline: float | None = None) -> None:
        if not self._following.acquire(timeout=self._cluster.seconds_left(deadline)):
            raise self._cluster.too_late()
        try:
            stamp = self._aliased(deadline)
            if stamp != self._current.manifest:
                self._current = RemoteIndex(self._cluster, stamp, deadline)
                log.info("now searching %s, of %d products", stamp.index, stamp.products)
        except InputError as error:  # once running, it is no fault of the query at hand
            raise UnavailableError(str(error)) from error
        finally:
            self._following.release()

    def _aliased(self, deadline: float | None = None) -> Stamp:
        alias, found = self._cluster.alias, self._cluster.aliased(deadline)
        if not found:
            raise InputError(f"{self._cluster.name} has no alias {alias}: run shopglot index again")
        (index, mappings), *others = found.items()
        if others or not is_ours(index, mappings, alias):
            raise InputError(f"the alias {alias} does not stand for one index that shopglot made")
        stamp = read_stamp(index, mappings)
        if stamp.language != self._language:
            raise InputError(
                f"the alias {alias} serves a catalog in {stamp.language}, not in {self._language}"
            )
        return stamp


def _watch(reference: "weakref.ref[OpenSearchEngine]") -> None:
    """Ends with the engine, as when a swap replaces it."""
    while True:
        time.sleep(POLL_SECONDS)
        if (engine := reference()) is None:
            return
        try:
            engine.poll()
        except Exception:
            log.exception("following the alias failed")
        del engine
