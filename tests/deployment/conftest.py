"""One install by the Dockerfile's steps, which the deployment tests share."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT, require

_IMAGE_FOLDERS = re.compile(r"(?<![\w./])/(?:source|(?:opt|home|var/lib)/shopglot)\b")


class Image:
    """A Dockerfile target's steps, run on this machine with its folders moved under `root`.

    The stages share `root`, so a COPY between them has nothing to do. Nobody changes user.
    """

    def __init__(self, root):
        self.root, self.workdir, self.entrypoint, self.user = root, root, [], "root"
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("XDG_", "PYTHON"))}
        # Byte-compiling every dependency would double the time of the install.
        self.environment = inherited | {"PIP_COMPILE": "0"}

    def moved(self, text):
        return _IMAGE_FOLDERS.sub(lambda folder: f"{self.root}{folder[0]}", text)

    def build(self, target):
        base, steps = _stages()[target]
        if base in _stages():
            self.build(base)
        for instruction, text in steps:
            self._take_step(instruction, self.moved(text))

    def _take_step(self, instruction, text):
        match instruction, shlex.split(text):
            case "WORKDIR", [folder]:
                self.workdir = Path(folder)
                self.workdir.mkdir(parents=True, exist_ok=True)
            case "COPY", [".", folder]:
                _copy_context(Path(folder))
            case "COPY", [stage, source, destination] if source == destination:
                self.build(stage.removeprefix("--from="))
            case "ENV", settings:
                for name, _, value in (setting.partition("=") for setting in settings):
                    self.environment[name] = value.replace("$PATH", self.environment["PATH"])
            case "RUN", ["useradd", *_]:
                pass
            case "RUN", _:
                script = re.sub(r"^python\b", shlex.quote(sys.executable), text)
                where = {"cwd": self.workdir, "env": self.environment}
                subprocess.run(["sh", "-c", script], check=True, timeout=900, **where)
            case "USER", [user]:
                self.user = user
            case "ENTRYPOINT", _:
                self.entrypoint = json.loads(text)
            case _:
                pytest.fail(f"the tests cannot follow {instruction} {text}")


def _stages():
    """By name, each stage's base and steps."""
    stages = {}
    for line in (ROOT / "Dockerfile").read_text().replace("\\\n", "").splitlines():
        instruction, _, text = line.partition(" ")
        if instruction == "FROM":
            base, _, name = text.split()
            stages[name] = (base, [])
        elif instruction.isupper():
            stages[name][1].append((instruction, text))
    return stages


def _copy_context(folder):
    """.dockerignore leaves out everything, then names what to keep."""
    rules = (ROOT / ".dockerignore").read_text().splitlines()
    ignore = shutil.ignore_patterns(*(rule[3:] for rule in rules if rule.startswith("**/")))
    for name in (rule[1:] for rule in rules if rule.startswith("!")):
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, folder / name, ignore=ignore)
        else:
            shutil.copy(ROOT / name, folder)


@pytest.fixture(scope="session")
def image(tmp_path_factory, private_cache):
    built = Image(tmp_path_factory.mktemp("image"))
    built.build("cpu")
    shutil.rmtree(built.moved("/source"))
    yield built
    shutil.rmtree(built.root)


@pytest.fixture(scope="session")
def image_targets():
    return _stages()


@pytest.fixture(scope="session")
def compose_services():
    """The services as Compose reads them, given its options and variables."""

    def read(*options, **variables):
        command = [require("docker-compose"), "--env-file", os.devnull, "-f", "docker-compose.yml"]
        command += [*options, "config", "--format", "json"]
        variables = {"PATH": os.environ["PATH"], **variables}
        return json.loads(subprocess.check_output(command, cwd=ROOT, env=variables))["services"]

    return read
