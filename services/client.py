"""What every gRPC client here shares: its channel, deadlines, and errors in plain words."""

import json
import re
import time
from collections.abc import Callable
from types import ModuleType
from typing import Any, Self, TypeVar

import grpc

from ..core.errors import (
    DeadlineError,
    InputError,
    OverloadedError,
    ShopglotError,
    UnavailableError,
)
from .security import Metadata, Tls

Response = TypeVar("Response")

CHANNEL_OPTIONS = [
    ("grpc.enable_http_proxy", 0),
    # By default, a client may wait two minutes before it notices that a service is back.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.min_reconnect_backoff_ms", 1000),  # in fact the least time that an attempt is given
    ("grpc.max_reconnect_backoff_ms", 400),
    ("grpc.max_receive_message_length", 64 << 20),
    ("grpc.service_config", json.dumps({"loadBalancingConfig": [{"round_robin": {}}]})),
]
_BAD_CERTIFICATE = re.compile("CERTIFICATE_VERIFY_FAILED|verification|peer certificate", re.I)


class UntrustedError(UnavailableError):
    """A server's certificate was not accepted, which no wait will mend."""


def open_channel(address: str, api: ModuleType = grpc, host: str = "") -> Any:
    """A channel of `grpc` or `grpc.aio`, with the TLS that the environment asks for.

    `host` is the name that `address` was resolved from.
    """
    tls = Tls.from_environment()
    credentials = tls.channel_credentials()
    if credentials is None:
        return api.insecure_channel(address, CHANNEL_OPTIONS)
    name = tls.server_name or host
    expected = [("grpc.ssl_target_name_override", name)] if name else []
    return api.secure_channel(address, credentials, [*CHANNEL_OPTIONS, *expected])


class Client:
    def __init__(self, name: str, address: str, timeout: float, host: str = "") -> None:
        self.name, self.address, self._timeout = name, address, timeout
        self._channel: grpc.Channel = open_channel(address, host=host)

    def close(self) -> None:
        self._channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _call(
        self,
        method: Callable[..., Response],
        request: Any,
        metadata: Metadata = (),
        timeout: float | None = None,
    ) -> Response:
        try:
            return method(
                request, timeout=self._timeout if timeout is None else timeout, metadata=metadata
            )
        except grpc.RpcError as error:
            raise self._explained(error) from None

    def _time_left(self, deadline: float | None) -> float:
        return min(self._timeout, deadline - time.monotonic()) if deadline else self._timeout

    def _explained(self, error: grpc.RpcError) -> ShopglotError:
        where = f"the {self.name} at {self.address}"
        details = error.details() or ""
        codes = grpc.StatusCode
        match error.code():
            case codes.INVALID_ARGUMENT:
                return InputError(details)
            case codes.UNAUTHENTICATED | codes.PERMISSION_DENIED:
                return InputError(f"{where} refused the call: {details}")
            case codes.DEADLINE_EXCEEDED:
                return DeadlineError(f"{where} did not answer in time")
            case codes.RESOURCE_EXHAUSTED if "larger than max" in details:
                return InputError(f"the message is larger than the {self.name} accepts")
            case codes.RESOURCE_EXHAUSTED:
                return OverloadedError(f"{where} refused the call: {details}")
            case codes.UNAVAILABLE if _BAD_CERTIFICATE.search(details):
                return UntrustedError(
                    f"{where} has a certificate that is not trusted: check SHOPGLOT_TLS_CA and"
                    " SHOPGLOT_TLS_SERVER_NAME"
                )
            case codes.UNAVAILABLE if details.startswith("the "):  # the server's own words
                return UnavailableError(details)
            case codes.UNAVAILABLE if re.search("handshake|closed|reset", details, re.I):
                return UnavailableError(
                    f"{where} hung up: it has ended, or its TLS settings differ"
                )
            case codes.CANCELLED:
                return UnavailableError(f"{where} dropped the call: it is stopping or swamped")
            case codes.UNAVAILABLE:
                return UnavailableError(f"{where} is unreachable")
            case codes.UNIMPLEMENTED:
                return InputError(f"what listens at {self.address} is not a shopglot {self.name}")
        return ShopglotError(f"{where} failed: {details}")
