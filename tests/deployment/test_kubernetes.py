"""The manifests, as far as they can be checked with no cluster."""

import os
import shutil
import subprocess

import kubernetes_validate
import pytest
import typer
import yaml
from support import ROOT, require

from shopglot.cli.main import make_app
from shopglot.pipeline.stack import STAGES
from shopglot.services.server import DRAIN_SECONDS

SERVERS = (*STAGES, "gateway")


def render(folder, *components):
    """By kind and name, with the components switched on as a user would."""
    shutil.copytree(ROOT / "deploy/kubernetes", folder, dirs_exist_ok=True)
    if components:
        with (folder / "kustomization.yaml").open("a") as file:
            yaml.dump({"components": [f"components/{name}" for name in components]}, file)
    no_cluster = os.environ | {"KUBECONFIG": os.devnull}
    text = subprocess.check_output([require("kubectl"), "kustomize", folder], env=no_cluster)
    return {(found["kind"], found["metadata"]["name"]): found for found in yaml.safe_load_all(text)}


@pytest.fixture(scope="module", params=[(), ("catalog", "gpu")], ids=["base", "catalog-gpu"])
def objects(request, tmp_path_factory):
    return render(tmp_path_factory.mktemp("kubernetes"), *request.param)


def pod_of(objects, name):
    return objects["Deployment", name]["spec"]["template"]["spec"]


def container_of(objects, name):
    [container] = pod_of(objects, name)["containers"]
    return container


def options_of(container):
    """What the real command line makes of the container's arguments and environment."""
    group, name, *arguments = container["args"]
    command = typer.main.get_command(make_app()).commands[group].commands[name]
    with pytest.MonkeyPatch.context() as patch:
        for variable in container.get("env", ()):
            assert variable["name"] in {option.envvar for option in command.params}
            patch.setenv(variable["name"], variable["value"])
        return command.make_context(name, arguments).params


def selected(objects, labels):
    return [
        name
        for (kind, name), found in objects.items()
        if kind == "Deployment"
        and labels.items() <= found["spec"]["template"]["metadata"]["labels"].items()
    ]


def test_every_object_fits_the_kubernetes_schema(objects):
    for found in objects.values():
        kubernetes_validate.validate(found, "1.33", strict=True)
    misspelled = objects["Service", "search"] | {"spec": {"clusterIp": "None"}}
    with pytest.raises(kubernetes_validate.ValidationError):
        kubernetes_validate.validate(misspelled, "1.33", strict=True)


@pytest.mark.parametrize("name", SERVERS)
def test_commands_parse_and_agree_with_ports_and_probes(objects, name):
    container = container_of(objects, name)
    assert container["args"][:2] == ["serve", name]
    options = options_of(container)
    ports = {"grpc": options["port"], "http": options.get("http_port")}
    assert all(ports[port["name"]] == port["containerPort"] for port in container["ports"])
    assert container.keys() >= {"readinessProbe", "livenessProbe"}
    for probe in (value for key, value in container.items() if key.endswith("Probe")):
        kind, action = ("grpc", "grpc") if "grpc" in probe else ("http", "httpGet")
        assert probe[action]["port"] == ports[kind]


def test_each_service_leads_to_a_port_of_one_deployment(objects):
    for (kind, name), service in objects.items():
        if kind == "Service":
            [target] = selected(objects, service["spec"]["selector"])
            assert target == name.removesuffix("-grpc")
            [port] = service["spec"]["ports"]
            wanted = {"name": port["name"], "containerPort": port["port"]}
            assert wanted in container_of(objects, target)["ports"]
            assert (service["spec"].get("clusterIP") == "None") == (port["name"] == "grpc")


def test_the_gateway_calls_the_services(objects):
    options = options_of(container_of(objects, "gateway"))
    for name in (*STAGES, "redis"):
        [port] = objects["Service", name]["spec"]["ports"]
        assert options[name].removeprefix("redis://") == f"{name}:{port['port']}"


@pytest.mark.parametrize("name", SERVERS)
def test_servers_scale_and_get_time_to_drain(objects, name):
    scaling = objects["HorizontalPodAutoscaler", name]["spec"]
    assert scaling["scaleTargetRef"]["name"] == name
    assert "replicas" not in objects["Deployment", name]["spec"], "each apply would reset them"
    budget = objects["PodDisruptionBudget", name]["spec"]
    assert selected(objects, budget["selector"]["matchLabels"]) == [name]
    _, pause = container_of(objects, name)["lifecycle"]["preStop"]["exec"]["command"]
    assert pod_of(objects, name)["terminationGracePeriodSeconds"] > int(pause) + 2 * DRAIN_SECONDS


@pytest.mark.parametrize("name", [*SERVERS, "redis"])
def test_pods_are_confined_and_bounded(objects, name):
    container = container_of(objects, name)
    assert pod_of(objects, name)["securityContext"]["runAsNonRoot"]
    assert not container["securityContext"]["allowPrivilegeEscalation"]
    assert container["resources"]["requests"].keys() >= {"cpu", "memory"}
    assert "memory" in container["resources"]["limits"]


def test_the_components_set_the_catalog_and_the_gpu(tmp_path):
    objects = render(tmp_path, "catalog", "gpu")
    for name in STAGES:
        container = container_of(objects, name)
        [mount] = [mount for mount in container["volumeMounts"] if mount["name"] == "index"]
        assert str(options_of(container)["catalog"]) == f"{mount['mountPath']}/index"
    translator = container_of(objects, "translator")
    assert options_of(translator)["device"] == "cuda"
    assert translator["resources"]["limits"]["nvidia.com/gpu"] == 1
    assert translator["image"].endswith("-gpu")
