"""An engine behind gRPC."""

import asyncio
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, ClassVar, Generic, TypeVar

from shopglot.v1 import status_pb2, status_pb2_grpc

from ..core.errors import DeadlineError, InputError, UnavailableError
from ..core.stages import MAX_BATCH, Engine, Reply
from .server import Context, Server, deadline_of, handler, usage_of
from .wire import write_usage

Task = TypeVar("Task")
Result = TypeVar("Result")


class StageServicer(Generic[Task, Result]):
    name: ClassVar[str]

    def __init__(self, load: Callable[[], Engine[Task, Result]], threads: int) -> None:
        self._load = load
        self._engine: Engine[Task, Result] | None = None
        # Off the event loop, so that health checks are answered while a batch runs.
        self._threads = ThreadPoolExecutor(threads)

    def register(self, server: Server) -> None:
        server.add("StatusService", status_pb2_grpc.add_StatusServiceServicer_to_server, self)

    async def load(self) -> None:
        def warmed() -> Engine[Task, Result]:
            engine = self._load()
            engine.warm_up()
            return engine

        self._engine = await asyncio.get_running_loop().run_in_executor(self._threads, warmed)

    @property
    def engine(self) -> Engine[Task, Result]:
        if self._engine is None:
            raise UnavailableError(f"the {self.name} is still starting")
        return self._engine

    @handler
    async def GetStatus(self, request: Any, context: Context) -> status_pb2.GetStatusResponse:
        return status_pb2.GetStatusResponse(
            snapshot=status_pb2.Snapshot(**self.engine.snapshot()._asdict()),
            usage=write_usage(usage_of(self.name)),
        )

    async def _run(self, tasks: Sequence[Task], context: Context) -> Reply[Result]:
        if len(tasks) > MAX_BATCH:
            raise InputError(f"the batch has {len(tasks)} tasks; the limit is {MAX_BATCH}")
        engine, deadline = self.engine, deadline_of(context)

        def run() -> Reply[Result]:
            if deadline and time.monotonic() > deadline:
                raise DeadlineError(f"the {self.name} did not start in time")
            return engine.run(tasks, deadline)

        return await asyncio.get_running_loop().run_in_executor(self._threads, run)


async def serve_stage(servicer: StageServicer[Any, Any], host: str, port: int) -> None:
    server = Server(servicer.name, host, port)
    servicer.register(server)
    async with server.listening():
        await server.serve(servicer.load())
