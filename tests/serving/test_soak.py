"""Measurements, for an idle machine: `pytest -m soak -s`. SOAK_SECONDS shortens the long one."""

import itertools
import json
import os
import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from serving.servers import SHOPGLOT, fetch, frozen, until

from shopglot.assets import DEMO_CATALOG
from shopglot.core.errors import UnavailableError
from shopglot.core.tables import read_table
from shopglot.pipeline import GatewayClient, Query
from shopglot.pipeline.stack import Stack, StackSettings
from shopglot.services.health import is_serving

pytestmark = pytest.mark.soak

SOAK_SECONDS = float(os.environ.get("SOAK_SECONDS", "600"))
PAIRS = DEMO_CATALOG.with_name("pairs_es.tsv")
MEGABYTE = 1 << 20


@pytest.fixture
def own_stack(demo_index):
    with Stack(StackSettings(demo_index)) as running:
        yield running


def loadtest(stack, seconds, *options, queries=PAIRS):
    given = f"--gateway={stack.address}", f"--queries={queries}", f"--duration={seconds}"
    done = subprocess.run([*SHOPGLOT, "loadtest", *given, "--json", *options], capture_output=True)
    assert done.stdout, done.stderr
    return json.loads(done.stdout)


def footprints(stack):
    """Each server's resident bytes and open descriptors. Redis grows, up to its cap."""
    servers = {name: psutil.Process(stack.processes[name].pid) for name in stack.addresses}
    return {name: (server.memory_info().rss, server.num_fds()) for name, server in servers.items()}


def assert_flat(before, after, megabytes):
    for name, (memory, descriptors) in after.items():
        grown = (memory - before[name][0]) / MEGABYTE
        print(f"{name}: {grown:+.1f} MB, {descriptors - before[name][1]:+} descriptors")
        assert grown < megabytes
        assert descriptors <= before[name][1] + 4  # connections that come and go


def timed(call, *arguments):
    started = time.perf_counter()
    return call(*arguments), time.perf_counter() - started


TOO_SHORT = pytest.mark.xfail(
    reason="calls expire before a gateway on shared cores can refuse them"
)


@pytest.mark.parametrize("deadline", [pytest.param(0.2, marks=TOO_SHORT), 2.0])
def test_three_times_capacity(own_stack, deadline):
    capacity = loadtest(own_stack, 10, "--concurrency=64", "--cache=bypass")["throughput"]
    overload = f"--rate={3 * capacity}", "--cache=bypass", f"--timeout={deadline}"
    loadtest(own_stack, 3, *overload)
    before, refusals = footprints(own_stack), []
    with ThreadPoolExecutor() as threads, GatewayClient(own_stack.address) as client:
        running = threads.submit(loadtest, own_stack, 15, *overload)
        while not running.done():
            assert is_serving(own_stack.address, timeout=1)
            assert fetch(f"{own_stack.http_url}/healthz")[0] == 200
            started = time.perf_counter()
            try:
                client.search_batch([Query("silla", bypass_cache=True)])
            except UnavailableError:
                refusals.append(time.perf_counter() - started)
            time.sleep(0.2)
    useful = running.result()["throughput"]
    refusal = statistics.median(refusals or [0])
    print(f"capacity {capacity:.0f}/s, useful {useful:.0f}/s, a refusal {1000 * refusal:.0f} ms")
    assert useful > 0.7 * capacity
    assert refusals or deadline < 1  # short deadlines may empty the queue before it fills
    assert refusal < 0.1
    assert_flat(before, footprints(own_stack), megabytes=20)


def test_a_long_run_grows_nothing(own_stack, tmp_path):
    typed = read_table(PAIRS, ("typed",)).columns["typed"]
    queries = tmp_path / "queries.txt"
    queries.write_text("\n".join(map(" ".join, itertools.product(typed, typed))), encoding="utf-8")
    options = "--concurrency=32", "--mix=zipf"  # hits and misses both
    loadtest(own_stack, SOAK_SECONDS / 5, *options, queries=queries)  # fills what is memoised
    before = footprints(own_stack)
    results = loadtest(own_stack, SOAK_SECONDS, *options, "--seed=1", queries=queries)
    print(f"{results['sent']} requests, cache hit rate {results['cache_hit_rate']:.2f}")
    assert results["ok"] == results["sent"] > 0
    assert_flat(before, footprints(own_stack), megabytes=10)


def test_a_frozen_redis_costs_no_time_once_noticed(servers, stages, redis_server):
    served = servers.gateway(stages, f"--redis={redis_server.url}")
    with frozen(redis_server.process):
        served.client.search("silla")
        assert served.logged("Redis failed")
        slowest = max(timed(served.client.search, f"silla {n}")[1] for n in range(1500))
    print(f"the slowest answer took {1000 * slowest:.1f} ms")
    assert slowest < 0.03


@pytest.mark.parametrize("name", ["corrector", "translator"])
def test_answers_resume_within_a_second_of_a_restart(servers, stages, name):
    served = servers.gateway(stages)
    stages[name].kill()
    time.sleep(5)  # for the reconnection back-off to reach its longest
    stages[name].start()
    before = len(stages[name].logged("is serving"))
    until(lambda: len(stages[name].logged("is serving")) > before)
    _, took = timed(until, lambda: not served.client.search("silla").degraded)
    print(f"answers resumed after {took:.2f} s")
    assert took < 1
