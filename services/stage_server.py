"""An engine behind gRPC, and its replacement while it serves."""

import asyncio
import logging
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, ClassVar, Generic, TypeVar

from shopglot.v1 import status_pb2, status_pb2_grpc, swap_pb2, swap_pb2_grpc

from ..core.errors import DeadlineError, InputError, UnavailableError
from ..core.stages import MAX_BATCH, Engine, Reply
from .logs import CALL_METADATA, LOG_BATCH, REQUEST_ID
from .memory import tidy_memory
from .replicas import STAGE_TIMEOUT
from .server import Context, Server, deadline_of, handler, headers_of, usage_of
from .sources import Sources
from .tracing import span
from .wire import write_snapshot, write_usage

log = logging.getLogger(__name__)
Task = TypeVar("Task")
Result = TypeVar("Result")

MAX_CALLS = 256
_QUICK_SECONDS = 0.02
MAX_MESSAGE_BYTES = 32 << 20


class StageServicer(Generic[Task, Result]):
    name: ClassVar[str]

    def __init__(
        self, build: Callable[[Sources], Engine[Task, Result]], sources: Sources, threads: int
    ) -> None:
        self._build, self._sources = build, sources
        self._engine: Engine[Task, Result] | None = None
        self._prepared: dict[str, tuple[Sources, Engine[Task, Result]]] = {}  # by ticket
        self._loading = asyncio.Lock()
        self._batches = 0
        self._task_seconds = 2 * _QUICK_SECONDS
        # Off the event loop, so that health checks are answered while a batch runs.
        self._threads = ThreadPoolExecutor(threads)
        self._loader = ThreadPoolExecutor(1)  # always one thread, whose heap each load reuses

    def register(self, server: Server) -> None:
        server.add("StatusService", status_pb2_grpc.add_StatusServiceServicer_to_server, self)
        server.add_swapping(
            "StageSwapService", swap_pb2_grpc.add_StageSwapServiceServicer_to_server, self
        )

    async def load(self) -> None:
        self._engine = await self._warmed(self._sources)

    async def reload(self) -> None:
        await self._prepare("", "", "signal")
        self._finish("signal", commit=True)

    @property
    def engine(self) -> Engine[Task, Result]:
        if self._engine is None:
            raise UnavailableError(f"the {self.name} is still starting")
        return self._engine

    @handler
    async def GetStatus(self, request: Any, context: Context) -> status_pb2.GetStatusResponse:
        return status_pb2.GetStatusResponse(
            snapshot=write_snapshot(self.engine.snapshot()),
            usage=write_usage(usage_of(self.name)),
            batches=self._batches,
        )

    @handler
    async def PrepareSwap(
        self, request: swap_pb2.PrepareSwapRequest, context: Context
    ) -> swap_pb2.PrepareSwapResponse:
        engine = await self._prepare(request.name, request.replacement, request.ticket)
        return swap_pb2.PrepareSwapResponse(snapshot=write_snapshot(engine.snapshot()))

    @handler
    async def FinishSwap(
        self, request: swap_pb2.FinishSwapRequest, context: Context
    ) -> swap_pb2.FinishSwapResponse:
        self._finish(request.ticket, request.commit)
        return swap_pb2.FinishSwapResponse()

    async def _warmed(self, sources: Sources) -> Engine[Task, Result]:
        def load() -> Engine[Task, Result]:
            engine = self._build(sources)
            engine.warm_up()
            return engine

        return await asyncio.get_running_loop().run_in_executor(self._loader, load)

    async def _prepare(self, name: str, replacement: str, ticket: str) -> Engine[Task, Result]:
        async with self._loading:
            sources = self._sources.swapping(name, replacement) if name else self._sources
            try:
                engine = await self._warmed(sources)
            except InputError:
                raise
            except Exception:
                log.exception("a replacement did not load")
                raise InputError(
                    f"the replacement failed in the {self.name}: see its log"
                ) from None
            self._prepared = {ticket: (sources, engine)}
            return engine

    def _finish(self, ticket: str, commit: bool) -> None:
        prepared = self._prepared.pop(ticket, None)
        if commit and not prepared:
            raise UnavailableError(f"the {self.name} restarted or began another swap: try again")
        if commit and prepared:
            self._sources, self._engine = prepared
            log.info("the %s now serves %s", self.name, self._engine.snapshot().fingerprint)
        asyncio.get_running_loop().call_later(STAGE_TIMEOUT, tidy_memory)

    async def _run(self, tasks: Sequence[Task], context: Context) -> Reply[Result]:
        if len(tasks) > MAX_BATCH:
            raise InputError(f"the batch has {len(tasks)} tasks; the limit is {MAX_BATCH}")
        headers, deadline = headers_of(context), deadline_of(context)
        if REQUEST_ID not in headers:
            return await self._run_engine(tasks, deadline)
        CALL_METADATA.set(((REQUEST_ID, headers[REQUEST_ID]),))
        started = time.perf_counter()
        with span(self.name, [headers]):
            reply = await self._run_engine(tasks, deadline)
        if LOG_BATCH in headers:
            took = round(1000 * (time.perf_counter() - started), 2)
            log.info("batch", extra={"fields": {"queries": len(tasks), "ms": took}})
        return reply

    async def _run_engine(self, tasks: Sequence[Task], deadline: float | None) -> Reply[Result]:
        def run() -> Reply[Result]:
            if deadline and time.monotonic() > deadline:
                raise DeadlineError(f"the {self.name} did not start in time")
            started = time.perf_counter()
            reply = self.engine.run(tasks, deadline)
            # Quick to rise and slow to fall, so that an engine that may stall stays off the loop.
            took = (time.perf_counter() - started) / max(len(tasks), 1)
            self._task_seconds = max(took, 0.9 * self._task_seconds)
            return reply

        self._batches += 1
        try:
            if len(tasks) == self._batches == 1 and self._task_seconds < _QUICK_SECONDS:
                return run()  # the way to a thread and back would take as long
            return await asyncio.get_running_loop().run_in_executor(self._threads, run)
        finally:
            self._batches -= 1


async def serve_stage(servicer: StageServicer[Any, Any], host: str, port: int) -> None:
    server = Server(servicer.name, host, port, MAX_CALLS, MAX_MESSAGE_BYTES)
    servicer.register(server)
    async with server.listening(servicer.reload):
        await server.serve(servicer.load())
