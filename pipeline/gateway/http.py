"""The gateway's HTTP face."""

import asyncio
import json
import time
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from shopglot.v1 import gateway_pb2 as messages

from ...core.errors import (
    DeadlineError,
    InputError,
    OverloadedError,
    ShopglotError,
    UnavailableError,
)
from ...services.logs import REQUEST_ID
from ..answers import Query
from ..wire import read_answer
from .gateway import Gateway
from .parameters import read_deadline, read_fields, read_query
from .playground import add_playground
from .requests import FOLLOWING, following
from .rewriting import rewrite_in_time

Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]

_STATUSES: dict[type[ShopglotError], int] = {
    InputError: 400,
    OverloadedError: 429,
    UnavailableError: 503,
    DeadlineError: 504,
}
_OF_PRODUCTS = ("product_ids", "titles")


def make_app(gateway: Gateway, is_serving: Callable[[], bool]) -> web.Application:
    async def answer(
        request: web.Request,
        query: Query,
        deadline: float | None,
        searches: bool,
        reply_headers: dict[str, str],
    ) -> messages.Answer:
        if not FOLLOWING:
            return await gateway.dispatcher.answer(query, deadline, searches)
        given = {name.lower(): value for name, value in request.headers.items()}
        with following(request.path, given) as followed:
            reply_headers[REQUEST_ID] = followed.id
            [message] = await gateway.dispatcher.answer_all([query], deadline, searches, followed)
        return message

    async def search(request: web.Request) -> web.Response:
        query, deadline = read_query(request.query), read_deadline(request.query)
        headers: dict[str, str] = {}
        answering = answer(request, query, deadline, True, headers)
        found = read_answer(await (_by(deadline, answering) if deadline else answering))
        return _respond(found.to_json(query.details, query.selection), headers)

    async def rewrite(request: web.Request) -> web.Response:
        query, deadline = read_query(request.query), read_deadline(request.query)
        fields = read_fields(request.query)
        headers: dict[str, str] = {}
        answering = answer(request, query, deadline, False, headers)
        message = await rewrite_in_time(answering, query, deadline)
        found = read_answer(message).for_fields(fields).to_json(details=True)
        return _respond({k: v for k, v in found.items() if k not in _OF_PRODUCTS}, headers)

    async def describe(request: web.Request) -> web.Response:
        found = await gateway.describe()
        return _json(found._asdict() | {"usage": [usage._asdict() for usage in found.usage]})

    async def health(request: web.Request) -> web.Response:
        serving = is_serving()
        return _json({"status": "SERVING" if serving else "NOT_SERVING"}, 200 if serving else 503)

    async def metrics(request: web.Request) -> web.Response:
        return web.Response(body=generate_latest(), headers={"Content-Type": CONTENT_TYPE_LATEST})

    app = web.Application(middlewares=[_errors_as_json])
    app.router.add_get("/v1/search", search)
    app.router.add_get("/v1/rewrite", rewrite)
    app.router.add_get("/v1/describe", describe)
    app.router.add_get("/healthz", health)
    app.router.add_get("/metrics", metrics)
    add_playground(app)
    return app


async def _by(deadline: float, answering: Awaitable[messages.Answer]) -> messages.Answer:
    try:
        async with asyncio.timeout(deadline - time.monotonic()):
            return await answering
    except TimeoutError:
        raise DeadlineError("the deadline passed") from None


def _respond(fields: dict[str, Any], headers: dict[str, str]) -> web.Response:
    response = _json(fields, 400 if "error" in fields else 200)
    response.headers.update(headers)
    return response


@web.middleware
async def _errors_as_json(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except ShopglotError as error:
        return _json({"error": str(error)}, _STATUSES.get(type(error), 500))


def _json(fields: dict[str, Any], status: int = 200) -> web.Response:
    return web.json_response(
        fields,
        status=status,
        dumps=partial(json.dumps, ensure_ascii=False),
        headers={"X-Content-Type-Options": "nosniff"},
    )
