"""What commands print beside their results: progress and notes, on standard error."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ..core.errors import InputError


def note(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


def show_logs() -> None:
    logger = logging.getLogger("shopglot")
    logger.addHandler(_Notes())
    logger.setLevel(logging.INFO)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """A function to call with the work done and the work planned."""
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True)) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


@contextmanager
def needing_extra(extra: str) -> Iterator[None]:
    """Around imports that a plain install lacks."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(
            f"this command needs {error.name}: install the extra, as in pip install '.[{extra}]'"
        ) from error
