"""The gateway's gRPC face."""

import asyncio
import json
from collections.abc import Sequence

from shopglot.v1 import gateway_pb2 as messages
from shopglot.v1 import swap_pb2

from ...core.errors import InputError
from ...core.stages import MAX_BATCH
from ...services.logs import REQUEST_ID
from ...services.server import Context, deadline_of, handler, headers_of
from ...services.wire import read_groups, write_usage
from ..engine_query import check_fields, engine_query
from ..wire import read_query
from .gateway import Gateway
from .requests import FOLLOWING, following
from .rewriting import rewrite_in_time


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
        fields = list(request.fields)
        check_fields(fields)
        rewrite = self._answer(request.query, context, False)
        answer = await rewrite_in_time(rewrite, read_query(request.query), deadline_of(context))
        if not fields:
            return messages.RewriteResponse(answer=answer)
        ready = engine_query(answer.query, answer.translation, read_groups(answer.groups), fields)
        return messages.RewriteResponse(answer=answer, engine_query=json.dumps(ready))

    @handler
    async def BatchSearch(
        self, request: messages.BatchSearchRequest, context: Context
    ) -> messages.BatchSearchResponse:
        if len(request.queries) > MAX_BATCH:
            raise InputError(
                f"the batch has {len(request.queries)} queries; the limit is {MAX_BATCH}"
            )
        answers = await self._answer_all("BatchSearch", request.queries, context, True)
        return messages.BatchSearchResponse(answers=answers)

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
            models=found.models,
        )

    async def _answer(
        self, query: messages.Query, context: Context, searches: bool
    ) -> messages.Answer:
        if FOLLOWING:
            method = "Search" if searches else "Rewrite"
            [answer] = await self._answer_all(method, [query], context, searches)
        else:
            answer = await self._gateway.dispatcher.answer(
                read_query(query), deadline_of(context), searches
            )
        if answer.error:
            raise InputError(answer.error)
        return answer

    async def _answer_all(
        self, method: str, asked: Sequence[messages.Query], context: Context, searches: bool
    ) -> list[messages.Answer]:
        dispatcher, deadline = self._gateway.dispatcher, deadline_of(context)
        queries = [read_query(query) for query in asked]
        if not FOLLOWING:
            return await dispatcher.answer_all(queries, deadline, searches)
        with following(method, headers_of(context)) as request:
            context.set_trailing_metadata(((REQUEST_ID, request.id),))
            return await dispatcher.answer_all(queries, deadline, searches, request)


class SwapServicer:
    """Shielded, so that a caller who leaves cannot stop a swap half way."""

    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway

    @handler
    async def Swap(self, request: swap_pb2.SwapRequest, context: Context) -> swap_pb2.SwapResponse:
        await asyncio.shield(self._gateway.swap(request.name, request.replacement))
        return swap_pb2.SwapResponse(fingerprints=(await self._gateway.describe()).fingerprints)

    @handler
    async def Reload(
        self, request: swap_pb2.ReloadRequest, context: Context
    ) -> swap_pb2.ReloadResponse:
        await asyncio.shield(self._gateway.reload(stages=True))
        return swap_pb2.ReloadResponse(fingerprints=(await self._gateway.describe()).fingerprints)
