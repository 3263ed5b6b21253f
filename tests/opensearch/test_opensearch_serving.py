"""A running search stage, while the index changes under it or OpenSearch fails."""

import base64
import gc
import json
import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support import shopglot, write_catalog

from shopglot.core.errors import DeadlineError, InputError, UnavailableError
from shopglot.core.stages import SearchTask
from shopglot.pipeline import GatewayClient
from shopglot.pipeline.stack import Stack, StackSettings
from shopglot.services.search.engine import SearchEngine
from shopglot.services.search.opensearch.location import PASSWORD_VARIABLE, USER_VARIABLE

pytestmark = pytest.mark.opensearch

# "mug" has another number in each, so a plan for one index would miss in the other.
OLD = {"old": "Red Mug"}
NEW = {"new": "Blue Mug"} | {f"part{n}": f"Part {n}" for n in range(50)}
PASSWORD = "contraseña-€-7731"


def mugs(engine, deadline=None):
    reply = engine.run([SearchTask("mug")], deadline)
    return reply.results[0].product_ids, reply.fingerprint


def eventually(condition):
    give_up = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < give_up
        time.sleep(0.05)


@pytest.fixture
def proxy(server):
    """Before the server. Set `authorization` to demand it, and `edit` to change search replies."""

    class Forward(BaseHTTPRequestHandler):
        def forward(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, reply = 401, b"{}"
            if self.headers["Authorization"] == front.authorization:
                behind = HTTPConnection(server.url.removeprefix("http://"))
                behind.request(self.command, self.path, body, dict(self.headers))
                response = behind.getresponse()
                status, reply = response.status, response.read()
                behind.close()
            if front.edit and "_msearch" in self.path:
                responses = [found | front.edit for found in json.loads(reply)["responses"]]
                reply = json.dumps({"responses": responses}).encode()
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(reply)

        do_GET = do_PUT = do_POST = do_DELETE = forward  # noqa: N815

    with ThreadingHTTPServer(("127.0.0.1", 0), Forward) as front:
        front.url = f"http://127.0.0.1:{front.server_port}"
        front.authorization = front.edit = None
        threading.Thread(target=front.serve_forever, daemon=True).start()
        yield front
        front.shutdown()


def index_through(proxy, tmp_path):
    catalog = write_catalog(tmp_path / "c.tsv", OLD)
    return shopglot("index", catalog, "--out", tmp_path / "index", "--opensearch", proxy.url)


def test_each_fingerprint_names_one_catalog_across_re_indexing(load):
    load(OLD)
    engine, seen, done = SearchEngine(load.folder), set(), threading.Event()
    old = mugs(engine)

    def ask():
        while not done.wait(0.005):
            seen.add(mugs(engine))

    with ThreadPoolExecutor(1) as pool:
        asking = pool.submit(ask)
        try:
            load(NEW)
            eventually(lambda: len(seen) > 1 or asking.done())
        finally:
            done.set()
        asking.result()
    assert old[0] == ("old",) and old[1] != engine.snapshot().fingerprint
    assert seen == {old, (("new",), engine.snapshot().fingerprint)}


def test_an_idle_engine_follows_and_the_same_catalog_keeps_its_fingerprint(load):
    load(OLD)
    engine = SearchEngine(load.folder)
    first = engine.snapshot()
    load(NEW)
    eventually(lambda: engine.snapshot() != first)
    load(OLD)
    eventually(lambda: engine.snapshot() == first)


def test_a_query_does_not_wait_for_the_poll_when_its_index_is_gone(load, admin, monkeypatch):
    first = load(OLD)
    engine = SearchEngine(load.folder)
    monkeypatch.setattr(engine, "poll", lambda: None)
    second = load(NEW)
    admin.indices.delete(index=first)
    assert mugs(engine) == (("new",), engine.snapshot().fingerprint)
    admin.indices.delete(index=second)
    with pytest.raises(UnavailableError, match="has no alias"):
        mugs(engine)
    with pytest.raises(InputError, match="run shopglot index again"):
        SearchEngine(load.folder)


def test_an_index_of_another_release_is_refused(load, admin):
    index = load(OLD)
    meta = admin.indices.get_mapping(index=index)[index]["mappings"]["_meta"]
    meta["shopglot"]["versions"][0] += 1
    admin.indices.put_mapping(index=index, body={"_meta": meta})
    with pytest.raises(InputError, match="another release"):
        SearchEngine(load.folder)


def test_the_watcher_ends_with_its_engine(load):
    load(OLD)
    before = set(threading.enumerate())
    engine = SearchEngine(load.folder)
    [watcher] = set(threading.enumerate()) - before
    del engine
    gc.collect()
    eventually(lambda: not watcher.is_alive())


def test_a_stalled_server_costs_the_deadline_only(load, server):
    load(OLD)
    engine = SearchEngine(load.folder)
    with pytest.raises(DeadlineError):
        mugs(engine, time.monotonic() - 1)
    with ThreadPoolExecutor(1) as pool:
        os.kill(server.pid, signal.SIGSTOP)
        try:
            error = pool.submit(mugs, engine, time.monotonic() + 0.3).exception(timeout=10)
        finally:
            os.kill(server.pid, signal.SIGCONT)
    assert isinstance(error, DeadlineError)
    assert mugs(engine)[0] == ("old",)


def test_partial_answers_and_an_absent_server_are_unavailable(proxy, tmp_path):
    index_through(proxy, tmp_path).check_returncode()
    engine = SearchEngine(tmp_path / "index")
    for edit, message in [
        ({"timed_out": True}, "in time"),
        ({"_shards": {"total": 2, "successful": 1}}, "every shard"),
        ({"status": 429, "error": {"type": "rejected_execution_exception"}}, "rejected"),
    ]:
        proxy.edit = edit
        with pytest.raises(UnavailableError, match=message):
            mugs(engine)
    proxy.shutdown()
    proxy.server_close()
    with pytest.raises(UnavailableError, match="unreachable"):
        mugs(engine)


def test_credentials_come_from_the_environment_and_go_nowhere_else(proxy, tmp_path, monkeypatch):
    token = base64.b64encode(f"shop:{PASSWORD}".encode()).decode()
    proxy.authorization = f"Basic {token}"
    monkeypatch.setenv(USER_VARIABLE, "shop")
    monkeypatch.setenv(PASSWORD_VARIABLE, PASSWORD + "x")
    denied = index_through(proxy, tmp_path)
    assert denied.returncode == 1 and PASSWORD_VARIABLE in denied.stderr
    monkeypatch.setenv(PASSWORD_VARIABLE, PASSWORD)
    built = index_through(proxy, tmp_path)
    assert mugs(SearchEngine(tmp_path / "index"))[0] == ("old",)
    stored = b"".join(path.read_bytes() for path in (tmp_path / "index").iterdir())
    written = stored + (denied.stderr + built.stderr + built.stdout).encode()
    assert PASSWORD.encode() not in written and token.encode() not in written


def test_the_command_searches_in_spanish(load):
    load({"1": "Wooden Chair", "2": "Steel Hammer"})
    found = shopglot("search", "martillo", "--catalog", load.folder, "--json", check=True)
    assert json.loads(found.stdout)["product_ids"][0] == "2"


def test_a_gateway_drops_its_cached_answers_after_a_re_index(load):
    load(OLD)
    settings = StackSettings(load.folder, languages=["es"])
    with Stack(settings) as stack, GatewayClient(stack.address) as gateway:
        assert gateway.search("mug", "en").product_ids == ("old",)
        eventually(lambda: gateway.search("mug", "en").cached)
        load(NEW)
        eventually(lambda: gateway.search("mug", "en").product_ids == ("new",))
