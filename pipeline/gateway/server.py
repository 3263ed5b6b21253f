"""Running the gateway on its two ports."""

from aiohttp import web

from shopglot.v1.gateway_pb2_grpc import add_GatewayServiceServicer_to_server

from ...services.server import DRAIN_SECONDS, Server, free_port
from .gateway import Gateway
from .http import make_app
from .servicer import GatewayServicer

# Refusing the excess inside gRPC is what keeps an overloaded gateway useful.
MAX_CALLS = 512


async def serve_gateway(gateway: Gateway, host: str, port: int, http_port: int) -> None:
    server = Server("gateway", host, port, MAX_CALLS)
    server.add("GatewayService", add_GatewayServiceServicer_to_server, GatewayServicer(gateway))
    # No access log: it would hold the shoppers' queries.
    runner = web.AppRunner(
        make_app(gateway, lambda: server.serving),
        access_log=None,
        shutdown_timeout=DRAIN_SECONDS,
        handler_cancellation=True,
    )
    await runner.setup()
    try:
        async with server.listening():
            await web.TCPSite(runner, host, free_port(host, http_port)).start()
            await server.serve(gateway.start())
    finally:
        await runner.cleanup()
        await gateway.close()
