"""A rewrite is of no use late: the store's own engine can still search the query as typed."""

import asyncio
import time
from collections.abc import Awaitable

from shopglot.v1 import gateway_pb2 as messages

from ...core.errors import DeadlineError, OverloadedError
from ..answers import Query, unchanged
from ..wire import write_answer
from . import metrics
from .dispatcher import DEFAULT_DEADLINE

# Of the caller's time, this much is kept for the answer's way back.
_RETURN_SHARE = 0.25
_LONGEST_RETURN = 0.25


async def rewrite_in_time(
    rewrite: Awaitable[messages.Answer], query: Query, deadline: float | None
) -> messages.Answer:
    left = deadline - time.monotonic() if deadline else DEFAULT_DEADLINE
    try:
        async with asyncio.timeout(left - min(_RETURN_SHARE * left, _LONGEST_RETURN)):
            return await rewrite
    except (TimeoutError, DeadlineError, OverloadedError):
        metrics.DEGRADED.inc()
        return write_answer(unchanged(query), with_groups=False)
