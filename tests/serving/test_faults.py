"""Stages that start late, die, freeze or drain."""

import signal
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from serving.servers import fetch, frozen, get_json, until
from support import shopglot

from shopglot.core.errors import UnavailableError
from shopglot.services.server import free_port

TYPED = "lampara de escritoro led"
# The real command, whose warm-up lasts until a file appears.
WITH_A_LONG_WARM_UP = """
import os, time
from shopglot.cli.main import main
from shopglot.services.search.engine import SearchEngine

def warm_up(engine):
    while not os.path.exists(os.environ["WARM"]):
        time.sleep(0.02)

SearchEngine.warm_up = warm_up
main()
"""


def health(served):
    return shopglot("health", served.address)


def test_a_dead_stage_degrades_answers_until_it_is_back(servers, stages):
    served = servers.gateway(stages)
    client = served.client
    for number, name in enumerate(("corrector", "translator")):
        typed = f"{TYPED} {number}"
        stages[name].kill()
        try:
            answers = [client.search(typed) for _ in range(3)]
            until(lambda: served.logged(f"the {name} is down"))  # noqa: B023
        finally:
            stages[name].start().ready()
        assert all(answer.degraded and not answer.cached for answer in answers)
        answer = answers[0]
        assert answer.product_ids
        assert (answer.corrected == typed) == (name == "corrector")
        assert (answer.translation == answer.corrected) == (name == "translator")
        mended = until(lambda: not (a := client.search(typed)).degraded and a)  # noqa: B023
        assert not mended.cached
        assert len(served.logged(f"the {name} is down")) == 1
    assert served.metric("degraded_answers_total") >= 6


def test_without_search_only_rewrites_and_cached_answers_are_given(servers, stages):
    served = servers.gateway(stages)
    until(lambda: served.client.search("reloj").cached)
    stages["search"].kill()
    try:
        with pytest.raises(UnavailableError, match=r"^the search stage is unavailable$"):
            served.client.search(TYPED)
        assert get_json(served.url, "/v1/search", q=TYPED)[0] == 503
        assert not served.client.rewrite(TYPED).degraded
        assert served.client.search("reloj").product_ids
    finally:
        stages["search"].start().ready()
    until(lambda: get_json(served.url, "/v1/search", q=TYPED)[0] == 200)


def test_a_frozen_stage_is_passed_by_once_noticed(servers, stages):
    served = servers.gateway(stages)
    with frozen(stages["corrector"].process):
        until(lambda: served.logged("the corrector is down"))
        # The client's deadline is shorter than the gateway's for a stage.
        with type(served.client)(served.address, timeout=4) as client:
            assert client.search(TYPED).degraded
    until(lambda: not served.client.search(TYPED).degraded)


def test_nothing_reports_serving_before_its_warm_up(servers, stages, tmp_path):
    program = sys.executable, "-P", "-c", WITH_A_LONG_WARM_UP
    search = servers.stage("search", program=program, env={"WARM": tmp_path / "warm"})
    served = servers.gateway(stages | {"search": search}, wait=False)
    until(lambda: served.logged("waiting: the search is still starting"))
    for server in (search, served):
        done = health(server)
        assert (done.returncode, "starting" in done.stderr) == (1, True)
    assert fetch(f"{served.url}/healthz")[0] == 503
    with pytest.raises(UnavailableError, match="still starting"):
        served.client.search("silla")
    (tmp_path / "warm").touch()
    assert health(served.ready()).stdout == "SERVING\n"
    assert fetch(f"{served.url}/healthz")[0] == 200


def test_a_gateway_that_waits_for_a_stage_still_stops(servers, stages):
    nobody = f"127.0.0.1:{free_port('127.0.0.1')}"
    served = servers.gateway(stages | {"search": nobody}, wait=False)
    until(lambda: served.logged(f"waiting: the search at {nobody} is unreachable"))
    served.process.terminate()
    assert served.process.wait(30) == 0


def test_sigterm_lets_requests_in_flight_finish(servers, stages):
    served = servers.gateway(stages, "--no-cache")
    before = served.metric("queries_total")
    with ThreadPoolExecutor() as threads:
        with frozen(stages["corrector"].process):
            by_grpc = threads.submit(served.client.search, "silla")
            by_http = threads.submit(get_json, served.url, "/v1/search", q="mesa")
            until(lambda: served.metric("queries_total") == before + 2)
            served.process.send_signal(signal.SIGTERM)
            until(lambda: fetch(f"{served.url}/healthz")[0] == 503)
        assert by_grpc.result().product_ids
        assert by_http.result()[1]["product_ids"]
    assert served.process.wait(30) == 0


def test_servers_listen_on_loopback_unless_told_otherwise(servers, stages):
    for served in (*stages.values(), servers.gateway(stages)):
        sockets = psutil.Process(served.process.pid).net_connections()
        hosts = {s.laddr.ip.removeprefix("::ffff:") for s in sockets if s.status == "LISTEN"}
        assert hosts == {"127.0.0.1"}
