"""The processes that run one stage: finding them, and knowing which of them answer."""

import logging
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import grpc

from shopglot.v1 import status_pb2, swap_pb2
from shopglot.v1.status_pb2_grpc import StatusServiceStub
from shopglot.v1.swap_pb2_grpc import StageSwapServiceStub

from ..core.errors import DeadlineError, InputError, ShopglotError
from ..core.stages import Snapshot
from .client import Client
from .security import SWAP_KEY, Metadata, key_metadata
from .server import address_of
from .wire import read_snapshot

log = logging.getLogger(__name__)

STAGE_TIMEOUT = 5.0
SWAP_TIMEOUT = 600.0
_STATUS_TIMEOUT = 3.0
_RESOLVE_SECONDS = 5.0
MakeStub = Callable[[grpc.Channel], Any]


class Replica(Client):
    def __init__(self, name: str, address: str, host: str, make_stub: MakeStub) -> None:
        super().__init__(name, address, STAGE_TIMEOUT, host)
        self._stub = make_stub(self._channel)
        self._status = StatusServiceStub(self._channel)
        self._swaps = StageSwapServiceStub(self._channel)
        self.failure: ShopglotError | None = None  # of the last probe
        self._has_answered = False

    @property
    def stalled(self) -> bool:
        """A dead replica fails a call at once, but a frozen one would hold it to its deadline."""
        return isinstance(self.failure, DeadlineError)

    def run(self, method: str, request: Any, metadata: Metadata, deadline: float | None) -> Any:
        return self._call(getattr(self._stub, method), request, metadata, self._time_left(deadline))

    def probe(self) -> status_pb2.GetStatusResponse | None:
        try:
            status: status_pb2.GetStatusResponse = self._call(
                self._status.GetStatus, status_pb2.GetStatusRequest(), timeout=_STATUS_TIMEOUT
            )
            if status.usage.service != self.name:
                raise InputError(
                    f"what listens at {self.address} is the {status.usage.service}, not the"
                    f" {self.name}"
                )
        except ShopglotError as error:
            if self._has_answered and not self.failure:
                log.warning("the %s is down: %s", self.name, error)
            self.failure = error
            return None
        if self._has_answered and self.failure:
            log.info("the %s at %s is back", self.name, self.address)
        self.failure, self._has_answered = None, True
        return status

    def prepare_swap(self, name: str, replacement: str, ticket: str) -> Snapshot:
        request = swap_pb2.PrepareSwapRequest(name=name, replacement=replacement, ticket=ticket)
        reply = self._call(self._swaps.PrepareSwap, request, key_metadata(SWAP_KEY), SWAP_TIMEOUT)
        return read_snapshot(reply.snapshot)

    def finish_swap(self, ticket: str, commit: bool) -> None:
        request = swap_pb2.FinishSwapRequest(ticket=ticket, commit=commit)
        self._call(self._swaps.FinishSwap, request, key_metadata(SWAP_KEY))


class Finder:
    """Turns HOST:PORT, or several with commas between, into a replica for each IP address.

    gRPC's own balancing hides the replicas, and a swap or a status poll must reach each of them.
    """

    def __init__(self, name: str, addresses: str, make_stub: MakeStub) -> None:
        self._name, self._make_stub = name, make_stub
        self._found: dict[tuple[str, int], list[str]] = {
            _split(name, address.strip()): [] for address in addresses.split(",")
        }
        self._replicas: dict[str, Replica] = {}
        self._due = 0.0

    def find(self) -> list[Replica]:
        known = list(self._replicas.values())
        if time.monotonic() < self._due and not all(replica.failure for replica in known):
            return known
        self._due = time.monotonic() + _RESOLVE_SECONDS
        for host, port in self._found:
            with suppress(OSError, UnicodeError):  # while DNS fails, its last answer stands
                entries = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
                self._found[host, port] = sorted(address_of(str(e[4][0]), port) for e in entries)
        hosts = {address: host for (host, _), found in self._found.items() for address in found}
        # One that is gone is not closed but dropped, so that its last calls can finish.
        self._replicas = {
            address: self._replicas.get(address)
            or Replica(self._name, address, host, self._make_stub)
            for address, host in hosts.items()
        }
        return list(self._replicas.values())


def _split(name: str, address: str) -> tuple[str, int]:
    host, _, port = address.removeprefix("dns:///").rpartition(":")
    if not (host and port.isdecimal() and 0 < int(port) < 65536):
        raise InputError(f"--{name} needs HOST:PORT, or several with commas, not {address!r}")
    return host.strip("[]"), int(port)
