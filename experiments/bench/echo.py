"""Servers that do nothing but answer: the ceiling for a cache hit."""

import asyncio
import sys

import grpc
import uvloop
from aiohttp import web

from shopglot.v1.gateway_pb2 import Answer, SearchRequest, SearchResponse

from .ordinary import search_handler, serve_threaded
from .peer_processes import LOOPBACK, announce_and_wait

ASYNC, THREADED, HTTP = "asyncio", "threaded", "http"
_THREADS = 4


def _echo(data: bytes) -> bytes:
    answer = Answer(query=SearchRequest.FromString(data).query.text)
    return SearchResponse(answer=answer).SerializeToString()


async def _serve_grpc() -> None:
    async def echo(data: bytes, _: object) -> bytes:
        return _echo(data)

    server = grpc.aio.server(handlers=[search_handler(echo)])
    port = server.add_insecure_port(f"{LOOPBACK}:0")
    await server.start()
    await asyncio.to_thread(announce_and_wait, port)
    await server.stop(0)


async def _serve_http() -> None:
    async def echo(request: web.Request) -> web.Response:
        return web.json_response({"query": request.query["q"], "cached": False, "degraded": False})

    app = web.Application()
    app.router.add_get("/v1/search", echo)
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    await web.TCPSite(runner, LOOPBACK, 0).start()
    await asyncio.to_thread(announce_and_wait, runner.addresses[0][1])
    await runner.cleanup()


if __name__ == "__main__":
    if sys.argv[1] == THREADED:
        serve_threaded(_echo, _THREADS)
    else:
        uvloop.run(_serve_http() if sys.argv[1] == HTTP else _serve_grpc())
