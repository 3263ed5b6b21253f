"""The gateway's gRPC face."""

import asyncio

from shopglot.v1 import gateway_pb2 as messages

from ...core.errors import InputError
from ...core.stages import MAX_BATCH
from ...services.server import Context, deadline_of, handler
from ...services.wire import write_usage
from ..wire import read_query
from .gateway import Gateway


class GatewayServicer:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway

    @handler
    async def Search(
        self, request: messages.SearchRequest, context: Context
    ) -> messages.SearchResponse:
        return messages.SearchResponse(answer=await self._answer(request.query, context, True))

    @handler
    async def Rewrite(
        self, request: messages.RewriteRequest, context: Context
    ) -> messages.RewriteResponse:
        return messages.RewriteResponse(answer=await self._answer(request.query, context, False))

    @handler
    async def BatchSearch(
        self, request: messages.BatchSearchRequest, context: Context
    ) -> messages.BatchSearchResponse:
        if len(request.queries) > MAX_BATCH:
            raise InputError(
                f"the batch has {len(request.queries)} queries; the limit is {MAX_BATCH}"
            )
        dispatcher, deadline = self._gateway.dispatcher, deadline_of(context)
        answers = [dispatcher.answer(read_query(query), deadline) for query in request.queries]
        return messages.BatchSearchResponse(answers=await asyncio.gather(*answers))

    @handler
    async def Describe(
        self, request: messages.DescribeRequest, context: Context
    ) -> messages.DescribeResponse:
        found = await self._gateway.describe()
        return messages.DescribeResponse(
            languages=found.languages,
            variants=found.variants,
            cache=found.cache,
            usage=map(write_usage, found.usage),
            fingerprints=found.fingerprints,
        )

    async def _answer(
        self, query: messages.Query, context: Context, searches: bool
    ) -> messages.Answer:
        answer = await self._gateway.dispatcher.answer(
            read_query(query), deadline_of(context), searches
        )
        if answer.error:
            raise InputError(answer.error)
        return answer
