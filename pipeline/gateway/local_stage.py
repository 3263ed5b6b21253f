"""A stage whose engine runs in the gateway's own process."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from typing import Generic, Self, TypeVar

from ...core.errors import DeadlineError, InputError
from ...core.stages import Engine, Reply, Snapshot
from ...services.sources import Sources

log = logging.getLogger(__name__)
Task = TypeVar("Task")
Result = TypeVar("Result")


class LocalStage(Generic[Task, Result]):
    """To a swap, it is its own only replica."""

    failure = None

    def __init__(
        self,
        name: str,
        build: Callable[[Sources], Engine[Task, Result]],
        sources: Sources,
        threads: int,
    ) -> None:
        self.name, self._build, self._sources = name, build, sources
        self._turns = threading.Semaphore(threads)
        self._engine: Engine[Task, Result] | None = None
        self._prepared: tuple[Sources, Engine[Task, Result]] | None = None

    @property
    def replicas(self) -> Sequence[Self]:
        return [self]

    def snapshot(self) -> Snapshot:
        """The first call loads the engine, while the gateway already answers health checks."""
        if self._engine is None:
            self._engine = self._warmed(self._sources)
        return self._engine.snapshot()

    def run(self, tasks: Sequence[Task], deadline: float | None = None) -> Reply[Result]:
        assert self._engine
        with self._turns:
            if deadline and time.monotonic() > deadline:
                raise DeadlineError(f"the {self.name} did not start in time")
            return self._engine.run(tasks, deadline)

    def prepare_swap(self, name: str, replacement: str, ticket: str) -> Snapshot:
        sources = self._sources.swapping(name, replacement) if name else self._sources
        try:
            self._prepared = sources, self._warmed(sources)
        except InputError:
            raise
        except Exception:
            log.exception("the %s could not load a replacement", self.name)
            raise InputError(f"the replacement failed in the {self.name}: see the log") from None
        return self._prepared[1].snapshot()

    def finish_swap(self, ticket: str, commit: bool) -> None:
        if commit and self._prepared:
            self._sources, self._engine = self._prepared
        self._prepared = None

    def _warmed(self, sources: Sources) -> Engine[Task, Result]:
        engine = self._build(sources)
        engine.warm_up()
        return engine
