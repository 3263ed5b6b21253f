"""The two ways to apply load. They know nothing of the server but a function that asks it."""

import asyncio
import math
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import count

from .mixes import Request
from .recording import NOT_SENT, Outcome, Recorder, Run, Window

Send = Callable[[Request], Awaitable[Outcome]]
Watch = Callable[[Window], None]

MAX_IN_FLIGHT = 10_000
_MAX_LATE_SECONDS = 10.0
_MAX_WINDOWS = 300
_TIMER_ROUNDING = 0.0005  # uvloop's timers count whole milliseconds
_BURST = 32


async def closed_loop(
    send: Send,
    requests: Iterable[Request],
    concurrency: int,
    seconds: float,
    watch: Watch | None = None,
) -> Run:
    """Each caller sends again as soon as it has an answer, until time or `requests` runs out.

    `send` sets its own time limit. What it raises is counted under the exception's name.
    """
    remaining = iter(requests)

    async def caller() -> None:
        while (now := recorder.now()) < seconds and (request := next(remaining, None)):
            await _timed(send, request, now, recorder)

    with _recording(seconds, watch) as recorder:
        await asyncio.gather(*(caller() for _ in range(concurrency)))
    return recorder.finish()


async def open_loop(
    send: Send,
    requests: Iterable[Request],
    due_times: Iterable[float],
    seconds: float,
    watch: Watch | None = None,
) -> Run:
    """Each request leaves when it is due, answered or not, and is timed from then."""
    in_flight: set[asyncio.Task[None]] = set()
    with _recording(seconds, watch) as recorder:
        for number, (due, request) in enumerate(zip(due_times, requests, strict=False)):
            if (wait := due - recorder.now()) > _TIMER_ROUNDING:
                await asyncio.sleep(wait)
            elif number % _BURST == 0:
                await asyncio.sleep(0)  # answers must be read even while catching up
            now = recorder.now()
            if len(in_flight) >= MAX_IN_FLIGHT or now - due > _MAX_LATE_SECONDS:
                recorder.begin(min(due, now), now)
                recorder.end(request.variant, due, now, Outcome(NOT_SENT))
                continue
            task = asyncio.create_task(_timed(send, request, due, recorder))
            in_flight.add(task)
            task.add_done_callback(in_flight.discard)
        await asyncio.gather(*in_flight, asyncio.sleep(seconds - recorder.now()))
    return recorder.finish()


def window_seconds(seconds: float) -> float:
    """About a second, or more in a long run; a whole number of them fills the run."""
    return seconds / math.ceil(min(seconds, _MAX_WINDOWS))


async def _timed(send: Send, request: Request, due: float, recorder: Recorder) -> None:
    left = recorder.now()
    early = max(0.0, due - left)  # a timer may fire early, which must not shorten the latency
    recorder.begin(due, left + early)
    try:
        outcome = await send(request)
    except Exception as error:
        outcome = Outcome(type(error).__name__)
    recorder.end(request.variant, due, recorder.now() + early, outcome)


@contextmanager
def _recording(seconds: float, watch: Watch | None) -> Iterator[Recorder]:
    width = window_seconds(seconds)
    recorder = Recorder(width)

    async def show(watch: Watch) -> None:
        for number in count():
            await asyncio.sleep((number + 1) * width - recorder.now())
            watch(recorder.window(number))

    showing = asyncio.create_task(show(watch)) if watch else None
    try:
        yield recorder
    finally:
        if showing:
            showing.cancel()
