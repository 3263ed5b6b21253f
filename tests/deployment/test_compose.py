"""The Compose files, as far as they can be checked with no engine."""

import graphlib
import json
import re
import shlex
import subprocess
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

import pytest
import redis
from support import ROOT, require

from shopglot.assets import DEMO_CATALOG
from shopglot.pipeline import GatewayClient
from shopglot.pipeline.stack import STAGES
from shopglot.services.server import DRAIN_SECONDS, free_port

SERVERS = (*STAGES, "gateway")
LOADTEST = ("--profile", "loadtest")
GPU = ("-f", "docker-compose.gpu.yml")
LOOPBACK = "127.0.0.1"
PORTS = {"corrector": 50051, "translator": 50052, "search": 50053, "gateway": 50050, "redis": 6379}
HTTP_PORT = 8080


class Project:
    """Compose's services as processes of the image, with hosts, ports and mounts moved here."""

    def __init__(self, image, folder):
        self.image, self.folder = image, folder
        self.ports = {port: free_port(LOOPBACK) for port in (*PORTS.values(), HTTP_PORT)}
        self.gateway = f"{LOOPBACK}:{self.ports[PORTS['gateway']]}"

    @contextmanager
    def up(self, services):
        """Starts each service once what it depends on has ended well or is healthy."""
        needs = {name: service.get("depends_on", {}) for name, service in services.items()}
        self.services, self.processes = services, {}
        try:
            for name in graphlib.TopologicalSorter(needs).static_order():
                for needed, how in needs[name].items():
                    self.wait_for(needed, how["condition"])
                self.processes[name] = self.start(name)
            if "gateway" in services:
                self.wait_for("gateway", "service_healthy")
            yield
        finally:
            for process in reversed(self.processes.values()):
                process.terminate()
                process.wait(60)

    def start(self, name):
        service = self.services[name]
        entrypoint = [] if name == "redis" else self.image.entrypoint
        return self._spawn(service, [*entrypoint, *service["command"]])

    def wait_for(self, name, condition):
        if condition == "service_completed_successfully":
            assert self.processes[name].wait(300) == 0, f"{name} failed"
            return
        assert condition == "service_healthy"
        give_up = time.monotonic() + 300
        while not self.is_healthy(name):
            assert self.processes[name].poll() is None, f"{name} ended"
            assert time.monotonic() < give_up, f"{name} is not healthy"
            time.sleep(0.5)

    def is_healthy(self, name):
        form, *command = self.services[name]["healthcheck"]["test"]
        assert form == "CMD"
        return self._spawn(self.services[name], command).wait(60) == 0

    def _spawn(self, service, command):
        environment = dict(self.image.environment)
        for name, value in environment.items():
            environment[name] = LOOPBACK if value == "0.0.0.0" else value
        for name, value in service.get("environment", {}).items():
            environment[name] = self._moved(service, value)
        command = [self._moved(service, word) for word in command]
        return subprocess.Popen(command, env=environment, cwd=self.image.workdir)

    def _moved(self, service, text):
        for mount in service.get("volumes", ()):
            if Path(text).is_relative_to(mount["target"]):
                return str(self._mounted(mount) / Path(text).relative_to(mount["target"]))
        if named := re.fullmatch(r"(\w+://)?([a-z][\w.-]*):(\d+)", text):
            scheme, host, port = named.groups("")
            assert PORTS[host] == int(port), f"{host} does not listen on {port}"
            return f"{scheme}{LOOPBACK}:{self.ports[int(port)]}"
        if (local := re.fullmatch(r"(127\.0\.0\.1:)?(\d+)", text)) and int(local[2]) in self.ports:
            return f"{local[1] or ''}{self.ports[int(local[2])]}"
        return LOOPBACK if text == "0.0.0.0" else self.image.moved(text)

    def _mounted(self, mount):
        if mount["type"] == "volume":
            (self.folder / mount["source"]).mkdir(exist_ok=True)
            return self.folder / mount["source"]
        # Under the name that the container sees, which has lost the file's extension.
        copy = self.folder / Path(mount["target"]).name
        copy.write_bytes(Path(mount["source"]).read_bytes())
        return copy


@pytest.fixture
def project(image, tmp_path):
    require("redis-server")
    return Project(image, tmp_path)


def test_only_the_gateway_is_published_and_only_on_loopback(compose_services):
    published = {
        (name, port["host_ip"], port["target"])
        for name, service in compose_services(*GPU, *LOADTEST).items()
        for port in service.get("ports", ())
    }
    assert published == {("gateway", LOOPBACK, PORTS["gateway"]), ("gateway", LOOPBACK, HTTP_PORT)}


def test_servers_restart_and_get_time_to_drain(compose_services):
    services = compose_services()
    assert services.keys() == {*SERVERS, "redis", "index"}
    for name in SERVERS:
        assert services[name]["restart"] == "unless-stopped"
        assert int(services[name]["stop_grace_period"].removesuffix("s")) > 2 * DRAIN_SECONDS
        assert "container_name" not in services[name], "a named container cannot be scaled"


def test_nothing_runs_as_root(compose_services, image):
    for name, service in compose_services(*LOADTEST).items():
        default = image.user if service["image"].startswith("shopglot:") else "root"
        assert service.get("user", default) not in {"root", "0"}, name


def test_the_images_user_owns_the_volume(compose_services, image_targets):
    owned = next(text for _, text in image_targets["runtime"][1] if "chown" in text)
    [volume] = [v for v in compose_services()["index"]["volumes"] if v["type"] == "volume"]
    assert volume["target"] in shlex.split(owned)


def test_another_catalog_makes_compose_replace_the_stages(compose_services):
    before, after = compose_services(), compose_services(SHOPGLOT_CATALOG="products.csv")
    assert {name for name in before if before[name] != after[name]} == {"index", *STAGES}
    assert before["index"]["volumes"][1]["source"] == str(ROOT / "assets/demo" / DEMO_CATALOG.name)


def test_the_override_puts_only_the_translator_on_a_gpu(compose_services, image_targets):
    before, after = compose_services(), compose_services(*GPU)
    assert {name for name in before if before[name] != after[name]} == {"translator"}
    translator = after["translator"]
    assert translator["environment"]["SHOPGLOT_DEVICE"] == "cuda"
    assert translator["deploy"]["resources"]["reservations"]["devices"][0]["capabilities"] == [
        "gpu"
    ]
    assert translator["build"]["target"] in image_targets
    assert translator["image"] != before["translator"]["image"]


def test_the_image_holds_a_compiled_kernel(image):
    traced = image.environment | {"NUMBA_DEBUG_CACHE": "1"}
    command = [*image.entrypoint, "search", "lampara de mesa"]
    printed = subprocess.check_output(command, env=traced, cwd=image.workdir, text=True)
    assert "data loaded from" in printed
    assert "data saved to" not in printed


def test_the_services_answer_and_stop_cleanly(project, compose_services, pipeline):
    typed = "sila de oficina"
    with project.up(compose_services()), GatewayClient(project.gateway) as client:
        first = client.search(typed)
        assert first.product_ids
        assert list(first.product_ids) == list(pipeline.search(typed).product_ids)
        url = f"http://{LOOPBACK}:{project.ports[HTTP_PORT]}/v1/search?q=sila+de+oficina"
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as response:
            assert json.load(response)["product_ids"] == list(first.product_ids)
        with redis.Redis(LOOPBACK, project.ports[PORTS["redis"]]) as cache:
            memory = cache.info("memory")
            assert (memory["maxmemory"], memory["maxmemory_policy"]) == (2**28, "allkeys-lru")
            assert cache.dbsize() > 0
    for name in (*SERVERS, "redis"):
        assert project.processes[name].returncode == 0, name
        assert not project.is_healthy(name), name


def test_the_single_container_needs_only_the_index(project, compose_services, pipeline):
    services = compose_services("--profile", "single")
    assert services["single"]["depends_on"].keys() == {"index"}
    assert services["single"]["ports"] == services["gateway"]["ports"]
    with project.up({name: services[name] for name in ("index", "single")}):
        project.wait_for("single", "service_healthy")
        with GatewayClient(project.gateway) as client:
            assert client.search("sila").product_ids == pipeline.search("sila").product_ids != ()
    assert project.processes["single"].returncode == 0


def test_another_catalog_is_served_and_load_tested(project, compose_services, image, tmp_path):
    with project.up({"index": compose_services()["index"]}):
        project.wait_for("index", "service_completed_successfully")
    catalog = tmp_path / "my products.csv"
    catalog.write_text("id,title\n007,Office Chair\n008,Garden Hose\n")
    services = compose_services(
        *LOADTEST, SHOPGLOT_CATALOG=str(catalog), LOADTEST_DURATION="1", LOADTEST_RATE="10"
    )
    with project.up(services), GatewayClient(project.gateway) as client:
        assert list(client.search("silla de oficina").product_ids) == ["007"]
        project.wait_for("loadtest", "service_completed_successfully")
    folder = Path(image.moved(services["loadtest"]["command"][-1]))
    assert (folder / "report.html").stat().st_size
    results = json.loads((folder / "results.json").read_text())
    assert results["ok"] == results["sent"] > 0
