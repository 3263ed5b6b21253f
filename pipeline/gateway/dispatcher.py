"""A query's way through the gateway: join a twin in flight, try the cache, or be computed."""

import asyncio
import hashlib
import logging
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from contextlib import nullcontext
from dataclasses import dataclass, field, replace

from shopglot.v1 import gateway_pb2 as messages

from ...core.errors import DeadlineError, InputError, OverloadedError, ShopglotError
from ...core.folders import code_fingerprint, fingerprint
from ...core.stages import MAX_BATCH
from ...core.text import normalise
from ..answers import Answer, Query
from ..pipeline import Pipeline
from ..wire import check_limits, read_answer, write_answer
from . import metrics
from .backlog import Backlog
from .batcher import Batcher
from .cache import Cache
from .requests import Request, following_batch

log = logging.getLogger(__name__)

DEFAULT_DEADLINE = 10.0  # for a caller that sets none
MAX_WAITING = 2048
LANES = 3  # one a stage, so that all three can be busy
_MOST_A_BATCH = 64
# gRPC hands over one call a turn of the loop, and a read of Redis costs as much as a call.
_LOOKUP_PAUSE = 0.005


@dataclass(slots=True)
class _Job:
    query: Query  # as its first waiter typed it
    normalised: Query
    searches: bool
    arrived: float
    deadline: float  # its most patient waiter's
    waiters: list[tuple[str, asyncio.Future[messages.Answer]]]
    requests: tuple[Request, ...] = ()  # of the waiters that are being followed
    rewrite: Answer | None = None  # from the cache
    polled: Mapping[str, str] = field(default_factory=dict)  # the fingerprints it was looked up by


class Dispatcher:
    def __init__(self, pipeline: Pipeline, cache: Cache | None, threads: Executor) -> None:
        self.pipeline, self.cache, self._threads = pipeline, cache, threads
        self.queries = 0
        self._settings = fingerprint(
            pipeline.variants.by_name,
            pipeline.glossary.fingerprint,
            pipeline.lang,
            code_fingerprint(),
        )
        self._in_flight: dict[tuple[Query, bool], _Job] = {}
        self._lookups = Batcher(self._look_up, lanes=1, most=MAX_BATCH, pause=_LOOKUP_PAUSE)
        self._computations = Batcher(self._compute, LANES, _MOST_A_BATCH)
        self._writes: Batcher[tuple[bytes, bytes]] = Batcher(self._write, lanes=1, most=MAX_BATCH)
        self._backlog = Backlog()

    @property
    def waiting(self) -> int:
        return len(self._lookups) + len(self._computations)

    @property
    def is_idle(self) -> bool:
        return not (self.waiting or self._backlog.running)

    async def answer_all(
        self,
        queries: Sequence[Query],
        deadline: float | None,
        searches: bool = True,
        request: Request | None = None,
    ) -> list[messages.Answer]:
        """All are taken in, or none."""
        self._check_room(len(queries))
        futures = [self.answer(query, deadline, searches, request) for query in queries]
        try:
            answers = await asyncio.gather(*futures)
        finally:
            for future in futures:
                future.cancel()  # after one failure, the rest is work for nobody
        if request:
            request.answers = answers
        return answers

    def answer(
        self,
        query: Query,
        deadline: float | None,
        searches: bool = True,
        request: Request | None = None,
    ) -> asyncio.Future[messages.Answer]:
        """Each caller has a future of its own, so that one who leaves disturbs no other."""
        future: asyncio.Future[messages.Answer] = asyncio.get_running_loop().create_future()
        self.queries += 1
        try:
            check_limits(query)
        except InputError as error:
            metrics.REFUSED.inc()
            future.set_result(messages.Answer(query=query.text, error=str(error)))
            return future
        now = time.monotonic()
        deadline = deadline or now + DEFAULT_DEADLINE
        normalised = Query(normalise(query.text), *query[1:-1])  # callers of any key share work
        job = None if query.bypass_cache else self._in_flight.get((normalised, searches))
        if job is None:
            self._check_room(1)
            job = _Job(query, normalised, searches, now, deadline, [(query.text, future)])
            if not query.bypass_cache:
                self._in_flight[normalised, searches] = job
            if self._uses_cache(query):
                self._lookups.add(job)
            else:
                self._enqueue(job, now)
        else:
            job.deadline = max(job.deadline, deadline)
            job.waiters.append((query.text, future))
        if request:
            job.requests += (request,)
        return future

    async def close(self) -> None:
        """Finish what outlasts the answers."""

    def _check_room(self, queries: int) -> None:
        if self.waiting + queries > MAX_WAITING:
            metrics.SHED.inc(queries)
            raise OverloadedError("the gateway is overloaded")

    def _uses_cache(self, query: Query) -> bool:
        return self.cache is not None and not (query.bypass_cache or query.explain)

    async def _look_up(self, jobs: list[_Job]) -> None:
        assert self.cache
        polled = {
            stage: snapshot.fingerprint for stage, snapshot in self.pipeline.snapshots.items()
        }
        found = await self.cache.get([self._key(job, polled, job.searches) for job in jobs])
        missed = []
        for job, value in zip(jobs, found, strict=True):
            if value:
                self._finish(job, messages.Answer.FromString(value))
            else:
                job.polled = polled
                missed.append(job)
        metrics.CACHE_HITS.inc(len(jobs) - len(missed))
        if not missed:
            return
        rewrites = await self.cache.get([self._key(job, polled, False) for job in missed])
        for job, value in zip(missed, rewrites, strict=True):
            if value:
                job.rewrite = read_answer(messages.Answer.FromString(value))
                job.rewrite.cached = False
            (metrics.CACHE_REWRITES if value else metrics.CACHE_MISSES).inc()
            self._enqueue(job, time.monotonic())

    def _enqueue(self, job: _Job, now: float) -> None:
        if self._backlog.has_time(len(self._computations), now, job.deadline):
            self._computations.add(job)
        else:
            metrics.SHED.inc(len(job.waiters))
            self._finish(job, OverloadedError("the gateway is overloaded"))

    async def _compute(self, jobs: list[_Job]) -> None:
        started = time.monotonic()
        if not (jobs := self._still_wanted(jobs, started)):
            return
        deadline = max(job.deadline for job in jobs)
        self._backlog.running += len(jobs)
        try:
            answers = await asyncio.get_running_loop().run_in_executor(
                self._threads, self._run, jobs, deadline
            )
            written = [
                write_answer(answer, job.query.details or not job.searches)
                for job, answer in zip(jobs, answers, strict=True)
            ]
        except Exception as error:
            self._fail(jobs, error, deadline)
            return
        finally:
            now = time.monotonic()
            self._backlog.finish(len(jobs), now - started)
            self._backlog.note_wait(jobs[0].arrived, now, jobs[0].deadline)
        for job, answer, message in zip(jobs, answers, written, strict=True):
            self._finish(job, message)
            if self._uses_cache(job.query) and not (answer.degraded or answer.error):
                self._remember(job, answer)
        asyncio.get_running_loop().call_soon(self._observe, jobs, answers, started)

    def _still_wanted(self, jobs: list[_Job], now: float) -> list[_Job]:
        self._backlog.note_wait(jobs[0].arrived, now, jobs[0].deadline)
        wanted: list[_Job] = []
        for job in jobs:
            in_time = job.deadline > self._backlog.earliest_finish(now, len(wanted))
            if in_time and not all(future.done() for _, future in job.waiters):
                wanted.append(job)
            else:
                metrics.EXPIRED.inc()
                self._finish(job, DeadlineError("the gateway's queue left too little time"))
        return wanted

    def _run(self, jobs: Sequence[_Job], deadline: float) -> list[Answer]:
        requests = [request for job in jobs for request in job.requests]
        with following_batch(requests) if requests else nullcontext():
            fresh = iter(
                self.pipeline.rewrite_batch([j.query for j in jobs if not j.rewrite], deadline)
            )
            answers = [job.rewrite or next(fresh) for job in jobs]
            searched = [at for at, job in enumerate(jobs) if job.searches]
            self.pipeline.retrieve(
                [jobs[at].query for at in searched], [answers[at] for at in searched], deadline
            )
        return answers

    def _observe(self, jobs: Sequence[_Job], answers: Sequence[Answer], started: float) -> None:
        now = time.monotonic()
        metrics.QUEUE_SECONDS.observe(started - jobs[0].arrived)
        for job, answer in zip(jobs, answers, strict=True):
            metrics.ANSWER_SECONDS.observe(now - job.arrived)
            if answer.degraded:
                metrics.DEGRADED.inc(len(job.waiters))
            if answer.error:
                metrics.REFUSED.inc(len(job.waiters))

    def _fail(self, jobs: Sequence[_Job], error: Exception, deadline: float) -> None:
        if not isinstance(error, ShopglotError):
            log.error("a batch failed", exc_info=error)
            error = ShopglotError("internal error")
        late = isinstance(error, DeadlineError)
        for job in jobs:
            if late and job.deadline > deadline:
                self._computations.add(job)  # a more patient caller joined it meanwhile
            else:
                (metrics.EXPIRED if late else metrics.UNANSWERED).inc(len(job.waiters))
                self._finish(job, error)

    def _finish(self, job: _Job, outcome: messages.Answer | ShopglotError) -> None:
        if not job.query.bypass_cache:
            del self._in_flight[job.normalised, job.searches]
        for text, future in job.waiters:
            if future.done():
                continue
            if isinstance(outcome, ShopglotError):
                # A copy, or one traceback would grow by every waiter's frames.
                future.set_exception(type(outcome)(str(outcome)))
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
            self._writes.add((self._key(job, fingerprints, True), result.SerializeToString()))
        if not job.rewrite:
            rewrite = write_answer(
                replace(kept, product_ids=(), titles=(), scores=()), with_groups=True
            )
            self._writes.add((self._key(job, fingerprints, False), rewrite.SerializeToString()))

    async def _write(self, entries: list[tuple[bytes, bytes]]) -> None:
        assert self.cache
        await self.cache.put(entries)

    def _key(self, job: _Job, fingerprints: Mapping[str, str], searches: bool) -> bytes:
        query = job.normalised
        parts = [self._settings, fingerprints["corrector"], fingerprints["translator"], *query[:3]]
        if searches:
            parts += [fingerprints["search"], str(query.details)]
            if query.selection:
                parts.append(repr(query.selection.checked()))
        return b"shopglot:" + hashlib.blake2b(ascii(parts).encode(), digest_size=16).digest()
