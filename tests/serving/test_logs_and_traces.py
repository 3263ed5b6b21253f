import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import grpc
import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from serving.servers import fetch, get_json, until

from shopglot.core.errors import InputError, ShopglotError
from shopglot.pipeline import Query
from shopglot.services.client import open_channel
from shopglot.v1 import gateway_pb2 as messages
from shopglot.v1.gateway_pb2_grpc import GatewayServiceStub

SECRET = "zq7secret"
# The real command, with a bug in one method that one query brings out.
WITH_A_BUG = """
from shopglot.cli.main import main
from shopglot.{module} import {owner}

real = {owner}.{method}

def faulty(self, work, *rest):
    if "zq7" in repr(work):
        raise KeyError(repr(work))
    return real(self, work, *rest)

{owner}.{method} = faulty
main()
"""


def with_a_bug(module, owner, method):
    code = WITH_A_BUG.format(module=module, owner=owner, method=method)
    return sys.executable, "-P", "-c", code


def lines_about(served, request_id):
    return [entry for entry in served.logged("") if request_id in entry.get("request_ids", ())]


def test_one_request_id_runs_through_all_four_logs(servers, stages):
    served = servers.gateway(stages, env={"SHOPGLOT_LOG_REQUESTS": "1"})
    with open_channel(served.address) as channel:
        request = messages.SearchRequest(query=messages.Query(text=f"silla {SECRET}"))
        _, call = GatewayServiceStub(channel).Search.with_call(
            request, metadata=[("x-request-id", "order-17")]
        )
    assert call.code() == grpc.StatusCode.OK
    assert dict(call.trailing_metadata())["x-request-id"] == "order-17"
    made_up = fetch(f"{served.url}/v1/search?q=mesa", {"X-Request-ID": "a,b c"})[2]["X-Request-ID"]
    for name, server in (stages | {"gateway": served}).items():
        for request_id in ("order-17", made_up):
            assert [entry["service"] for entry in lines_about(server, request_id)] == [name]
        assert SECRET not in server.log_text()


def test_queries_are_logged_when_asked_for(servers, stages):
    served = servers.gateway(stages, env={"SHOPGLOT_LOG_QUERIES": "1"})
    served.client.search(SECRET)
    assert served.logged("request")[0]["texts"] == [SECRET]


def test_a_stages_bug_fails_one_query_and_its_text_goes_nowhere(servers, stages):
    search = servers.stage(
        "search", program=with_a_bug("services.search.engine", "SearchEngine", "run")
    )
    served = servers.gateway(stages | {"search": search})
    answers = served.client.search_batch([Query("silla"), Query(SECRET), Query("mesa")])
    assert [bool(answer.product_ids) for answer in answers] == [True, False, True]
    assert "internal error" in answers[1].error
    assert "KeyError" not in answers[1].error
    assert search.logged("failed")[0]["exception"] == "KeyError"
    assert SECRET not in answers[1].error + search.log_text() + served.log_text()


@pytest.mark.parametrize(
    "place",
    [
        ("pipeline", "Pipeline", "rewrite_batch"),
        ("pipeline.gateway.dispatcher", "Dispatcher", "answer"),
    ],
)
def test_a_gateways_bug_reaches_clients_as_an_internal_error(servers, stages, place):
    served = servers.gateway(stages, program=with_a_bug(*place))
    with pytest.raises(ShopglotError, match=r"failed: internal error$") as raised:
        served.client.search(SECRET)
    assert not isinstance(raised.value, InputError)
    assert get_json(served.url, "/v1/search", q=SECRET) == (500, {"error": "internal error"})
    assert fetch(f"{served.url}/v1/search?q={SECRET * 1000}")[0] == 400
    assert served.client.search("silla").product_ids
    assert SECRET not in served.log_text()


@pytest.fixture
def collector():
    spans = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            for found in ExportTraceServiceRequest.FromString(body).resource_spans:
                spans.extend(span for scope in found.scope_spans for span in scope.spans)
            self.send_response(200)
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", spans
        server.shutdown()


def test_a_trace_continues_from_the_caller_to_a_stage(servers, stages, collector):
    url, spans = collector
    env = {"OTEL_EXPORTER_OTLP_ENDPOINT": url, "OTEL_BSP_SCHEDULE_DELAY": "50", "no_proxy": "*"}
    served = servers.gateway(stages | {"search": servers.stage("search", env=env)}, env=env)
    trace_id, caller = "ab" * 16, "cd" * 8
    fetch(f"{served.url}/v1/search?q={SECRET}", {"Traceparent": f"00-{trace_id}-{caller}-01"})
    until(lambda: len(spans) == 3)
    assert {span.trace_id.hex() for span in spans} == {trace_id}
    names = {span.span_id.hex(): span.name for span in spans} | {caller: "caller"}
    parents = {span.name: names[span.parent_span_id.hex()] for span in spans}
    assert parents == {"search": "batch", "batch": "/v1/search", "/v1/search": "caller"}
    assert SECRET not in str(spans)
