"""A query's way through the gateway: join a twin in flight, try the cache, or be computed."""

import asyncio
import hashlib
import logging
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace

from shopglot.v1 import gateway_pb2 as messages

from ...core.errors import DeadlineError, OverloadedError, ShopglotError
from ...core.folders import code_fingerprint, fingerprint
from ...core.query import MAX_QUERY_CHARACTERS
from ...core.stages import MAX_BATCH
from ...core.text import normalise
from ..answers import Answer, Query
from ..pipeline import Pipeline
from ..wire import read_answer, write_answer
from . import metrics
from .batcher import Batcher
from .cache import Cache

log = logging.getLogger(__name__)

DEFAULT_DEADLINE = 10.0  # for a caller that sets none
MAX_WAITING = 2048
_LANES = 3  # one a stage, so that all three can be busy
_MOST_A_BATCH = 64


@dataclass(slots=True)
class _Job:
    query: Query  # normalised
    searches: bool
    deadline: float  # its latest waiter's
    waiters: list[tuple[str, asyncio.Future[messages.Answer]]] = field(default_factory=list)
    rewrite: Answer | None = None  # from the cache
    polled: Mapping[str, str] = field(default_factory=dict)  # the fingerprints it was looked up by


class Dispatcher:
    def __init__(self, pipeline: Pipeline, cache: Cache | None) -> None:
        self.pipeline, self.cache = pipeline, cache
        self._settings = fingerprint(
            pipeline.variants.by_name,
            pipeline.glossary.fingerprint,
            pipeline.lang,
            code_fingerprint(),
        )
        self._in_flight: dict[tuple[Query, bool], _Job] = {}
        self._threads = ThreadPoolExecutor(_LANES)
        self._lookups = Batcher(self._look_up, lanes=1, most=MAX_BATCH)
        self._computations = Batcher(self._compute, _LANES, _MOST_A_BATCH)
        self._writes: Batcher[tuple[bytes, bytes]] = Batcher(self._write, lanes=1, most=MAX_BATCH)

    def answer(
        self, query: Query, deadline: float | None, searches: bool = True
    ) -> asyncio.Future[messages.Answer]:
        """Each caller has a future of its own, so that one who leaves disturbs no other."""
        future: asyncio.Future[messages.Answer] = asyncio.get_running_loop().create_future()
        deadline = deadline or time.monotonic() + DEFAULT_DEADLINE
        text = query.text
        if len(text) <= MAX_QUERY_CHARACTERS:
            query = Query(normalise(text), *query[1:])
        job = None if query.bypass_cache else self._in_flight.get((query, searches))
        if job is None:
            if len(self._computations) >= MAX_WAITING:
                raise OverloadedError("the gateway is overloaded")
            job = _Job(query, searches, deadline)
            if not query.bypass_cache:
                self._in_flight[query, searches] = job
            (self._lookups if self._uses_cache(query) else self._computations).add(job)
        job.deadline = max(job.deadline, deadline)
        job.waiters.append((text, future))
        return future

    def _uses_cache(self, query: Query) -> bool:
        return self.cache is not None and not (query.bypass_cache or query.explain)

    async def _look_up(self, jobs: list[_Job]) -> None:
        assert self.cache
        polled = {
            stage: snapshot.fingerprint for stage, snapshot in self.pipeline.snapshots.items()
        }
        found = await self.cache.get([self._key(job.query, polled, job.searches) for job in jobs])
        missed = []
        for job, value in zip(jobs, found, strict=True):
            if value:
                self._finish(job, messages.Answer.FromString(value))
            else:
                job.polled = polled
                missed.append(job)
        metrics.CACHE_LOOKUPS.labels("hit").inc(len(jobs) - len(missed))
        if not missed:
            return
        rewrites = await self.cache.get([self._key(job.query, polled, False) for job in missed])
        for job, value in zip(missed, rewrites, strict=True):
            if value:
                job.rewrite = read_answer(messages.Answer.FromString(value))
                job.rewrite.cached = False
            metrics.CACHE_LOOKUPS.labels("rewrite" if value else "miss").inc()
            self._computations.add(job)

    async def _compute(self, jobs: list[_Job]) -> None:
        now, wanted = time.monotonic(), []
        for job in jobs:
            if job.deadline > now and not all(future.done() for _, future in job.waiters):
                wanted.append(job)
            else:
                self._finish(job, DeadlineError("the deadline passed in the gateway's queue"))
        if not wanted:
            return
        deadline = max(job.deadline for job in wanted)
        try:
            answers = await asyncio.get_running_loop().run_in_executor(
                self._threads, self._run, wanted, deadline
            )
        except Exception as error:
            self._fail(wanted, error, deadline)
            return
        for job, answer in zip(wanted, answers, strict=True):
            self._finish(job, write_answer(answer, job.query.details or not job.searches))
            if self._uses_cache(job.query) and not (answer.degraded or answer.error):
                self._remember(job, answer)
        _observe(answers)

    def _run(self, jobs: Sequence[_Job], deadline: float) -> list[Answer]:
        fresh = iter(
            self.pipeline.rewrite_batch([j.query for j in jobs if not j.rewrite], deadline)
        )
        answers = [job.rewrite or next(fresh) for job in jobs]
        searched = [at for at, job in enumerate(jobs) if job.searches]
        self.pipeline.retrieve(
            [jobs[at].query for at in searched], [answers[at] for at in searched], deadline
        )
        return answers

    def _fail(self, jobs: Sequence[_Job], error: Exception, deadline: float) -> None:
        if not isinstance(error, ShopglotError):
            log.error("a batch failed", exc_info=error)
            error = ShopglotError("internal error")
        for job in jobs:
            if isinstance(error, DeadlineError) and job.deadline > deadline:
                self._computations.add(job)  # a more patient caller joined it meanwhile
            else:
                self._finish(job, error)

    def _finish(self, job: _Job, outcome: messages.Answer | ShopglotError) -> None:
        if not job.query.bypass_cache:
            del self._in_flight[job.query, job.searches]
        for text, future in job.waiters:
            if future.done():
                continue
            if isinstance(outcome, ShopglotError):
                future.set_exception(outcome)
                continue
            answer = outcome
            if len(job.waiters) > 1:
                answer = messages.Answer()
                answer.CopyFrom(outcome)
            answer.query = text
            future.set_result(answer)

    def _remember(self, job: _Job, answer: Answer) -> None:
        """Under the fingerprints of the snapshots that made it, not those last polled."""
        fingerprints = {**job.polled, **answer.fingerprints}
        kept = replace(answer, query="", cached=True, timings_ms={})
        if job.searches:
            result = write_answer(kept, job.query.details)
            self._writes.add((self._key(job.query, fingerprints, True), result.SerializeToString()))
        if not job.rewrite:
            rewrite = write_answer(replace(kept, product_ids=(), titles=()), with_groups=True)
            self._writes.add(
                (self._key(job.query, fingerprints, False), rewrite.SerializeToString())
            )

    async def _write(self, entries: list[tuple[bytes, bytes]]) -> None:
        assert self.cache
        await self.cache.put(entries)

    def _key(self, query: Query, fingerprints: Mapping[str, str], searches: bool) -> bytes:
        parts = [self._settings, fingerprints["corrector"], fingerprints["translator"], *query[:3]]
        if searches:
            parts += [fingerprints["search"], str(query.details)]
        return b"shopglot:" + hashlib.blake2b(ascii(parts).encode(), digest_size=16).digest()


def _observe(answers: Sequence[Answer]) -> None:
    metrics.BATCH_SIZE.observe(len(answers))
    metrics.DEGRADED.inc(sum(answer.degraded for answer in answers))
    timings = {stage: ms for answer in answers for stage, ms in answer.timings_ms.items()}
    for stage, milliseconds in timings.items():
        metrics.STAGE_SECONDS.labels(stage).observe(milliseconds / 1000)
