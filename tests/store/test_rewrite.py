"""Rewrites for a store's own engine. tests/opensearch runs them on a real one."""

import pytest
from serving.servers import Servers, frozen, get_json

from shopglot.core.errors import InputError
from shopglot.services.client import open_channel
from shopglot.v1 import gateway_pb2 as messages
from shopglot.v1.gateway_pb2_grpc import GatewayServiceStub

FIELDS = ["name^2", "maker.name"]


def test_every_interface_gives_the_same_query(pipeline, gateway, stack):
    text = "ventiladr de techo sin luz"
    expected = pipeline.rewrite(text, fields=FIELDS).engine_query
    assert expected["bool"]["should"]
    assert gateway.rewrite(text, fields=FIELDS).engine_query == expected
    _, found = get_json(stack.http_url, "/v1/rewrite", q=text, fields=",".join(FIELDS))
    assert found["engine_query"] == expected
    assert gateway.rewrite(text).engine_query is None


@pytest.mark.parametrize("fields", [["*"], ["name^"], ["a b"], [""], "name", ["a"] * 17])
def test_bad_fields_are_refused(pipeline, fields):
    with pytest.raises(InputError, match="field"):
        pipeline.rewrite("silla", fields=fields)


def test_past_its_deadline_a_rewrite_is_the_query_unchanged(tmp_path, demo_index):
    text = "Sila de Oficina"
    with Servers(tmp_path, demo_index) as servers:
        stages = servers.stages()
        served = servers.gateway(stages)
        with frozen(stages["translator"].process), open_channel(served.address) as channel:
            # The bare stub, since GatewayClient has a fallback of its own.
            request = messages.RewriteRequest(query=messages.Query(text=text), fields=FIELDS)
            reply = GatewayServiceStub(channel).Rewrite(request, timeout=1)
            status, found = get_json(served.url, "/v1/rewrite", q=text, timeout_ms=50, fields="a")
            assert get_json(served.url, "/v1/search", q=text, timeout_ms=50)[0] == 504
        assert (reply.answer.translation, reply.answer.degraded) == (text, True)
        assert text in reply.engine_query
        assert (status, found["translation"], found["degraded"]) == (200, text, True)
        assert found["engine_query"]["multi_match"]["query"] == text
        with frozen(served.process):
            assert served.client.rewrite(text, timeout=0.05).translation == text
        assert served.client.rewrite(text).translation != text
        assert get_json(served.url, "/v1/rewrite", q="", timeout_ms=5000)[0] == 400
