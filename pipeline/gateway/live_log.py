"""Writing a live run's log. A slow or full disk loses lines, and never holds up an answer."""

import asyncio
import logging
import os
from collections.abc import Callable, Sequence
from pathlib import Path

from ...core.errors import InputError
from ..live.record import Record
from . import metrics
from .batcher import Batcher

log = logging.getLogger(__name__)

MAX_WAITING_LINES = 10_000
_GATHER_SECONDS = 0.1
_FLUSH_SECONDS = 2.0


class LiveLog:
    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            self._append(b"")
        except OSError as error:
            raise InputError(f"cannot write the log {path}: {error.strerror}") from error
        self._lines = Batcher(self._write, lanes=1, most=MAX_WAITING_LINES)
        self._unwritten = 0
        self._failing = False

    def add(self, make: Callable[[], Record]) -> None:
        """The record is made later, off the event loop."""
        if self._unwritten < MAX_WAITING_LINES:
            self._unwritten += 1
            self._lines.add(make)
        else:
            metrics.LOST_LINES.inc()

    async def flush(self) -> None:
        for _ in range(round(_FLUSH_SECONDS / _GATHER_SECONDS)):
            if self._unwritten:
                await asyncio.sleep(_GATHER_SECONDS)

    async def _write(self, makers: Sequence[Callable[[], Record]]) -> None:
        def write() -> None:
            self._append("".join(make().model_dump_json() + "\n" for make in makers).encode())

        try:
            await asyncio.to_thread(write)
            self._failing = False
        except (OSError, ValueError) as error:
            metrics.LOST_LINES.inc(len(makers))
            if not self._failing:
                log.warning("cannot write to %s: %s", self._path, type(error).__name__)
            self._failing = True
        self._unwritten -= len(makers)
        await asyncio.sleep(_GATHER_SECONDS)

    def _append(self, lines: bytes) -> None:
        """Opened each time, so that it can be rotated. Private: it holds shoppers' queries."""
        with open(self._path, "ab", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            file.write(lines)
