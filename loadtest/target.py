"""The gateway under load."""

import secrets
import time

import grpc

from shopglot.v1 import gateway_pb2 as messages
from shopglot.v1.gateway_pb2_grpc import GatewayServiceStub

from ..core.stages import Usage
from ..pipeline.answers import Query, SearchService, accepted
from ..services import client
from ..services.security import key_metadata
from ..services.wire import read_usage
from .loops import Send
from .mixes import Request
from .recording import Outcome

_DESCRIBE_TIMEOUT = 3.0
_PROBES = 10


def open_channel(address: str) -> grpc.aio.Channel:
    channel: grpc.aio.Channel = client.open_channel(address, grpc.aio)
    return channel


class Target:
    def __init__(self, channel: grpc.aio.Channel, timeout: float) -> None:
        self._stub, self._timeout = GatewayServiceStub(channel), timeout
        self._key = key_metadata() or None

    def sender(self, lang: str, bypass_cache: bool) -> Send:
        async def send(request: Request) -> Outcome:
            query = messages.Query(
                text=request.text, language=lang, variant=request.variant, bypass_cache=bypass_cache
            )
            try:
                call = self._stub.Search(
                    messages.SearchRequest(query=query), timeout=self._timeout, metadata=self._key
                )
                answer = (await call).answer
            except grpc.aio.AioRpcError as error:
                return Outcome(error.code().name)
            return Outcome("", answer.cached, answer.degraded, answer.timings_ms)

        return send

    async def usage(self) -> list[Usage]:
        """Nothing, while the gateway is too busy to say."""
        try:
            found = await self._stub.Describe(
                messages.DescribeRequest(), timeout=_DESCRIBE_TIMEOUT, metadata=self._key
            )
        except grpc.aio.AioRpcError:
            return []
        return [read_usage(report) for report in found.usage]


def unseen_tag(lang: str) -> str:
    """The same language under a BCP-47 private-use tag that no one has used.

    The gateway routes by the tag's first part and caches by all of it, so this empties the
    cache for one run while it deletes nothing and changes no query.
    """
    return f"{lang}-x-{secrets.token_hex(4)}"


def unseen_tags_miss(service: SearchService, lang: str, variant: str) -> bool:
    """Whether a query that is in the cache under one tag is a miss under another."""

    def is_cached(tag: str) -> bool:
        return accepted(service.search_batch([Query("cache probe", tag, variant)])[0]).cached

    tag = unseen_tag(lang)
    for attempt in range(_PROBES):
        time.sleep(0.005 * attempt)  # the gateway writes to its cache after it answers
        if is_cached(tag):
            break
    return not is_cached(unseen_tag(lang))
