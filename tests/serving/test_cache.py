import secrets
from contextlib import contextmanager

import pytest
import redis
from serving.servers import frozen, until

from shopglot.pipeline import Query
from shopglot.services.client import open_channel
from shopglot.v1 import gateway_pb2 as messages
from shopglot.v1.gateway_pb2_grpc import GatewayServiceStub

PASSWORD = "s3cret-of-the-cache"


@pytest.fixture
def admin(redis_server):
    with redis.Redis.from_url(redis_server.url) as client:
        yield client


@pytest.fixture
def served(servers, stages, redis_server):
    return servers.gateway(stages, f"--redis={redis_server.url}")


def cached(client, text, **options):
    return until(lambda: (answer := client.search(text, **options)).cached and answer)


@pytest.mark.parametrize("kind", ["memory", "redis"])
def test_an_answer_is_kept_for_its_own_query_and_options(servers, stages, request, kind):
    given = [f"--redis={request.getfixturevalue('redis_server').url}"] if kind == "redis" else []
    served = servers.gateway(stages, *given)
    client = served.client
    assert client.describe().cache == kind
    first = client.search("silla de oficina")
    assert not first.cached
    again = cached(client, "SILLA de oficina")
    assert (again.query, again.product_ids) == ("SILLA de oficina", first.product_ids)
    assert served.metric("cache_lookups_total", result="hit") == 1
    assert not client.search("silla de oficina", variant="plain-bpe").cached
    assert not client.search("silla de oficina", lang="en").cached
    assert client.search("silla de oficina", explain=True).notes
    assert len(client.search("silla de oficina", details=True).titles) == len(first.product_ids)
    for text in ("silla de oficina", "mesa", "mesa"):
        assert not client.search_batch([Query(text, bypass_cache=True)])[0].cached
    assert not client.search("mesa").cached


def test_a_rewrite_is_kept_apart_from_its_products(served):
    until(lambda: served.client.rewrite("lampara de pie").cached)
    translated = served.metric("batch_size_sum", stage="translator")
    answer = served.client.search("lampara de pie")
    assert not answer.cached
    assert served.metric("batch_size_sum", stage="translator") == translated
    assert served.metric("cache_lookups_total", result="rewrite") == 1
    [computed] = served.client.search_batch([Query("lampara de pie", bypass_cache=True)])
    assert answer.product_ids == computed.product_ids != ()


def test_gateways_share_redis_and_its_entries_expire(servers, stages, served, redis_server, admin):
    cached(served.client, "reloj")
    assert servers.gateway(stages, f"--redis={redis_server.url}").client.search("reloj").cached
    assert all(admin.ttl(key) > 0 for key in admin.keys())  # noqa: SIM118 (not a dict)


def test_a_cancelled_read_does_not_answer_the_next_caller(served, redis_server):
    caps, watches = (cached(served.client, text).product_ids for text in ("gorra", "reloj"))
    assert caps != watches
    with open_channel(served.address) as channel, frozen(redis_server.process):
        request = messages.SearchRequest(query=messages.Query(text="gorra"))
        call = GatewayServiceStub(channel).Search.future(request)
        until(lambda: served.logged("Redis failed"))  # the read was given up, its reply unread
        call.cancel()
    assert served.client.search("reloj").product_ids == watches
    assert cached(served.client, "reloj").product_ids == watches


@contextmanager
def killed(server, admin):
    server.kill()
    yield
    server.start()


def stopped(server, admin):
    return frozen(server.process)


@contextmanager
def full(server, admin):
    admin.config_set("maxmemory", 1)
    yield
    admin.config_set("maxmemory", 0)


@contextmanager
def holding_garbage(server, admin):
    for key, garbage in zip(admin.keys(), (b"", secrets.token_bytes(40)), strict=True):
        admin.set(key, garbage)
    yield


@contextmanager
def refusing_the_password(server, admin):
    admin.execute_command("ACL", "SETUSER", "gateway", "resetpass", ">another")
    admin.client_kill_filter(user="gateway")
    yield
    admin.execute_command("ACL", "SETUSER", "gateway", f">{PASSWORD}")


@pytest.mark.parametrize("fault", [killed, stopped, full, holding_garbage, refusing_the_password])
def test_redis_trouble_is_a_counted_miss_that_ends_by_itself(
    servers, stages, redis_server, admin, fault
):
    url = redis_server.url
    if fault is refusing_the_password:
        admin.execute_command("ACL", "SETUSER", "gateway", "on", f">{PASSWORD}", "~*", "+@all")
        url = url.replace("unix://", f"unix://gateway:{PASSWORD}@")
    served = servers.gateway(stages, env={"SHOPGLOT_REDIS": url})
    texts = ["reloj", *(f"silla {number}" for number in range(10))]
    expected = served.client.search_batch([Query(text, bypass_cache=True) for text in texts])
    cached(served.client, "reloj")
    with fault(redis_server, admin):
        answers = [served.client.search(text) for text in texts]
        assert [a.product_ids for a in answers] == [a.product_ids for a in expected]
        assert not any(answer.degraded for answer in answers)
        assert answers[0].cached == (fault is full)
        assert served.metric("cache_errors_total") > 0
    cached(served.client, "mesa")
    cached(served.client, "reloj")
    assert [entry["level"] for entry in served.logged("Redis")].count("warning") == 1
    assert PASSWORD not in served.log_text()


def test_a_gateway_starts_without_its_redis(servers, stages, tmp_path):
    served = servers.gateway(stages, f"--redis=unix://{tmp_path}/absent")
    assert served.client.search("reloj").product_ids
    assert len(served.logged("Redis failed")) == 1
