"""A real OpenSearch for these tests: one node, on loopback, with its files in a scratch folder."""

import os
import secrets
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from support import require, write_catalog

from shopglot.services.search.catalog import read_catalog
from shopglot.services.search.opensearch.location import Location
from shopglot.services.server import free_port

START_SECONDS = 240
# The server's own options would write logs into its installation.
JVM_OPTIONS = """\
-Xms512m
-Xmx512m
-XX:+UseSerialGC
-XX:TieredStopAtLevel=1
-Djava.io.tmpdir=${OPENSEARCH_TMPDIR}
"""


@contextmanager
def running_opensearch():
    from opensearchpy import OpenSearch

    program = Path(require(os.environ.get("OPENSEARCH_BIN", "opensearch")))
    home, port = program.resolve().parent.parent, free_port("127.0.0.1")
    with tempfile.TemporaryDirectory(prefix="shopglot-opensearch-") as scratch:
        config = Path(shutil.copytree(home / "config", Path(scratch, "config")))
        agents = [line for line in (config / "jvm.options").open() if "-javaagent" in line]
        (config / "jvm.options").write_text(JVM_OPTIONS + "".join(agents))
        (config / "opensearch.yml").write_text(
            f"network.host: 127.0.0.1\nhttp.port: {port}\ntransport.port: 0\n"
            f"discovery.type: single-node\npath.data: {scratch}/data\npath.logs: {scratch}/logs\n"
            "cluster.routing.allocation.disk.threshold_enabled: false\n"
        )
        (home / "plugins").mkdir(exist_ok=True)  # conda-forge's package lacks it
        environment = {"OPENSEARCH_PATH_CONF": str(config), "OPENSEARCH_TMPDIR": scratch}
        if (java := program.with_name("java")).exists():
            environment["OPENSEARCH_JAVA_HOME"] = str(java.resolve().parent.parent)
        user = "nobody" if os.getuid() == 0 else None  # it does not run as root
        for path in (scratch, config, *config.rglob("*")) if user else ():
            shutil.chown(path, user)
        log, url = Path(scratch, "output.log"), f"http://127.0.0.1:{port}"
        with log.open("w") as output:
            process = subprocess.Popen(
                [program], env=os.environ | environment, user=user, stdout=output, stderr=output
            )
        try:
            give_up = time.monotonic() + START_SECONDS
            while not OpenSearch(url, max_retries=0).ping():
                assert process.poll() is None and time.monotonic() < give_up, log.read_text()
                time.sleep(0.3)
            OpenSearch(url, timeout=60).cluster.health(wait_for_status="yellow")
            process.url = url
            yield process
        finally:
            process.kill()
            process.wait()


@pytest.fixture(scope="session")
def server():
    with running_opensearch() as process:
        yield process


@pytest.fixture(scope="session")
def admin(server):
    from opensearchpy import OpenSearch

    return OpenSearch(server.url, timeout=60)


@pytest.fixture
def alias():
    return f"test-{secrets.token_hex(4)}"


@pytest.fixture
def load(server, alias, tmp_path):
    """Loads titles by ID into `load.folder`, and returns the OpenSearch index's name."""
    from shopglot.services.search.opensearch.loader import Loader

    def load(titles, progress=lambda *_: None, language="en"):
        catalog = read_catalog(write_catalog(tmp_path / "catalog.tsv", titles))
        loader = Loader(Location(url=server.url, alias=alias), language)
        return loader.load(catalog, load.folder, progress)

    load.folder = tmp_path / "index"
    return load
