"""Running the gateway on its two ports."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from aiohttp import web
from prometheus_client import REGISTRY

from shopglot.v1.gateway_pb2_grpc import add_GatewayServiceServicer_to_server
from shopglot.v1.swap_pb2_grpc import add_SwapServiceServicer_to_server

from ...services.security import API_KEY, read_key
from ...services.server import DRAIN_SECONDS, Server, address_of, free_port
from . import metrics
from .gateway import Gateway
from .http import make_app
from .http_guard import guard
from .servicer import GatewayServicer, SwapServicer

MAX_CALLS = 512  # refusing the excess unread is what keeps an overloaded gateway useful
MAX_MESSAGE_BYTES = 4 << 20
_SIDE_THREADS = 32  # polls and swaps wait in these, and must not wait for each other


async def serve_gateway(gateway: Gateway, host: str, port: int, http_port: int) -> None:
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_SIDE_THREADS))
    server = Server("gateway", host, port, MAX_CALLS, MAX_MESSAGE_BYTES)
    server.add(
        "GatewayService", add_GatewayServiceServicer_to_server, GatewayServicer(gateway), API_KEY
    )
    server.add_swapping("SwapService", add_SwapServiceServicer_to_server, SwapServicer(gateway))
    REGISTRY.register(metrics.State(gateway, server.gate.refused))
    app = make_app(gateway, lambda: server.serving)
    app.middlewares.insert(0, guard(read_key(API_KEY), MAX_CALLS, server.gate.refused))
    # No access log: it would hold the shoppers' queries.
    runner = web.AppRunner(
        app, access_log=None, shutdown_timeout=DRAIN_SECONDS, handler_cancellation=True
    )
    await runner.setup()
    try:
        async with server.listening(gateway.reload):
            http_port = free_port(host, http_port)
            await web.TCPSite(
                runner, host, http_port, ssl_context=server.tls.http_context()
            ).start()
            await server.serve(gateway.start(), f", HTTP on {address_of(host, http_port)}")
    finally:
        await runner.cleanup()
        await gateway.close()
