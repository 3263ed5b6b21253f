"""The dispatcher of a gateway that runs a live A/B. Other gateways pay nothing for it."""

import asyncio
import itertools
import secrets
import time
from concurrent.futures import Executor
from datetime import UTC, datetime
from functools import partial
from typing import NamedTuple

from shopglot.v1 import gateway_pb2 as messages

from ...core.errors import InputError, OverloadedError
from ...core.stages import Selection
from ...core.text import normalise
from ..answers import Answer, Query
from ..live.experiment import Experiment
from ..live.record import FORMAT_VERSION, Record
from ..pipeline import Pipeline
from ..wire import check_limits
from . import metrics
from .cache import Cache
from .dispatcher import Dispatcher
from .live_log import LiveLog
from .requests import Request
from .shadow import Shadow, Shadowed


class _Trial(NamedTuple):
    """A request that takes part in the run."""

    number: int
    query: Query  # with the variant that it was given
    searches: bool
    shadowed: bool
    arrived: float
    time: float  # by the calendar


class LiveDispatcher(Dispatcher):
    def __init__(
        self, pipeline: Pipeline, cache: Cache | None, threads: Executor, experiment: Experiment
    ) -> None:
        super().__init__(pipeline, cache, threads)
        self._experiment, self._shares = experiment, experiment.shares
        self._log = LiveLog(experiment.log) if experiment.log else None
        self._shadow = Shadow(pipeline, lambda: self.is_idle)
        self._assigned = {name: metrics.ASSIGNED.labels(name) for name in self._shares}
        self._prefix, self._numbers = secrets.token_hex(4), itertools.count()

    def answer(
        self,
        query: Query,
        deadline: float | None,
        searches: bool = True,
        request: Request | None = None,
    ) -> asyncio.Future[messages.Answer]:
        if query.variant or not self._takes_part(query):
            return super().answer(query, deadline, searches, request)
        key = query.key or normalise(query.text)  # so that pages of one query still agree
        query = query._replace(variant=self._experiment.variant_for(key))
        self._assigned[query.variant].inc()
        shadowed = query.variant != self._experiment.shadow and self._experiment.shadows(key)
        if not (self._log or shadowed):
            return super().answer(query, deadline, searches, request)
        trial = _Trial(
            next(self._numbers), query, searches, shadowed, time.monotonic(), time.time()
        )
        try:
            future = super().answer(query, deadline, searches, request)
        except OverloadedError as error:
            self._note(trial, False, Answer("", error=str(error)), 0)
            raise
        future.add_done_callback(partial(self._served, trial))
        return future

    async def close(self) -> None:
        if self._log:
            await self._log.flush()

    def _takes_part(self, query: Query) -> bool:
        """A language that one variant lacks is left out for all, or their traffic would differ."""
        try:
            check_limits(query)
            for variant in self._shares:
                self.pipeline.routes.find(variant, query.lang)
        except InputError:
            return False
        return True

    def _served(self, trial: _Trial, future: asyncio.Future[messages.Answer]) -> None:
        """Failures are logged too: leaving them out would flatter a slow variant."""
        answer: Answer | messages.Answer
        if future.cancelled():
            answer = Answer("", error="the caller left, or its time ran out")
        elif error := future.exception():
            answer = Answer("", error=str(error))
        else:
            answer = future.result()
        now = time.monotonic()
        self._note(trial, False, answer, now - trial.arrived)
        if trial.shadowed and not (answer.error or answer.degraded):
            query = trial.query._replace(
                variant=self._experiment.shadow, details=False, explain=False
            )
            self._shadow.add(Shadowed(query, trial.searches, now, partial(self._note, trial, True)))

    def _note(
        self, trial: _Trial, is_shadow: bool, answer: Answer | messages.Answer, seconds: float
    ) -> None:
        if self._log:
            self._log.add(partial(self._record, trial, is_shadow, answer, seconds))

    def _record(
        self, trial: _Trial, is_shadow: bool, answer: Answer | messages.Answer, seconds: float
    ) -> Record:
        query, experiment = trial.query, self._experiment
        return Record(
            format="shopglot-live",
            format_version=FORMAT_VERSION,
            time=datetime.fromtimestamp(trial.time, UTC).isoformat(timespec="milliseconds"),
            experiment=experiment.name,
            request=f"{self._prefix}-{trial.number}",
            role="shadow" if is_shadow else "served",
            call="search" if trial.searches else "rewrite",
            shopper=experiment.pseudonym(query.key) if query.key else "",
            variant=experiment.shadow if is_shadow else query.variant,
            shares=self._shares,
            query=normalise(query.text),
            lang=query.lang,
            selected=(query.selection or Selection())[:3] != Selection()[:3],
            corrected=answer.corrected,
            translation=answer.translation,
            product_ids=tuple(answer.product_ids),
            degraded=answer.degraded,
            cached=answer.cached,
            error=answer.error,
            ms=round(1000 * seconds, 3),
        )
