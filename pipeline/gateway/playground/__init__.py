"""The page at the gateway's `/`: one query, answered by two variants side by side."""

from collections.abc import Awaitable, Callable
from importlib.resources import files

from aiohttp import web

_FILES = {
    "/": ("index.html", "text/html"),
    "/playground.css": ("playground.css", "text/css"),
    "/playground.js": ("playground.js", "text/javascript"),
}
_HEADERS = {
    # With Trusted Types, the browser itself refuses to turn any string into markup.
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self';"
        " img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
        " require-trusted-types-for 'script'; trusted-types 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}


def add_playground(app: web.Application) -> None:
    for route, (name, content_type) in _FILES.items():
        app.router.add_get(route, _serving(name, content_type))


def _serving(name: str, content_type: str) -> Callable[[web.Request], Awaitable[web.Response]]:
    body = files(__name__).joinpath(name).read_bytes()

    async def serve(request: web.Request) -> web.Response:
        return web.Response(body=body, content_type=content_type, charset="utf-8", headers=_HEADERS)

    return serve
