"""Which HTTP requests the gateway takes. Health, metrics and the playground's files are open."""

import logging

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from ...services.security import presents

log = logging.getLogger(__name__)


def guard(key: str, max_calls: int, refused: dict[str, int]) -> Middleware:
    calls = 0

    @web.middleware
    async def guarded(request: web.Request, handler: Handler) -> web.StreamResponse:
        nonlocal calls
        if not request.path.startswith("/v1/"):
            return await handler(request)
        if key and not presents(request.headers.get("Authorization", ""), key):
            refused["unauthenticated"] += 1
            return _refusal(401, "the API key is missing or wrong", {"WWW-Authenticate": "Bearer"})
        if calls >= max_calls:
            refused["overloaded"] += 1
            return _refusal(429, "the gateway is overloaded", {"Retry-After": "1"})
        calls += 1
        try:
            return await handler(request)
        except web.HTTPException:
            raise
        except Exception:
            log.exception("an HTTP request failed")
            return _refusal(500, "internal error", {})
        finally:
            calls -= 1

    return guarded


def _refusal(status: int, reason: str, headers: dict[str, str]) -> web.Response:
    return web.json_response({"error": reason}, status=status, headers=headers)
