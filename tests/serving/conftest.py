import tempfile
from pathlib import Path

import pytest
from serving.servers import RedisServer, Servers
from support import require


@pytest.fixture
def servers(tmp_path, demo_index):
    with Servers(tmp_path, demo_index) as started:
        yield started


@pytest.fixture(scope="session")
def stages(tmp_path_factory, demo_index):
    """Three Spanish stages that a test may freeze, or kill and start again."""
    with Servers(tmp_path_factory.mktemp("stages"), demo_index) as started:
        yield started.stages()


@pytest.fixture
def redis_server():
    with tempfile.TemporaryDirectory() as folder:  # a socket's path must be short
        server = RedisServer(require("redis-server"), Path(folder))
        yield server
        server.kill()
