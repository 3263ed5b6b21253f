"""Work that nobody waits for. It starts only while no shopper's query is waiting or running."""

import asyncio
import logging
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ...core.errors import ShopglotError
from ..answers import Answer, Query
from ..pipeline import Pipeline
from . import metrics
from .batcher import Batcher

log = logging.getLogger(__name__)

MAX_WAITING = 256
MOST_A_BATCH = 4  # a shopper who arrives meanwhile waits for at most these, in one stage
PATIENCE_SECONDS = 2.0
_PAUSE_SECONDS = 0.005
_DEADLINE_SECONDS = 5.0


class Shadowed(NamedTuple):
    query: Query
    searches: bool
    arrived: float
    report: Callable[[Answer, float], None]  # takes the answer, and the seconds that it took


class Shadow:
    def __init__(self, pipeline: Pipeline, is_idle: Callable[[], bool]) -> None:
        self._pipeline, self._is_idle = pipeline, is_idle
        self._work = Batcher(self._run, lanes=1, most=MOST_A_BATCH)

    def add(self, work: Shadowed) -> None:
        if len(self._work) < MAX_WAITING:
            self._work.add(work)
        else:
            metrics.SHADOWS_DROPPED.inc()

    async def _run(self, batch: Sequence[Shadowed]) -> None:
        give_up = batch[-1].arrived + PATIENCE_SECONDS
        # Always one pause: the answers that were just made have yet to be sent.
        while time.monotonic() < give_up:
            await asyncio.sleep(_PAUSE_SECONDS)
            if self._is_idle():
                break
        else:
            metrics.SHADOWS_DROPPED.inc(len(batch))
            return
        started = time.monotonic()
        try:
            answers = await asyncio.to_thread(self._answer, batch, started + _DEADLINE_SECONDS)
        except Exception as error:
            if not isinstance(error, ShopglotError):
                log.exception("a shadow batch failed")
            metrics.SHADOWS_FAILED.inc(len(batch))
            return
        metrics.SHADOWS_DONE.inc(len(batch))
        for work, answer in zip(batch, answers, strict=True):
            work.report(answer, time.monotonic() - started)

    def _answer(self, batch: Sequence[Shadowed], deadline: float) -> list[Answer]:
        """Past the cache, whose room belongs to the answers that shoppers get."""
        answers = self._pipeline.rewrite_batch([work.query for work in batch], deadline)
        searched = [at for at, work in enumerate(batch) if work.searches]
        self._pipeline.retrieve(
            [batch[at].query for at in searched], [answers[at] for at in searched], deadline
        )
        return answers
