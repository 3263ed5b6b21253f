"""What every gRPC server here shares: health, reflection, safe errors and a drain."""

import asyncio
import functools
import logging
import os
import signal
import socket
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import asynccontextmanager
from typing import Any, TypeVar

import grpc
import psutil
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from ..core.errors import (
    DeadlineError,
    InputError,
    OverloadedError,
    ShopglotError,
    UnavailableError,
)
from ..core.stages import Usage
from .admission import Gate
from .memory import tidy_memory
from .security import SWAP_KEY, Tls, read_key

log = logging.getLogger(__name__)
Context = grpc.aio.ServicerContext[Any, Any]
Response = TypeVar("Response")

DRAIN_SECONDS = 10.0
_STATUS_CODES: dict[type[ShopglotError], grpc.StatusCode] = {
    InputError: grpc.StatusCode.INVALID_ARGUMENT,
    DeadlineError: grpc.StatusCode.DEADLINE_EXCEEDED,
    OverloadedError: grpc.StatusCode.RESOURCE_EXHAUSTED,
    UnavailableError: grpc.StatusCode.UNAVAILABLE,
}


def handler(
    method: Callable[[Any, Any, Context], Awaitable[Response]],
) -> Callable[[Any, Any, Context], Coroutine[Any, Any, Response]]:
    """Turn errors into status codes. An unforeseen one's text stays in the log."""

    @functools.wraps(method)
    async def guarded(self: Any, request: Any, context: Context) -> Response:
        try:
            return await method(self, request, context)
        except ShopglotError as error:
            await context.abort(
                _STATUS_CODES.get(type(error), grpc.StatusCode.INTERNAL), str(error)
            )
        except Exception:
            log.exception("%s failed", method.__name__)
            await context.abort(grpc.StatusCode.INTERNAL, "internal error")

    return guarded


def deadline_of(context: Context) -> float | None:
    remaining = context.time_remaining()
    return None if remaining is None else time.monotonic() + remaining


def headers_of(context: Context) -> dict[str, str]:
    metadata: Any = context.invocation_metadata()
    return dict(metadata or ())


def usage_of(service: str) -> Usage:
    instance = f"{socket.gethostname()}/{os.getpid()}"
    return Usage(service, instance, time.process_time(), psutil.Process().memory_info().rss)


def free_port(host: str, port: int = 0) -> int:
    """`port` if it is free, or any free one for 0. gRPC's own refusal names no cause."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        with socket.create_server((host, port), family=family) as probe:
            return int(probe.getsockname()[1])
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "unknown host"
        raise InputError(f"cannot listen on {host}:{port}: {cause.lower()}") from error


def address_of(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


class Server:
    def __init__(self, name: str, host: str, port: int, max_calls: int, max_bytes: int) -> None:
        self.name = name
        self.address = address_of(host, free_port(host, port))
        self.tls = Tls.from_environment()
        self.gate = Gate(name, max_calls)
        options = [
            # Left on, two servers would share a port in silence and mix their answers.
            ("grpc.so_reuseport", 0),
            ("grpc.max_receive_message_length", max_bytes),
        ]
        self.grpc = grpc.aio.server(handlers=[self.gate], options=options)
        self._bind()
        self.serving = False
        self._health = health.aio.HealthServicer()
        self._services: list[str] = []
        self._stop = asyncio.Event()
        self._reloads: set[asyncio.Task[None]] = set()  # the loop holds tasks only weakly
        health_pb2_grpc.add_HealthServicer_to_server(self._health, self.grpc)

    def add(
        self,
        service: str,
        add_servicer: Callable[[Any, Any], None],
        servicer: object,
        key_variable: str = "",
    ) -> None:
        """Calls must present the key in the environment's `key_variable`, if it is set."""
        self._services.append(f"shopglot.v1.{service}")
        self.gate.add(add_servicer, servicer, read_key(key_variable), key_variable)

    def add_swapping(
        self, service: str, add_servicer: Callable[[Any, Any], None], servicer: object
    ) -> None:
        if read_key(SWAP_KEY):
            self.add(service, add_servicer, servicer, SWAP_KEY)
        else:
            self.gate.close(f"shopglot.v1.{service}", f"swapping is off: start it with {SWAP_KEY}")

    @asynccontextmanager
    async def listening(self, reload: Callable[[], Awaitable[None]]) -> AsyncIterator[None]:
        """Answers health checks with NOT_SERVING until `serve`, and drains on the way out."""
        names = [*self._services, health.SERVICE_NAME, reflection.SERVICE_NAME]
        reflection.enable_server_reflection(names, self.grpc)
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, self._stop.set)
        asyncio.get_running_loop().add_signal_handler(signal.SIGHUP, self._start_reload, reload)
        await self._report(serving=False)
        await self.grpc.start()
        try:
            yield
        finally:
            await self._report(serving=False)
            await self.grpc.stop(DRAIN_SECONDS)

    async def serve(self, warm_up: Awaitable[None], remark: str = "") -> None:
        """Warm up, then report SERVING until a signal comes."""
        warming, stopping = asyncio.ensure_future(warm_up), asyncio.ensure_future(self._stop.wait())
        await asyncio.wait([warming, stopping], return_when=asyncio.FIRST_COMPLETED)
        if not warming.done():
            warming.cancel()
            return
        warming.result()
        tidy_memory()
        await self._report(serving=True)
        log.info("%s is serving on %s%s", self.name, self.address, remark)
        await stopping
        log.info("%s is draining", self.name)

    def _bind(self) -> None:
        try:
            if credentials := self.tls.server_credentials():
                self.grpc.add_secure_port(self.address, credentials)
            else:
                self.grpc.add_insecure_port(self.address)
        except RuntimeError:
            raise InputError(f"cannot listen on {self.address}") from None

    def _start_reload(self, reload: Callable[[], Awaitable[None]]) -> None:
        async def logged() -> None:
            try:
                await reload()
            except ShopglotError as error:
                log.error("the reload was refused: %s", error)

        if self.serving:
            task = asyncio.create_task(logged())
            self._reloads.add(task)
            task.add_done_callback(self._reloads.discard)

    async def _report(self, serving: bool) -> None:
        self.serving = serving
        statuses = health_pb2.HealthCheckResponse
        for service in ("", *self._services):
            await self._health.set(service, statuses.SERVING if serving else statuses.NOT_SERVING)
