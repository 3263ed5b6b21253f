"""The gateway's state: its clients of the stages, and what they last said they have loaded."""

import asyncio
import logging
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, NamedTuple

from ...core.errors import InputError, ShopglotError, UnavailableError
from ...core.glossary import Glossary
from ...services.memory import tidy_memory
from ...services.server import usage_of
from ...services.sources import INDEX
from ...services.stage_client import StageClient
from ...services.wire import read_usage
from ..answers import Query
from ..client import Description
from ..live.experiment import Experiment
from ..pipeline import Pipeline
from ..routes import Routes
from ..variants import DEFAULT, Variants
from . import metrics
from .cache import Cache
from .dispatcher import DEFAULT_DEADLINE, LANES, Dispatcher
from .live import LiveDispatcher
from .live_log import LiveLog
from .swapping import ServedStage, swapping

log = logging.getLogger(__name__)

POLL_SECONDS = 1.0  # how long the cache may answer for a snapshot that a stage has replaced
_RETRY_SECONDS = 0.1


class GatewaySettings(NamedTuple):
    """What a reload reads again."""

    variants: Variants
    glossary: Glossary
    experiment: Experiment | None = None


class Gateway:
    def __init__(
        self,
        stages: tuple[Any, Any, Any],
        read_settings: Callable[[], GatewaySettings],
        lang: str,
        cache: Cache | None,
    ) -> None:
        """`stages` are the corrector, the translator and search: clients, or local stages."""
        self._read_settings, self._settings = read_settings, read_settings()
        self._lang, self._cache, self._stages = lang, cache, stages
        self.clients = {stage.name: stage for stage in stages if isinstance(stage, StageClient)}
        self._threads = ThreadPoolExecutor(LANES)
        self._dispatcher: Dispatcher | None = None
        self._polls: list[asyncio.Task[None]] = []
        self._changing = asyncio.Lock()
        self._changes = 0

    @property
    def dispatcher(self) -> Dispatcher:
        if self._dispatcher is None:
            raise UnavailableError("the gateway is still starting")
        return self._dispatcher

    @property
    def queries(self) -> int:
        return self._dispatcher.queries if self._dispatcher else 0

    @property
    def waiting(self) -> int:
        return self._dispatcher.waiting if self._dispatcher else 0

    async def start(self) -> None:
        """Wait for all three stages, and send a real query through them."""
        waiting_for = ""
        while True:
            try:
                dispatcher = await self._new_dispatcher(self._settings)
                query = Query("warm up", variant=DEFAULT, bypass_cache=True)
                if not (await dispatcher.answer(query, None)).degraded:
                    break
            except UnavailableError as error:
                if waiting_for != str(error):
                    waiting_for = str(error)
                    log.info("waiting: %s", error)
            await asyncio.sleep(_RETRY_SECONDS)
        if self._cache:
            await self._cache.get([b"shopglot:warm-up"])  # connects, or logs why not
        self._dispatcher = dispatcher
        self._polls = [asyncio.create_task(self._poll(client)) for client in self._stages]

    async def close(self) -> None:
        for poll in self._polls:
            poll.cancel()
        if self._dispatcher:
            await self._dispatcher.close()
        if self._cache:
            await self._cache.close()

    async def describe(self) -> Description:
        pipeline = self.dispatcher.pipeline
        clients = self.clients.values()
        await asyncio.gather(*(self._refresh(c) for c in clients if c.statuses))
        usage = [read_usage(s.usage) for c in clients for s in c.statuses.values()]
        snapshots = pipeline.snapshots
        return Description(
            pipeline.routes.languages,
            list(pipeline.routes.variants),
            self._cache.name if self._cache else "none",
            [usage_of("gateway"), *usage],
            {stage: snapshot.fingerprint for stage, snapshot in snapshots.items()},
            {model: stage for stage, snapshot in snapshots.items() for model in snapshot.models},
        )

    async def swap(self, name: str, replacement: str) -> None:
        snapshots = self.dispatcher.pipeline.snapshots
        holders = [c for c in self._stages if name in (INDEX, *snapshots[c.name].models)]
        if not holders:
            raise InputError(f"{name[:80]!r} is neither a loaded model nor {INDEX!r}")
        await self._change(holders, name, replacement)

    async def reload(self, stages: bool = False) -> None:
        """Read this process's files again, and have the other stages reload too if asked."""
        await self._change(
            [s for s in self._stages if stages or s.name not in self.clients], "", ""
        )

    async def _change(self, stages: Sequence[ServedStage], name: str, replacement: str) -> None:
        async with self._changing:
            old = self.dispatcher
            try:
                settings = self._settings if name else await asyncio.to_thread(self._read_settings)
                async with swapping(stages, name, replacement) as prepared:
                    snapshots = old.pipeline.snapshots | prepared
                    _check(settings, Routes(settings.variants.by_name, snapshots, self._lang))
                self._changes += 1
                new = await self._new_dispatcher(settings)
            except ShopglotError:
                metrics.SWAPS.labels("refused").inc()
                raise
            new.queries = old.queries
            # The old dispatcher finishes what it has taken in, under its own cache keys.
            self._dispatcher, self._settings = new, settings
            self._changes += 1
        metrics.SWAPS.labels("done").inc()
        log.info("%s", f"swapped {name} for {replacement}" if name else "reloaded")
        asyncio.get_running_loop().call_later(DEFAULT_DEADLINE, tidy_memory)

    async def _new_dispatcher(self, settings: GatewaySettings) -> Dispatcher:
        variants, glossary, experiment = settings
        pipeline = await asyncio.to_thread(Pipeline, *self._stages, variants, glossary, self._lang)
        _check(settings, pipeline.routes)
        if experiment:
            return LiveDispatcher(pipeline, self._cache, self._threads, experiment)
        return Dispatcher(pipeline, self._cache, self._threads)

    async def _poll(self, stage: ServedStage) -> None:
        while True:
            is_down = isinstance(stage, StageClient) and not stage.statuses
            await asyncio.sleep(_RETRY_SECONDS if is_down else POLL_SECONDS)
            await self._refresh(stage)

    async def _refresh(self, stage: ServedStage) -> None:
        changes = self._changes
        with suppress(ShopglotError):  # each replica logs its own coming and going
            snapshot = await asyncio.to_thread(stage.snapshot)
            if changes == self._changes:  # or it may be from before a swap
                self.dispatcher.pipeline.adopt({stage.name: snapshot})


def _check(settings: GatewaySettings, routes: Routes) -> None:
    routes.find("", "")
    if experiment := settings.experiment:
        experiment.check(routes)
        if experiment.log:
            LiveLog(experiment.log)  # refuses a path that cannot be written
