"""The gateway's HTTP face."""

import json
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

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
from .playground import add_playground
from .requests import FOLLOWING, following

Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]

_STATUSES: dict[type[ShopglotError], int] = {
    InputError: 400,
    OverloadedError: 429,
    UnavailableError: 503,
    DeadlineError: 504,
}
_FLAGS = {"": True, "1": True, "true": True, "0": False, "false": False}


def make_app(gateway: Gateway, is_serving: Callable[[], bool]) -> web.Application:
    async def answer(request: web.Request, searches: bool) -> web.Response:
        query, dispatcher, headers = _read_query(request), gateway.dispatcher, {}
        if FOLLOWING:
            given = {name.lower(): value for name, value in request.headers.items()}
            with following(request.path, given) as followed:
                [message] = await dispatcher.answer_all([query], None, searches, followed)
            headers[REQUEST_ID] = followed.id
        else:
            message = await dispatcher.answer(query, None, searches)
        found = read_answer(message)
        fields = found.to_json(details=query.details or not searches)
        if not searches:
            fields = {k: v for k, v in fields.items() if k not in {"product_ids", "titles"}}
        response = _json(fields, 400 if found.error else 200)
        response.headers.update(headers)
        return response

    async def search(request: web.Request) -> web.Response:
        return await answer(request, searches=True)

    async def rewrite(request: web.Request) -> web.Response:
        return await answer(request, searches=False)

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


def _read_query(request: web.Request) -> Query:
    given = request.query
    if "q" not in given:
        raise InputError("give the query as the parameter q")
    flags = {}
    for name in ("bypass_cache", "details", "explain"):
        value = given.get(name, "false").lower()
        if value not in _FLAGS:
            raise InputError(f"{name} must be true or false")
        flags[name] = _FLAGS[value]
    return Query(given["q"], given.get("lang", ""), given.get("variant", ""), **flags)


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
