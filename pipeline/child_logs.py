"""The standard error of a stack's children."""

import os
import sys
import threading
from contextlib import suppress
from typing import IO

_LAST_WORDS = "shopglot: "


class ChildLogs:
    """Held back until all are serving, so that a mistake is one line and not four logs."""

    def __init__(self, destination: IO[str] | None) -> None:
        self._destination = destination
        self._held: list[str] | None = []
        self._lock = threading.Lock()
        source, self.descriptor = os.pipe()
        self._relay = threading.Thread(target=self._copy, args=(source,), daemon=True)
        self._relay.start()

    def release(self) -> None:
        with self._lock:
            self._write("".join(self._held or ()))
            self._held = None

    def close(self) -> None:
        """Once the children have ended."""
        if self.descriptor >= 0:
            os.close(self.descriptor)
            self.descriptor = -1
            self._relay.join(timeout=2)

    def complaint(self) -> str:
        """Why a child gave up while starting, if one said so."""
        lines = (line for line in self._held or () if line.startswith(_LAST_WORDS))
        return next(lines, "").removeprefix(_LAST_WORDS).strip()

    def _copy(self, source: int) -> None:
        with os.fdopen(source, encoding="utf-8", errors="replace") as lines:
            for line in lines:
                with self._lock:
                    if self._held is None:
                        self._write(line)
                    else:
                        self._held.append(line)

    def _write(self, text: str) -> None:
        with suppress(OSError, ValueError):  # a closed log must not block the children
            print(text, end="", file=self._destination or sys.stderr, flush=True)
