"""A stage over gRPC: each batch goes to the next replica, and on to another if that one fails."""

import itertools
import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Self

from prometheus_client import Histogram

from shopglot.v1.status_pb2 import GetStatusResponse

from ..core.errors import DeadlineError, UnavailableError
from ..core.stages import Snapshot
from .logs import CALL_METADATA
from .replicas import Finder, MakeStub, Replica
from .wire import read_snapshot

SECONDS_BUCKETS = (0.0005, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5)
_SECONDS = Histogram(
    "shopglot_stage_seconds", "A batch's time in a stage.", ["stage"], buckets=SECONDS_BUCKETS
)
_BATCH_SIZE = Histogram(
    "shopglot_batch_size", "Queries a batch.", ["stage"], buckets=(1, 2, 4, 8, 16, 32, 64)
)


class StageClient:
    def __init__(self, name: str, address: str, make_stub: MakeStub) -> None:
        """`address` is HOST:PORT, or several with commas between."""
        self.name, self.address = name, address
        self._finder = Finder(name, address, make_stub)
        self._finding = threading.Lock()
        self._probes = ThreadPoolExecutor(8)
        self.replicas = self._finder.find()
        self.statuses: dict[str, GetStatusResponse] = {}  # by address, as last polled
        self._turns = itertools.count()
        self._seconds, self._batch_size = _SECONDS.labels(name), _BATCH_SIZE.labels(name)

    def close(self) -> None:
        for replica in self.replicas:
            replica.close()
        self._probes.shutdown(wait=False)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def snapshot(self) -> Snapshot:
        """Look for replicas, and ask each what it has loaded."""
        with self._finding:
            replicas = self._finder.find()
        probed = zip(replicas, self._probes.map(Replica.probe, replicas), strict=True)
        statuses = {replica.address: status for replica, status in probed if status}
        self.replicas, self.statuses = replicas, statuses
        if not statuses:
            unknown = UnavailableError(f"the {self.name} at {self.address} has no IP address")
            failure = next((replica.failure for replica in replicas if replica.failure), unknown)
            raise type(failure)(str(failure))
        return shared([read_snapshot(status.snapshot) for status in statuses.values()])

    def _call(self, method: str, request: Any, deadline: float | None) -> Any:
        started = time.perf_counter()
        # Who is down is not named: the message may go on to a shopper's browser.
        failure = UnavailableError(f"the {self.name} stage is unavailable")
        for replica in self._in_turn():
            try:
                response = replica.run(method, request, CALL_METADATA.get(), deadline)
            except DeadlineError:
                failure = DeadlineError(f"the {self.name} stage did not answer in time")
            except UnavailableError:
                continue
            else:
                self._seconds.observe(time.perf_counter() - started)
                self._batch_size.observe(len(request.tasks))
                return response
        raise failure

    def _in_turn(self) -> list[Replica]:
        """Those that failed their last probe come last, in case they are back."""
        up = [replica for replica in self.replicas if not replica.failure]
        first = next(self._turns) % len(up) if up else 0
        down = [replica for replica in self.replicas if replica.failure and not replica.stalled]
        return up[first:] + up[:first] + down


def shared(snapshots: Sequence[Snapshot]) -> Snapshot:
    """While replicas differ: the first one's fingerprint, and the models that all have."""
    models = [name for name in snapshots[0].models if all(name in s.models for s in snapshots)]
    return snapshots[0]._replace(models=tuple(models))
