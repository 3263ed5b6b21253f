"""Where answers are kept. A cache never fails: trouble is a miss."""

import asyncio
import logging
import time
import zlib
from collections import OrderedDict
from collections.abc import Awaitable, Sequence
from typing import Any, Protocol

from ...core.errors import InputError
from . import metrics

log = logging.getLogger(__name__)

TIME_TO_LIVE = 24 * 3600
_MEMORY_ENTRIES = 100_000
_TIMEOUT = 0.1
_RETRY_AFTER = 1.0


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
        self._reads, self._writes = _Breaker("reading"), _Breaker("writing")

    async def get(self, keys: Sequence[bytes]) -> list[bytes | None]:
        values = await self._reads.call(self._redis.mget(keys)) if self._reads.closed() else None
        if values is None:
            return [None] * len(keys)
        return [value and _verified(key, value) for key, value in zip(keys, values, strict=True)]

    async def put(self, entries: Sequence[tuple[bytes, bytes]]) -> None:
        if self._writes.closed() and not self._reads.failing:
            batch = self._redis.pipeline(transaction=False)
            for key, value in entries:
                batch.set(key, _checksum(key, value) + value, ex=TIME_TO_LIVE)
            await self._writes.call(batch.execute())

    async def close(self) -> None:
        await self._redis.aclose()


class _Breaker:
    """After a failure, calls are skipped for a while, so that a dead server costs no time."""

    def __init__(self, doing: str) -> None:
        self.failing = False
        self._doing = doing
        self._retry_at = 0.0

    def closed(self) -> bool:
        if self.failing and time.monotonic() < self._retry_at:
            metrics.CACHE_ERRORS.inc()
            return False
        return True

    async def call(self, command: Awaitable[Any]) -> Any:
        from redis.exceptions import RedisError

        try:
            async with asyncio.timeout(_TIMEOUT):
                result = await command
        except (RedisError, OSError) as error:
            metrics.CACHE_ERRORS.inc()
            if not self.failing:
                log.warning(
                    "%s Redis failed, so answers are computed: %s",
                    self._doing,
                    type(error).__name__,
                )
            self.failing, self._retry_at = True, time.monotonic() + _RETRY_AFTER
            return None
        if self.failing:
            log.info("%s Redis works again", self._doing)
        self.failing = False
        return result


def _checksum(key: bytes, value: bytes) -> bytes:
    return zlib.crc32(value, zlib.crc32(key)).to_bytes(4)


def _verified(key: bytes, stored: bytes) -> bytes | None:
    if stored[:4] == _checksum(key, stored[4:]):
        return stored[4:]
    metrics.CACHE_ERRORS.inc()
    return None
