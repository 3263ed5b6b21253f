"""One load generator for every server that is timed, and what its processes spend meanwhile."""

import gc
import os
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from pathlib import Path

import aiohttp
import psutil
import uvloop

from ...core.errors import ShopglotError
from ...loadtest.loops import Send, closed_loop
from ...loadtest.mixes import Request
from ...loadtest.recording import Outcome, Run
from ...loadtest.target import Target, open_channel
from ...pipeline.stack import Stack, StackSettings
from .report import MIB
from .rounds import Figures

CALLERS = 64
LEAST_QUERIES = 2 * CALLERS  # so that no two callers ask the same at once
GENERATOR = "generator"

_TIMEOUT = 60.0
_LONGEST_PASS = 600.0


@dataclass(frozen=True)
class Served:
    address: str  # HOST:PORT for gRPC, or a URL for HTTP
    pids: Mapping[str, int]  # by role
    lang: str

    def drive(self, texts: Iterable[str], callers: int, seconds: float = _LONGEST_PASS) -> Figures:
        """A closed loop until the texts or the time run out. Under a role is its CPU ms a query."""
        before = self._cpu_seconds()
        gc.freeze()  # or a full collection would pause the generator, and read as latency
        try:
            run = uvloop.run(self._run(texts, callers, seconds))
        finally:
            gc.unfreeze()
        spent = {role: now - before[role] for role, now in self._cpu_seconds().items()}
        spent[GENERATOR] = run.generator_cores * run.seconds
        total = run.total
        if total.ok < total.sent or total.p50_ms is None or total.p99_ms is None:
            failures = {**total.errors_by_status, "degraded": total.degraded}
            raise ShopglotError(f"only {total.ok} of {total.sent} were answered: {failures}")
        return {
            "seconds": run.seconds,
            "throughput": total.throughput,
            "p50_ms": total.p50_ms,
            "p99_ms": total.p99_ms,
            "hit_rate": total.cache_hit_rate,
            **{role: 1000 * cpu / total.ok for role, cpu in spent.items()},
        }

    def memory_mib(self, measure: str) -> dict[str, float]:
        """`rss`, or `pss`, which splits shared pages. Empty where the system does not tell."""
        found = {role: psutil.Process(pid).memory_full_info() for role, pid in self.pids.items()}
        return {role: getattr(m, measure) / MIB for role, m in found.items() if hasattr(m, measure)}

    def _cpu_seconds(self) -> dict[str, float]:
        return {role: sum(psutil.Process(pid).cpu_times()[:2]) for role, pid in self.pids.items()}

    async def _run(self, texts: Iterable[str], callers: int, seconds: float) -> Run:
        opened = _http_sender if "://" in self.address else _grpc_sender
        async with opened(self.address, self.lang) as send:
            return await closed_loop(send, map(Request, texts), callers, seconds)


@contextmanager
def our_stack(index: Path, lang: str, cache: bool) -> Iterator[tuple[Served, Served]]:
    """Its gRPC face and its HTTP face, on the CPU, with every shipped model loaded."""
    settings = StackSettings(index, cache=cache, lang=lang, device="cpu")
    with Path(os.devnull).open("w") as logs, Stack(settings, logs) as stack:
        pids = {role: process.pid for role, process in stack.processes.items()}
        yield Served(stack.address, pids, lang), Served(stack.http_url, pids, lang)


@asynccontextmanager
async def _grpc_sender(address: str, lang: str) -> AsyncIterator[Send]:
    async with open_channel(address) as channel:
        await channel.channel_ready()
        ask = Target(channel, _TIMEOUT).sender(lang, bypass_cache=False)

        async def send(request: Request) -> Outcome:
            # Without the stages' timings, or recording them would cost one side only.
            error, cached, degraded, _ = await ask(request)
            return Outcome(error, cached, degraded)

        yield send


@asynccontextmanager
async def _http_sender(url: str, lang: str) -> AsyncIterator[Send]:
    async with aiohttp.ClientSession(url, timeout=aiohttp.ClientTimeout(_TIMEOUT)) as session:

        async def send(request: Request) -> Outcome:
            async with session.get("/v1/search", params={"q": request.text, "lang": lang}) as reply:
                if not reply.ok:
                    return Outcome(f"HTTP {reply.status}")
                answer = await reply.json()
            return Outcome("", answer["cached"], answer["degraded"])

        yield send
