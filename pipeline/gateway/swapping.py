"""One swap across many replicas: all load the replacement before any of them serves it."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any, TypeAlias, TypeVar

from ...core.errors import ShopglotError
from ...core.stages import Snapshot
from ...services.replicas import Replica
from ...services.stage_client import StageClient, shared
from .local_stage import LocalStage

T = TypeVar("T")
ServedStage: TypeAlias = StageClient | LocalStage[Any, Any]
_Replica: TypeAlias = Replica | LocalStage[Any, Any]


@asynccontextmanager
async def swapping(
    stages: Sequence[ServedStage], name: str, replacement: str
) -> AsyncIterator[dict[str, Snapshot]]:
    """Gives what each stage would serve, and switches to it unless the body raises."""
    for stage in stages:
        await asyncio.to_thread(stage.snapshot)  # finds the newest replicas; raises if none is up
    replicas: list[_Replica] = [
        replica for stage in stages for replica in stage.replicas if not replica.failure
    ]
    ticket = secrets.token_hex(8)
    try:
        snapshots = await _each(replicas, lambda r: r.prepare_swap(name, replacement, ticket))
        prepared = list(zip(replicas, snapshots, strict=True))
        yield {r.name: shared([s for o, s in prepared if o.name == r.name]) for r in replicas}
    except BaseException:
        with suppress(ShopglotError):
            await _each(replicas, lambda replica: replica.finish_swap(ticket, commit=False))
        raise
    await _each(replicas, lambda replica: replica.finish_swap(ticket, commit=True))


async def _each(replicas: Sequence[_Replica], call: Callable[[_Replica], T]) -> list[T]:
    """Waits for all, even if one fails."""
    calls = [asyncio.ensure_future(asyncio.to_thread(call, replica)) for replica in replicas]
    await asyncio.gather(*calls, return_exceptions=True)
    return [done.result() for done in calls]
