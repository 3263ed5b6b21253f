import json
import os
import ssl

import numpy as np
import pytest
import trustme
from serving.servers import fetch
from support import shopglot

from shopglot.core.errors import InputError, UnavailableError
from shopglot.core.lexicon import Lexicon
from shopglot.pipeline import GatewayClient
from shopglot.pipeline.stack import Stack, StackSettings
from shopglot.services.health import is_serving

KEY = "the-api-key"


def issue(authority, folder, name="127.0.0.1"):
    """The environment of a party that `authority` vouches for."""
    certificate = authority.issue_cert(name)
    authority.cert_pem.write_to_path(folder / "ca.pem")
    certificate.cert_chain_pems[0].write_to_path(folder / "cert.pem")
    certificate.private_key_pem.write_to_path(folder / "key.pem")
    return {f"SHOPGLOT_TLS_{n.upper()}": str(folder / f"{n}.pem") for n in ("ca", "cert", "key")}


def use(monkeypatch, environment):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)


@pytest.fixture(scope="module")
def secured(tmp_path_factory, demo_index):
    """A stack with mutual TLS and an API key."""
    env = issue(trustme.CA(), tmp_path_factory.mktemp("tls"))
    env |= {"SHOPGLOT_TLS_CLIENT_CA": env["SHOPGLOT_TLS_CA"], "SHOPGLOT_API_KEY": KEY}
    with pytest.MonkeyPatch.context() as patch:
        use(patch, env)
        with Stack(StackSettings(demo_index, languages=["es"])) as stack:
            patch.undo()
            stack.env = env
            yield stack


def test_every_command_reaches_a_secured_gateway(secured, tmp_path):
    env, gateway = os.environ | secured.env, ("--gateway", secured.address)
    answer = json.loads(shopglot("search", "silla", "--json", *gateway, env=env).stdout)
    assert answer["product_ids"]
    assert not answer["degraded"]
    assert shopglot("health", secured.address, env=env).returncode == 0
    (queries := tmp_path / "queries.txt").write_text("silla\nmesa\n")
    load = ("--queries", queries, "--duration=0.3", "--concurrency=1", "--json")
    done = shopglot("loadtest", *gateway, *load, env=env)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["ok"] == json.loads(done.stdout)["sent"] > 0


@pytest.mark.parametrize("party", ["plain", "anonymous", "stranger"])
def test_mutual_tls_turns_others_away_everywhere(secured, monkeypatch, tmp_path, party):
    if party == "stranger":
        use(monkeypatch, issue(trustme.CA(), tmp_path))
    if party != "plain":
        monkeypatch.setenv("SHOPGLOT_TLS_CA", secured.env["SHOPGLOT_TLS_CA"])
    assert not any(map(is_serving, secured.addresses.values()))
    with GatewayClient(secured.address) as client, pytest.raises(UnavailableError, match="TLS"):
        client.search("silla")
    use(monkeypatch, secured.env)
    assert all(map(is_serving, secured.addresses.values()))


@pytest.mark.parametrize("setting", ["SHOPGLOT_TLS_CA", "SHOPGLOT_TLS_SERVER_NAME"])
def test_a_client_checks_the_servers_certificate(secured, monkeypatch, tmp_path, setting):
    use(monkeypatch, secured.env)
    monkeypatch.setenv(setting, issue(trustme.CA(), tmp_path).get(setting, "other.test"))
    with GatewayClient(secured.address) as client, pytest.raises(UnavailableError, match="trusted"):
        client.search("silla")


@pytest.mark.parametrize("key", ["", KEY[:-1]])
def test_grpc_needs_the_api_key_but_health_does_not(secured, monkeypatch, key):
    use(monkeypatch, secured.env | {"SHOPGLOT_API_KEY": key})
    with GatewayClient(secured.address) as client:
        for call in (client.describe, lambda: client.search("a"), lambda: client.rewrite("a")):
            with pytest.raises(InputError, match="set SHOPGLOT_API_KEY"):
                call()
    assert is_serving(secured.address)


def test_http_needs_a_certificate_and_the_key(secured):
    tls = ssl.create_default_context(cafile=secured.env["SHOPGLOT_TLS_CA"])
    url = f"{secured.http_url}/v1/search?q=silla"
    with pytest.raises(OSError):
        fetch(url, {"Authorization": f"Bearer {KEY}"}, tls)
    tls.load_cert_chain(secured.env["SHOPGLOT_TLS_CERT"], secured.env["SHOPGLOT_TLS_KEY"])
    for given, status in ((f"Bearer {KEY}", 200), ("", 401), (KEY, 401), ("Bearer ñ", 401)):
        assert fetch(url, {"Authorization": given}, tls)[0] == status
    assert fetch(f"{secured.http_url}/healthz", tls=tls)[0] == 200


def test_plain_tls_needs_only_the_authority(servers, monkeypatch, tmp_path):
    env = issue(trustme.CA(), tmp_path, "shop.test")
    use(monkeypatch, {"SHOPGLOT_TLS_CA": env["SHOPGLOT_TLS_CA"]})
    monkeypatch.setenv("SHOPGLOT_TLS_SERVER_NAME", "shop.test")
    address = servers.stage("search", env=env).ready().address
    monkeypatch.delenv("SHOPGLOT_TLS_CA")
    assert not is_serving(address)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"SHOPGLOT_TLS_KEY": ""}, "together"),
        ({"SHOPGLOT_TLS_KEY": "absent.pem"}, "cannot read the file in SHOPGLOT_TLS_KEY"),
        ({"SHOPGLOT_TLS_KEY": "ca.pem"}, "not a PEM certificate and its"),
        ({"SHOPGLOT_TLS_CA": "key.pem"}, "holds no PEM certificate"),
        ({"SHOPGLOT_TLS_KEY": "", "SHOPGLOT_TLS_CERT": ""}, "a server with TLS needs"),
        ({"SHOPGLOT_TLS_SERVER_NAME": "other.test"}, "not trusted"),
    ],
)
def test_a_tls_mistake_stops_up_with_one_line(tmp_path, changes, cause):
    env = os.environ | issue(trustme.CA(), tmp_path) | changes
    done = shopglot("up", "--port=0", "--http-port=0", "--load=es", env=env, cwd=tmp_path)
    [line] = done.stderr.splitlines()
    assert (done.returncode, cause in line) == (2, True), line


def test_the_playground_asks_for_the_key(servers, stages, page):
    served = servers.gateway(stages, env={"SHOPGLOT_API_KEY": KEY})
    page.goto(f"{served.url}/#q=silla")
    page.get_by_label("API key").fill(KEY)
    page.keyboard.press("Enter")
    page.wait_for_selector("#a .products li")
    assert page.get_by_label("API key").is_hidden()
    assert KEY not in page.url
    assert not page.problems


class Payload:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


def test_a_pickle_in_a_lexicon_is_not_run(tmp_path):
    np.savez(tmp_path / "lexicon.npz", words=np.array([Payload(tmp_path / "ran")], object))
    with pytest.raises(InputError, match="damaged"):
        Lexicon(tmp_path / "lexicon.npz")
    assert not (tmp_path / "ran").exists()
