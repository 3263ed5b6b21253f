import pytest
from serving.servers import Servers

from shopglot.pipeline import GatewayClient
from shopglot.services.server import free_port


@pytest.fixture
def serve_all(tmp_path, demo_index):
    """Starts `shopglot serve all`. The result has a `client` and a `url`."""

    def start(*arguments, wait=True, **options):
        port = free_port("127.0.0.1")
        given = [f"--catalog={demo_index}", "--load=es", f"--http-port={port}", *arguments]
        served = servers.start("all", *given, **options)
        served.url, served.client = f"http://127.0.0.1:{port}", GatewayClient(served.address)
        return served.ready() if wait else served

    with Servers(tmp_path, demo_index) as servers:
        yield start
