"""A whole load test against a running gateway."""

import asyncio
import gc
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from itertools import cycle

import uvloop

from ..core.folders import fingerprint
from ..core.reporting.hardware import describe_hardware
from ..pipeline.answers import Query, accepted
from ..pipeline.client import GatewayClient
from .loops import closed_loop, open_loop, window_seconds
from .mixes import for_each_variant, zipf
from .plan import MAX_SECONDS, Plan
from .rate_search import holds, next_rate
from .recording import Run, Window
from .results import Results, Trial
from .schedule import due_times
from .summary import describe_window
from .target import Target, open_channel, unseen_tag, unseen_tags_miss
from .usage import UsageLog

Progress = Callable[[str], None]

_WARMING_CALLERS = 16
_WARM_HIT_RATE = 0.95


def run_load_test(plan: Plan, texts: Sequence[str], progress: Progress) -> Results:
    started = datetime.now(UTC).isoformat(timespec="seconds")
    with GatewayClient(plan.gateway) as client:
        gateway = client.describe()
        # Fails on an unknown language or variant, and keeps first-use costs out of the figures.
        firsts = [Query("warm up", plan.lang, name, bypass_cache=True) for name in plan.variants]
        for answer in client.search_batch(firsts):
            accepted(answer)
        doubt = ""
        if gateway.cache == "none":
            if plan.cache == "warm":
                doubt = "The gateway has no cache to warm, so every query was computed."
            plan = replace(plan, cache="bypass")
        plan = replace(plan, lang=plan.lang or gateway.languages[0])
        if plan.cache == "cold" and not unseen_tags_miss(client, plan.lang, plan.variants[0]):
            doubt = "The cache was not cold: this gateway answers from what earlier runs left."
    gc.freeze()  # or a full collection would pause the generator, and read as latency
    try:
        trials = uvloop.run(_run_trials(plan, texts, progress))
    finally:
        gc.unfreeze()
    results = Results(
        plan,
        trials,
        len(texts),
        len(set(texts)),
        fingerprint(*texts),
        gateway.cache,
        gateway.fingerprints,
        describe_hardware(),
        started,
    )
    if plan.cache == "warm" and results.shown.run.total.cache_hit_rate < _WARM_HIT_RATE:
        doubt = "The cache did not stay warm: it is down, or too small for these queries."
    return replace(results, cache_doubt=doubt)


async def _run_trials(plan: Plan, texts: Sequence[str], progress: Progress) -> list[Trial]:
    async with open_channel(plan.gateway) as channel:
        tester = _Tester(plan, texts, Target(channel, plan.timeout), progress)
        if plan.cache == "warm":
            await tester.warm_cache()
        if plan.hold_p99:
            return await tester.search_rate(plan.hold_p99)
        return [await tester.trial(None if plan.concurrency else plan.first_rate)]


class _Tester:
    def __init__(self, plan: Plan, texts: Sequence[str], target: Target, progress: Progress):
        self._plan, self._texts, self._target, self._progress = plan, texts, target, progress

    async def warm_cache(self) -> None:
        distinct, variants = dict.fromkeys(self._texts), self._plan.variants
        self._progress(f"Warming the cache with {len(distinct) * len(variants):,} requests")
        send = self._target.sender(self._plan.lang, bypass_cache=False)
        await closed_loop(send, for_each_variant(distinct, variants), _WARMING_CALLERS, MAX_SECONDS)

    async def search_rate(self, p99_ms: float) -> list[Trial]:
        trials: list[Trial] = []
        verdicts: dict[float, bool] = {}
        rate: float | None = self._plan.first_rate
        while rate:
            self._progress(f"Trying {rate:g} requests/s")
            trial = await self.trial(rate)
            verdicts[rate] = holds(trial.run.total, p99_ms)
            trials.append(replace(trial, held=verdicts[rate]))
            rate = next_rate(verdicts)
        return trials

    async def trial(self, rate: float | None) -> Trial:
        first = await self._target.usage()  # also connects, before anything is timed
        log = UsageLog()
        log.add(first, 0.0)
        sampling = asyncio.create_task(self._sample(log))
        try:
            run = await self._apply_load(rate)
        finally:
            sampling.cancel()
        log.add(await self._target.usage(), log.now())
        answers = run.total.ok + run.total.degraded
        return Trial(rate, run, log.services(run.seconds, answers, self._plan.peak))

    async def _apply_load(self, rate: float | None) -> Run:
        plan = self._plan
        lang = unseen_tag(plan.lang) if plan.cache == "cold" else plan.lang
        send = self._target.sender(lang, plan.cache == "bypass")
        replays = plan.mix == "replay"
        texts = cycle(self._texts) if replays else zipf(self._texts, plan.zipf_exponent, plan.seed)
        requests = for_each_variant(texts, plan.variants)
        if rate is None:
            callers = plan.concurrency or 1
            return await closed_loop(send, requests, callers, plan.duration, self._show)
        seed = plan.seed if plan.arrivals == "poisson" else None
        schedule = due_times(rate, plan.duration, plan.ramp_to, seed)
        return await open_loop(send, requests, schedule, plan.duration, self._show)

    async def _sample(self, log: UsageLog) -> None:
        while True:
            await asyncio.sleep(window_seconds(self._plan.duration))
            log.add(await self._target.usage(), log.now())

    def _show(self, window: Window) -> None:
        self._progress(describe_window(window))
