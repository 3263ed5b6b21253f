import asyncio
import time
from itertools import repeat

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shopglot.core.stages import Usage
from shopglot.loadtest import loops
from shopglot.loadtest.latencies import Latencies
from shopglot.loadtest.loops import closed_loop, open_loop
from shopglot.loadtest.mixes import Request
from shopglot.loadtest.rate_search import holds
from shopglot.loadtest.recording import TIMED_OUT, Outcome, Recorder
from shopglot.loadtest.results import Trial
from shopglot.loadtest.schedule import due_times
from shopglot.loadtest.usage import UsageLog


def recorded(*outcomes):
    """The figures of requests given as (seconds taken, outcome)."""
    recorder = Recorder(window_seconds=1)
    for seconds, outcome in outcomes:
        recorder.end("default", 0, seconds, outcome)
    return recorder.finish().total


@given(st.lists(st.integers(0, 10**8), min_size=1, max_size=20))
def test_percentiles_agree_with_sorting(microseconds):
    latencies = Latencies()
    for value in microseconds:
        latencies.record(value / 1000)
    median = sorted(microseconds)[(len(microseconds) - 1) // 2]
    assert latencies.percentile(50) == pytest.approx(median / 1000, rel=0.001)
    assert latencies.percentile(100) == pytest.approx(max(microseconds) / 1000, rel=0.001)


def test_every_request_is_counted_once_and_quick_refusals_do_not_flatter():
    total = recorded(
        (0.1, Outcome(cached=True)),
        (0.2, Outcome(degraded=True, timings_ms={"search": 1.5})),
        (5.0, Outcome(TIMED_OUT)),
        *[(0.0, Outcome("RESOURCE_EXHAUSTED"))] * 7,
    )
    assert (total.sent, total.ok, total.degraded, total.errors) == (10, 1, 1, 8)
    assert total.errors_by_status == {"RESOURCE_EXHAUSTED": 7, TIMED_OUT: 1}
    assert (total.p50_ms, total.p99_ms) == pytest.approx((200, 5000), rel=0.001)
    assert total.cache_hit_rate == 0.5
    assert total.stages["search"].p50_ms == 1.5


@pytest.mark.parametrize(
    ("other", "held"),
    [
        ((0.01, Outcome("INVALID_ARGUMENT")), True),
        ((0.01, Outcome("RESOURCE_EXHAUSTED")), False),
        ((0.01, Outcome(degraded=True)), False),
        ((0.06, Outcome()), False),
    ],
)
def test_a_rate_holds_only_if_quick_and_whole(other, held):
    assert holds(recorded((0.01, Outcome()), other), p99_ms=50) is held


def test_a_closed_loop_keeps_its_concurrency_and_counts_exceptions():
    waiting, seen = set(), []

    async def send(request):
        waiting.add(request)
        seen.append(len(waiting))
        await asyncio.sleep(0)
        waiting.remove(request)
        if request.text == "7":
            raise ConnectionResetError
        return Outcome()

    run = asyncio.run(closed_loop(send, [Request(str(n)) for n in range(40)], 4, seconds=60))
    assert max(seen) == 4
    assert (run.total.ok, run.total.errors_by_status) == (39, {"ConnectionResetError": 1})


def test_a_generator_that_falls_behind_is_timed_from_when_due_and_says_so():
    async def send(request):
        time.sleep(0.01)  # blocks the generator: 100 a second at most
        return Outcome()

    run = asyncio.run(open_loop(send, repeat(Request("a")), due_times(400, 0.1), 0.1))
    assert run.total.ok == 40
    assert run.total.p99_ms >= 300
    assert not Trial(400, run, {}).generator_kept_up


def test_a_slow_server_is_not_blamed_on_the_generator():
    recorder = Recorder(window_seconds=1)
    recorder.begin(due=0, now=0.001)
    recorder.end("default", 0, 2, Outcome())
    time.sleep(0.05)
    assert Trial(1, recorder.finish(), {}).generator_kept_up


def test_requests_that_cannot_leave_are_errors(monkeypatch):
    monkeypatch.setattr(loops, "MAX_IN_FLIGHT", 5)

    async def send(request):
        await asyncio.sleep(0.01)
        return Outcome()

    run = asyncio.run(open_loop(send, repeat(Request("a")), [0.0] * 20, 0.01))
    assert (run.total.ok, run.total.errors_by_status) == (5, {"NOT_SENT": 15})


def test_cpu_is_counted_by_instance_so_a_restart_is_not_negative():
    log = UsageLog()
    for moment, instance, cpu in ((0, "old", 90), (2, "old", 91), (3, "new", 5), (4, "new", 5.4)):
        search = Usage("search", instance, cpu, 2**20 * (10 - moment))
        log.add([search, Usage("gateway", "only", moment, 2**20)], moment)
    services = log.services(seconds=4, answers=700, peak=1000)
    search = services["search"]
    assert search.cpu_ms_per_query == pytest.approx(2)
    assert search.cores_for_peak == pytest.approx(2 / 0.7)
    assert search.peak_rss_mib == 10
    assert [sample.cores for sample in search.instances["old"]] == [0.5]
    assert not search.covers(4)
    assert services["gateway"].covers(4) and not services["gateway"].covers(5)
