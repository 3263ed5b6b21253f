"""The gateway's state: its clients of the stages, and what they last said they have loaded."""

import asyncio
import logging
from collections.abc import Callable
from typing import TypeVar

from ...core.errors import UnavailableError
from ...core.glossary import Glossary
from ...core.stages import Usage
from ...services.client import StageClient
from ...services.corrector.client import CorrectorClient
from ...services.search.client import SearchClient
from ...services.server import usage_of
from ...services.translator.client import TranslatorClient
from ..answers import Query
from ..client import Description
from ..pipeline import Pipeline
from ..variants import Variants
from .cache import Cache
from .dispatcher import Dispatcher

log = logging.getLogger(__name__)
T = TypeVar("T")

POLL_SECONDS = 1.0  # how long the cache may answer for a snapshot that a stage has replaced


class Gateway:
    def __init__(
        self,
        addresses: tuple[str, str, str],
        variants: Variants,
        glossary: Glossary,
        lang: str,
        cache: Cache | None,
    ) -> None:
        """`addresses` are the corrector's, the translator's and search's."""
        corrector, translator, search = addresses
        self._clients = (
            CorrectorClient(corrector),
            TranslatorClient(translator),
            SearchClient(search),
        )
        self._settings = variants, glossary, lang
        self._cache = cache
        self._dispatcher: Dispatcher | None = None
        self._polling: asyncio.Task[None] | None = None

    @property
    def dispatcher(self) -> Dispatcher:
        if self._dispatcher is None:
            raise UnavailableError("the gateway is still starting")
        return self._dispatcher

    async def start(self) -> None:
        """Wait for all three stages, and send a real query through them."""
        waiting_for = ""
        while True:
            try:
                pipeline = await asyncio.to_thread(Pipeline, *self._clients, *self._settings)
                pipeline.routes.find("", "")
                dispatcher = Dispatcher(pipeline, self._cache)
                if not (
                    await dispatcher.answer(Query("warm up", bypass_cache=True), None)
                ).degraded:
                    break
            except UnavailableError as error:
                if waiting_for != str(error):
                    waiting_for = str(error)
                    log.info("waiting: %s", error)
            await asyncio.sleep(0.1)
        if self._cache:
            await self._cache.get([b"shopglot:warm-up"])  # connects, or logs why not
        self._dispatcher = dispatcher
        self._polling = asyncio.create_task(self._poll(pipeline))

    async def close(self) -> None:
        if self._polling:
            self._polling.cancel()
        if self._cache:
            await self._cache.close()

    async def describe(self) -> Description:
        pipeline = self.dispatcher.pipeline
        reports: dict[str, Usage] = await self._ask_each(StageClient.usage)
        return Description(
            pipeline.routes.languages,
            list(pipeline.routes.variants),
            self._cache.name if self._cache else "none",
            [usage_of("gateway"), *reports.values()],
            {stage: snapshot.fingerprint for stage, snapshot in pipeline.snapshots.items()},
        )

    async def _poll(self, pipeline: Pipeline) -> None:
        down: set[str] = set()
        while True:
            await asyncio.sleep(POLL_SECONDS)
            snapshots = await self._ask_each(StageClient.snapshot)
            pipeline.adopt(snapshots)
            was_down, down = down, pipeline.stages.keys() - snapshots.keys()
            for stage in down - was_down:
                log.warning("the %s is down", stage)
            for stage in was_down - down:
                log.info("the %s is back", stage)

    async def _ask_each(self, ask: Callable[[StageClient], T]) -> dict[str, T]:
        """The answers of the stages that gave one."""
        calls = (asyncio.to_thread(ask, client) for client in self._clients)
        answers = await asyncio.gather(*calls, return_exceptions=True)
        return {
            client.name: answer
            for client, answer in zip(self._clients, answers, strict=True)
            if not isinstance(answer, BaseException)
        }
