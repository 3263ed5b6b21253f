"""Batches, twins, deadlines and overload. A frozen stage holds the requests in flight."""

import grpc
import pytest
from serving.servers import Servers, fetch, frozen, until

from shopglot.pipeline.gateway.dispatcher import MAX_WAITING
from shopglot.pipeline.gateway.server import MAX_CALLS
from shopglot.services.client import open_channel
from shopglot.services.health import is_serving
from shopglot.v1 import gateway_pb2 as messages
from shopglot.v1.gateway_pb2_grpc import GatewayServiceStub


@pytest.fixture(scope="module")
def served(stages, tmp_path_factory):
    with Servers(tmp_path_factory.mktemp("gateway"), None) as started:
        gateway = started.gateway(stages, "--no-cache")
        with open_channel(gateway.address) as channel:
            gateway.stub = GatewayServiceStub(channel)
            yield gateway


def send(served, texts, timeout=30):
    """The calls, once the gateway has taken all of them in."""
    before = served.metric("queries_total")
    requests = [messages.SearchRequest(query=messages.Query(text=text)) for text in texts]
    calls = [served.stub.Search.future(request, timeout=timeout) for request in requests]
    until(lambda: served.metric("queries_total") == before + len(texts) or calls[-1].done())
    return calls


def work(served, stage):
    """How many batches and queries the stage has run."""
    return [served.metric(f"batch_size_{part}", stage=stage) for part in ("count", "sum")]


def test_what_arrives_while_the_stages_are_busy_goes_as_a_batch(served, stages):
    batches, queries = work(served, "search")
    with frozen(stages["corrector"].process):
        calls = send(served, [f"silla {number}" for number in range(40)])
    assert [call.result().answer.query for call in calls] == [f"silla {n}" for n in range(40)]
    assert work(served, "search")[1] == queries + 40
    assert work(served, "search")[0] <= batches + 4


def test_twins_are_computed_once_and_one_may_leave(served, stages):
    _, queries = work(served, "search")
    texts = ["mesa de madera", "MESA de  madera"] * 10
    with frozen(stages["corrector"].process):
        first, *others = send(served, texts)
        first.cancel()
    answers = [call.result().answer for call in others]
    assert [answer.query for answer in answers] == texts[1:]
    assert len({tuple(answer.product_ids) for answer in answers}) == 1
    assert answers[0].product_ids
    assert work(served, "search")[1] == queries + 1


def test_a_deadline_is_passed_on(served, stages):
    expired, searched = served.metric("failed_queries_total"), work(served, "search")
    with frozen(stages["corrector"].process):
        [call] = send(served, ["reloj"], timeout=0.3)
        assert call.code() == grpc.StatusCode.DEADLINE_EXCEEDED
        # Under the stage's own timeout, the query would instead go on, degraded.
        until(lambda: served.metric("failed_queries_total", reason="deadline") > expired, 4)
    assert work(served, "search") == searched


def test_a_patient_twin_outlives_the_first_ones_deadline(served, stages):
    with frozen(stages["corrector"].process):
        [hasty] = send(served, ["gorra"], timeout=0.4)
        [patient] = send(served, ["gorra"])
        assert hasty.code() == grpc.StatusCode.DEADLINE_EXCEEDED
    assert patient.result().answer.product_ids
    assert not patient.result().answer.degraded


def test_work_past_its_deadline_is_not_started(served, stages):
    _, queries = work(served, "corrector")
    with frozen(stages["corrector"].process):
        busy = [send(served, [f"cama {lane}"])[0] for lane in range(3)]
        late = send(served, [f"sofa {number}" for number in range(20)], timeout=0.2)
        assert grpc.StatusCode.DEADLINE_EXCEEDED in {call.code() for call in late}
    assert all(call.result().answer.product_ids for call in busy)
    until(lambda: served.metric("queued_queries") == 0)
    assert work(served, "corrector")[1] == queries + 3


def test_after_a_miss_a_query_that_cannot_be_in_time_is_refused_at_once(served, stages):
    with frozen(stages["corrector"].process):
        [missed] = send(served, ["taza"], timeout=0.2)
        ahead = send(served, [f"taza {number}" for number in range(200)], timeout=300)
        assert missed.code() == grpc.StatusCode.DEADLINE_EXCEEDED
        until(lambda: send(served, ["vaso"], 0.1)[0].code() == grpc.StatusCode.RESOURCE_EXHAUSTED)
        ahead += send(served, ["plato"], timeout=300)
    assert {call.code() for call in ahead} == {grpc.StatusCode.OK}


def test_excess_calls_are_refused_while_health_checks_answer(served, stages):
    with frozen(stages["corrector"].process):
        admitted = send(served, ["toalla"] * MAX_CALLS)
        [excess] = send(served, ["toalla"])
        assert excess.code() == grpc.StatusCode.RESOURCE_EXHAUSTED
        assert is_serving(served.address)
        assert fetch(f"{served.url}/healthz")[0] == 200
    assert {call.code() for call in admitted} == {grpc.StatusCode.OK}
    assert served.metric("refused_calls_total", reason="overloaded") == 1
    assert send(served, ["toalla"])[0].code() == grpc.StatusCode.OK


def test_the_queue_is_bounded_and_a_batch_is_refused_whole(served, stages):
    shed = served.metric("failed_queries_total", reason="overloaded")
    batch = messages.BatchSearchRequest(queries=[messages.Query(text="a", bypass_cache=True)] * 256)
    with frozen(stages["corrector"].process):
        calls = [served.stub.BatchSearch.future(batch, timeout=300) for _ in range(12)]
        refused = until(lambda: [call for call in calls if call.done()])
        assert {call.code() for call in refused} == {grpc.StatusCode.RESOURCE_EXHAUSTED}
        assert served.metric("queued_queries") <= MAX_WAITING
        assert (served.metric("failed_queries_total", reason="overloaded") - shed) % 256 == 0
        for call in calls:
            call.cancel()
    until(lambda: served.metric("queued_queries") == 0)
