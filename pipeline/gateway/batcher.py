"""Batches without a timer: work goes at once if a lane is free, and gathers while none is."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from typing import Generic, TypeVar

T = TypeVar("T")


class Batcher(Generic[T]):
    def __init__(self, run: Callable[[list[T]], Awaitable[None]], lanes: int, most: int) -> None:
        """`run` must not raise. It gets at most `most` items, `lanes` batches at a time."""
        self._run, self._lanes, self._most = run, lanes, most
        self._waiting: deque[T] = deque()
        self._busy = 0
        self._tasks: set[asyncio.Task[None]] = set()  # the loop holds tasks only weakly
        self._starting = False

    def __len__(self) -> int:
        return len(self._waiting)

    def add(self, item: T) -> None:
        self._waiting.append(item)
        self._open_lane()

    def _open_lane(self) -> None:
        if self._waiting and self._busy < self._lanes and not self._starting:
            self._busy += 1
            self._starting = True
            task = asyncio.create_task(self._lane())
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)

    async def _lane(self) -> None:
        self._starting = False
        try:
            while self._waiting:
                batch = [
                    self._waiting.popleft() for _ in range(min(len(self._waiting), self._most))
                ]
                self._open_lane()
                await self._run(batch)
        finally:
            self._busy -= 1
