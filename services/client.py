"""What every gRPC client here shares: its channel, deadlines, and errors in plain words."""

import json
import time
from collections.abc import Callable
from typing import Any, Self, TypeVar

import grpc

from shopglot.v1 import status_pb2, status_pb2_grpc

from ..core.errors import (
    DeadlineError,
    InputError,
    OverloadedError,
    ShopglotError,
    UnavailableError,
)
from ..core.stages import Snapshot, Usage
from .wire import read_usage

Response = TypeVar("Response")

CHANNEL_OPTIONS = [
    ("grpc.enable_http_proxy", 0),
    # By default, a client may wait two minutes before it notices that a service is back.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.min_reconnect_backoff_ms", 1000),  # in fact the least time that an attempt is given
    ("grpc.max_reconnect_backoff_ms", 400),
    ("grpc.service_config", json.dumps({"loadBalancingConfig": [{"round_robin": {}}]})),
]
STAGE_TIMEOUT = 5.0
_STATUS_TIMEOUT = 1.0


class Client:
    def __init__(self, name: str, address: str, timeout: float) -> None:
        self.name, self.address, self._timeout = name, address, timeout
        self._channel = grpc.insecure_channel(address, CHANNEL_OPTIONS)

    def close(self) -> None:
        self._channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _call(
        self, method: Callable[..., Response], request: Any, deadline: float | None = None
    ) -> Response:
        timeout = min(self._timeout, deadline - time.monotonic()) if deadline else self._timeout
        try:
            return method(request, timeout=timeout)
        except grpc.RpcError as error:
            raise self._explained(error) from None

    def _explained(self, error: grpc.RpcError) -> ShopglotError:
        where = f"the {self.name} at {self.address}"
        details = error.details() or ""
        match error.code():
            case grpc.StatusCode.INVALID_ARGUMENT:
                return InputError(details)
            case grpc.StatusCode.DEADLINE_EXCEEDED:
                return DeadlineError(f"{where} did not answer in time")
            case grpc.StatusCode.RESOURCE_EXHAUSTED:
                return OverloadedError(f"{where} refused the call: {details}")
            case grpc.StatusCode.UNAVAILABLE | grpc.StatusCode.CANCELLED:
                relayed = details.startswith("the ")
                return UnavailableError(details if relayed else f"{where} is unreachable")
            case grpc.StatusCode.UNIMPLEMENTED:
                return InputError(f"what listens at {self.address} is not a shopglot {self.name}")
        return ShopglotError(f"{where} failed: {details}")


class StageClient(Client):
    def __init__(self, name: str, address: str, timeout: float = STAGE_TIMEOUT) -> None:
        super().__init__(name, address, timeout)
        self._status = status_pb2_grpc.StatusServiceStub(self._channel)

    def snapshot(self) -> Snapshot:
        loaded = self._get_status().snapshot
        return Snapshot(loaded.fingerprint, tuple(loaded.models), loaded.catalog_language)

    def usage(self) -> Usage:
        return read_usage(self._get_status().usage)

    def _get_status(self) -> status_pb2.GetStatusResponse:
        deadline = time.monotonic() + _STATUS_TIMEOUT
        return self._call(self._status.GetStatus, status_pb2.GetStatusRequest(), deadline)  # type: ignore[no-any-return]
