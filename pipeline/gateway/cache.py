"""Where answers are kept. A cache never fails: trouble is a miss."""

import asyncio
import logging
import time
import zlib
from collections import OrderedDict
from collections.abc import Awaitable, Sequence
from contextlib import suppress
from typing import Any, Protocol

from ...core.errors import InputError
from . import metrics

log = logging.getLogger(__name__)

TIME_TO_LIVE = 24 * 3600
_MEMORY_ENTRIES = 100_000
_TIMEOUT = 0.25
_PROBE_TIMEOUT = 2.0  # time enough to connect
_PROBE_SECONDS = 0.5
_PROBE_KEY = b"shopglot:probe"
_QUIET_SECONDS = 60  # between two lines about damaged entries


class Cache(Protocol):
    name: str

    async def get(self, keys: Sequence[bytes]) -> list[bytes | None]: ...

    async def put(self, entries: Sequence[tuple[bytes, bytes]]) -> None: ...

    async def close(self) -> None: ...


class MemoryCache:
    name = "memory"

    def __init__(self, size: int = _MEMORY_ENTRIES) -> None:
        self._entries: OrderedDict[bytes, bytes] = OrderedDict()
        self._size = size

    async def get(self, keys: Sequence[bytes]) -> list[bytes | None]:
        for key in keys:
            if key in self._entries:
                self._entries.move_to_end(key)
        return [self._entries.get(key) for key in keys]

    async def put(self, entries: Sequence[tuple[bytes, bytes]]) -> None:
        self._entries.update(entries)
        while len(self._entries) > self._size:
            self._entries.popitem(last=False)

    async def close(self) -> None:
        self._entries.clear()


class RedisCache:
    """After a failure, requests pass Redis by until a probe of its own succeeds."""

    name = "redis"

    def __init__(self, url: str) -> None:
        from redis.asyncio import Redis
        from redis.asyncio.retry import Retry
        from redis.backoff import NoBackoff

        try:
            # With the default retries, one call to a dead server takes seconds.
            self._redis = Redis.from_url(url, retry=Retry(NoBackoff(), 0), max_connections=8)
        except ValueError:
            raise InputError(
                "--redis needs a URL that begins redis://, rediss:// or unix://"
            ) from None
        self._readable = True  # a full server still is
        self._recovery: asyncio.Task[None] | None = None
        self._quiet_until = 0.0

    async def get(self, keys: Sequence[bytes]) -> list[bytes | None]:
        values = await self._call(self._redis.mget(keys), reads=True) if self._readable else None
        if values is None:
            metrics.CACHE_ERRORS.inc()
            return [None] * len(keys)
        return [
            None if value is None else self._verified(key, value)
            for key, value in zip(keys, values, strict=True)
        ]

    async def put(self, entries: Sequence[tuple[bytes, bytes]]) -> None:
        if not self._recovery:
            batch = self._redis.pipeline(transaction=False)
            for key, value in entries:
                batch.set(key, _checksum(key, value) + value, ex=TIME_TO_LIVE)
            if await self._call(batch.execute(), reads=False):
                return
        metrics.CACHE_ERRORS.inc()

    async def close(self) -> None:
        if self._recovery:
            self._recovery.cancel()
        await self._redis.aclose()

    async def _call(self, command: Awaitable[Any], reads: bool) -> Any:
        try:
            async with asyncio.timeout(_TIMEOUT):
                return await command
        except Exception as error:
            self._readable &= not reads
            if not self._recovery:
                # Only its type: the text may quote the URL, or a command with a query in it.
                log.warning("Redis failed, so answers are computed: %s", type(error).__name__)
                self._recovery = asyncio.create_task(self._recover())
            return None

    async def _recover(self) -> None:
        while self._recovery:
            await asyncio.sleep(_PROBE_SECONDS)
            with suppress(Exception):
                async with asyncio.timeout(_PROBE_TIMEOUT):
                    await self._redis.mget([_PROBE_KEY])
                    self._readable = True
                    await self._redis.set(_PROBE_KEY, b"", ex=60)
                self._readable, self._recovery = True, None
        log.info("Redis works again")

    def _verified(self, key: bytes, stored: bytes) -> bytes | None:
        if stored[:4] == _checksum(key, stored[4:]):
            return stored[4:]
        metrics.CACHE_ERRORS.inc()
        if time.monotonic() > self._quiet_until:
            self._quiet_until = time.monotonic() + _QUIET_SECONDS
            log.warning("Redis holds damaged entries, which are computed again")
        return None


def _checksum(key: bytes, value: bytes) -> bytes:
    return zlib.crc32(value, zlib.crc32(key)).to_bytes(4)
