"""Which gRPC calls a server takes. The others are refused before their message is read."""

import asyncio
from collections.abc import Callable, Sequence
from typing import Any

import grpc

from .security import presents

Handler = Any  # grpc.RpcMethodHandler, which is generic only to the type checker


class Gate(grpc.GenericRpcHandler):
    """Holds services behind their keys and a limit on calls at once.

    gRPC's own limit is server-wide, and so would refuse health checks too. A count kept in the
    handlers would miss the calls that queue for the event loop.
    """

    def __init__(self, name: str, max_calls: int) -> None:
        self._max_calls = max_calls
        self.calls = 0
        self.refused = {"overloaded": 0, "unauthenticated": 0}
        self._services: dict[str, tuple[grpc.GenericRpcHandler, str, Handler]] = {}
        self._closed: dict[str, Handler] = {}
        self._overloaded = _refusal(grpc.StatusCode.RESOURCE_EXHAUSTED, f"the {name} is overloaded")

    def add(
        self, add_servicer: Callable[[Any, Any], None], servicer: object, key: str, variable: str
    ) -> None:
        """Calls must present `key`, if there is one; a refusal names its `variable`."""
        added = _Added()
        add_servicer(servicer, added)
        refusal = _refusal(
            grpc.StatusCode.UNAUTHENTICATED, f"the key is missing or wrong: set {variable}"
        )
        self._services[f"/{added.service.service_name()}"] = added.service, key, refusal

    def close(self, service: str, reason: str) -> None:
        self._closed[f"/{service}"] = _refusal(grpc.StatusCode.PERMISSION_DENIED, reason)

    def service(self, call: grpc.HandlerCallDetails) -> Handler:
        name = call.method.rpartition("/")[0]
        if name not in self._services:
            return self._closed.get(name)
        service, key, unauthenticated = self._services[name]
        if key and not presents(str(dict(call.invocation_metadata).get("authorization")), key):
            self.refused["unauthenticated"] += 1
            return unauthenticated
        if self.calls >= self._max_calls:
            self.refused["overloaded"] += 1
            return self._overloaded
        if task := asyncio.current_task():  # the call's own, however it ends
            self.calls += 1
            task.add_done_callback(self._leave)
        return service.service(call)

    def _leave(self, _: object) -> None:
        self.calls -= 1


class _Added:
    """Stands in for the server to which a generated function adds a servicer."""

    service: grpc.ServiceRpcHandler

    def add_generic_rpc_handlers(self, handlers: Sequence[grpc.ServiceRpcHandler]) -> None:
        [self.service] = handlers

    def add_registered_method_handlers(self, *_: object) -> None:
        """These would bypass the gate."""


def _refusal(code: grpc.StatusCode, reason: str) -> Handler:
    async def refuse(_: object, context: grpc.aio.ServicerContext[Any, Any]) -> None:
        await context.abort(code, reason)

    # As a stream, the request is not waited for.
    return grpc.stream_unary_rpc_method_handler(refuse)
