"""What the gateway answers, over gRPC and HTTP."""

import grpc
import psutil
import pytest
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)
from hypothesis import given
from hypothesis import strategies as st
from serving.servers import STAGES, fetch, get_json, metric

from shopglot.assets import DEMO_CATALOG
from shopglot.core.errors import InputError
from shopglot.core.tables import read_table
from shopglot.pipeline import Query
from shopglot.services.client import open_channel
from shopglot.v1 import gateway_pb2 as messages
from shopglot.v1.gateway_pb2_grpc import GatewayServiceStub


@pytest.fixture(scope="module")
def stub(stack):
    with open_channel(stack.address) as channel:
        yield GatewayServiceStub(channel)


def essence(answer):
    return (
        answer.query,
        answer.corrected,
        answer.translation,
        tuple(answer.product_ids),
        answer.language,
        answer.degraded,
        answer.error,
    )


def demo_queries(lang):
    return read_table(DEMO_CATALOG.with_name(f"pairs_{lang}.tsv"), ("typed",)).columns["typed"]


@pytest.mark.parametrize(
    ("lang", "variant"),
    [("es", "default"), ("es", "corrected-bpe"), ("fr", "default"), ("de", "default"), ("en", "")],
)
def test_grpc_answers_as_one_process_does_computed_or_cached(pipeline, gateway, lang, variant):
    queries = [Query(text, lang, variant) for text in demo_queries(lang)]
    expected = [essence(answer) for answer in pipeline.search_batch(queries)]
    assert sum(bool(answer[3]) for answer in expected) > len(queries) / 4
    assert [essence(answer) for answer in gateway.search_batch(queries)] == expected
    again = gateway.search_batch(queries)
    assert [essence(answer) for answer in again] == expected
    assert any(answer.cached for answer in again)


def test_http_answers_as_grpc_does(stack, gateway):
    expected = gateway.search("lampara de escritoro").to_json()
    status, found = get_json(stack.http_url, "/v1/search", q="lampara de escritoro", lang="es-MX")
    assert status == 200
    assert found["product_ids"]
    assert found | {"cached": False} == expected | {"cached": False}


def test_rewrite_stops_before_the_search(stack, gateway):
    _, found = get_json(stack.http_url, "/v1/rewrite", q="silla de ofisina")
    assert "product_ids" not in found
    rewritten = gateway.rewrite("silla de ofisina")
    assert (rewritten.corrected, rewritten.product_ids) == (found["corrected"], ())
    assert [group.source for group in rewritten.groups] == [g["source"] for g in found["groups"]]


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({}, "parameter q"),
        ({"q": " "}, "empty"),
        ({"q": "a" * 513}, "limit is 512"),
        ({"q": "silla", "lang": "xx"}, "unknown language"),
        ({"q": "silla", "variant": "nope"}, "unknown variant"),
        ({"q": "silla", "variant": "v" * 129}, "more than 128"),
        ({"q": "silla", "details": "perhaps"}, "true or false"),
    ],
)
def test_http_names_the_mistake(stack, parameters, cause):
    status, found = get_json(stack.http_url, "/v1/search", **parameters)
    assert status == 400
    assert cause in found["error"]


@given(st.text(st.characters(), max_size=40) | st.text("aeñ 1-/'´ﷺ", min_size=490, max_size=520))
def test_any_text_gets_the_answer_or_the_refusal_of_one_process(pipeline, gateway, text):
    sent = text.encode(errors="replace").decode()
    [expected], [answer] = pipeline.search_batch([Query(sent)]), gateway.search_batch([Query(text)])
    assert answer.error == expected.error
    assert answer.error or essence(answer) == essence(expected)
    assert not answer.degraded
    assert not answer.error or any(why in answer.error for why in ("empty", "characters"))


@given(st.binary(max_size=20))
def test_any_bytes_in_a_url_get_an_answer_or_a_refusal(stack, data):
    escaped = "".join(f"%{byte:02x}" for byte in data)
    assert fetch(f"{stack.http_url}/v1/search?q={escaped}")[0] in {200, 400}


def test_batch_mates_change_nothing(gateway):
    texts = demo_queries("es")
    long_ones = [Query(" ".join(texts[at : at + 8]), bypass_cache=True) for at in range(31)]
    query = Query("silla de oficina negra", bypass_cache=True)
    [alone] = gateway.search_batch([query])
    assert alone.product_ids
    assert essence(gateway.search_batch([*long_ones, query])[-1]) == essence(alone)


@pytest.mark.parametrize(
    "bad", [{"text": "a" * 5000}, {"text": ""}, {"text": "mesa", "language": "x" * 5000}]
)
def test_a_bad_query_fails_alone(stub, bad):
    queries = [messages.Query(**bad), messages.Query(text="silla")]
    refused, answered = stub.BatchSearch(messages.BatchSearchRequest(queries=queries)).answers
    assert 0 < len(refused.error) < 100
    assert answered.product_ids
    assert not answered.error


def test_a_huge_query_does_not_sink_the_clients_batch(gateway):
    refused, answered = gateway.search_batch([Query("a" * 5_000_000), Query("silla")])
    assert "limit is 512" in refused.error
    assert answered.product_ids
    with pytest.raises(InputError, match="larger than the gateway accepts"):
        gateway.rewrite("a" * 5_000_000)


def test_a_batch_past_the_limit_is_refused(stub):
    with pytest.raises(grpc.RpcError) as raised:
        stub.BatchSearch(messages.BatchSearchRequest(queries=[messages.Query(text="a")] * 257))
    assert raised.value.code() == grpc.StatusCode.INVALID_ARGUMENT
    assert "limit is 256" in raised.value.details()


@pytest.mark.parametrize("name", [*STAGES, "gateway"])
def test_every_server_has_reflection(stack, name):
    with open_channel(stack.addresses[name]) as channel:
        services = ProtoReflectionDescriptorDatabase(channel).get_services()
    assert {f"shopglot.v1.{name.title()}Service", "grpc.health.v1.Health"} <= set(services)


def test_metrics_cover_each_stage(stack, gateway):
    gateway.search_batch([Query("mesa de jardín", bypass_cache=True)])
    gateway.describe()
    for stage in STAGES:
        assert metric(stack.http_url, "stage_seconds_sum", stage=stage) > 0
        assert metric(stack.http_url, "batch_size_count", stage=stage) > 0
        assert metric(stack.http_url, "stage_memory_bytes", stage=stage) > 10e6
        assert metric(stack.http_url, "stage_replicas", stage=stage) == 1
        assert metric(stack.http_url, "stage_batches", stage=stage) == 0
    assert metric(stack.http_url, "queue_seconds_count") > 0
    assert metric(stack.http_url, "degraded_answers_total") == 0


def test_the_search_server_does_not_load_scipy(stack):
    files = [part.path for part in psutil.Process(stack.processes["search"].pid).memory_maps()]
    assert [path for path in files if "/llvmlite/" in path]
    assert not [path for path in files if "/scipy/" in path]
