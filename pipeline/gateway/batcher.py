"""Batches on demand: work goes at once if a lane is free, and gathers while none is."""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable
from typing import Generic, TypeVar

T = TypeVar("T")
_WORTH_A_PAUSE = 3  # items
_RETRY_SECONDS = 0.25


class Batcher(Generic[T]):
    def __init__(
        self, run: Callable[[list[T]], Awaitable[None]], lanes: int, most: int, pause: float = 0
    ) -> None:
        """`run` must not raise. It gets at most `most` items, `lanes` batches at a time.

        A batch hard on the heels of another first gathers for `pause` seconds, while that pays.
        """
        self._pause = pause
        self._last_ended = self._next_pause = 0.0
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

    def _needs(self, lanes: int) -> bool:
        """More than two only for a backlog: they would just make every batch smaller."""
        return len(self._waiting) > (0 if lanes <= 2 else self._most // 2)

    def _open_lane(self) -> None:
        if self._busy < self._lanes and self._needs(self._busy + 1) and not self._starting:
            self._busy += 1
            self._starting = True
            task = asyncio.create_task(self._lane())
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)

    async def _lane(self) -> None:
        self._starting = False
        try:
            while self._needs(self._busy):
                if self._pause:
                    await self._gather()
                batch = [
                    self._waiting.popleft() for _ in range(min(len(self._waiting), self._most))
                ]
                self._open_lane()
                await self._run(batch)
                self._last_ended = time.monotonic()
        finally:
            self._busy -= 1

    async def _gather(self) -> None:
        now = time.monotonic()
        if now - self._last_ended < self._pause and now > self._next_pause:
            await asyncio.sleep(self._pause)
            if len(self._waiting) < _WORTH_A_PAUSE:
                self._next_pause = now + _RETRY_SECONDS
