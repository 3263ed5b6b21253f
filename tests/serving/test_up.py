"""`up`, and the one line that a mistake gets from each command."""

import os
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import ctranslate2
import psutil
import pytest
from serving.servers import SHOPGLOT, until
from support import require, shopglot

from shopglot.core.errors import UnavailableError
from shopglot.pipeline import GatewayClient
from shopglot.services.server import free_port

ANY_PORTS = ("--port=0", "--http-port=0")


@contextmanager
def running_up(index, **environment):
    command = [*SHOPGLOT, "up", f"--catalog={index}", "--load=es", *ANY_PORTS]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env=os.environ | environment
    ) as up:
        try:
            up.said = dict(up.stdout.readline().strip().split(maxsplit=1) for _ in range(3))
            yield up
        finally:
            up.terminate()


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def finds_products(client):
    with suppress(UnavailableError):
        return client.search("mesa", explain=True).product_ids


def test_up_restarts_a_child_and_ends_all_of_them(demo_index):
    require("redis-server")
    with running_up(demo_index) as up, GatewayClient(up.said["gateway"]) as client:
        assert up.said["cache"] == "a private redis-server"
        assert client.describe().cache == "redis"
        children = psutil.Process(up.pid).children()
        assert [os.getpgid(child.pid) for child in children] == [os.getpgid(up.pid)] * 5
        [search] = [child for child in children if "search" in child.cmdline()]
        search.kill()
        until(lambda: not is_running(search))
        until(lambda: finds_products(client))
        children = psutil.Process(up.pid).children()
        assert len(children) == 5
        up.send_signal(signal.SIGINT)
        assert up.wait(60) == 0
        assert not any(map(is_running, children))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells a child of its parent's end")
def test_a_killed_up_leaves_no_child_and_needs_no_redis(demo_index, tmp_path):
    with running_up(demo_index, PATH=str(Path(sys.executable).parent), TMPDIR=tmp_path) as up:
        assert "in the gateway's memory" in up.said["cache"]
        children = psutil.Process(up.pid).children()
        assert len(children) == 4
        up.kill()
        until(lambda: not any(map(is_running, children)))


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("search silla --catalog absent.tsv", "absent.tsv"),
        ("search --queries absent.txt", "absent.txt"),
        ("search silla --lang xx", "unknown language 'xx'"),
        ("search silla --variant nope", "unknown variant"),
        ("search silla --device cuda", "no GPU"),
        ("search silla --gateway {gateway} --lang xx", "unknown language 'xx'"),
        ("search silla --gateway {gateway} --variant nope", "unknown variant"),
        ("search silla --gateway {search}", "not a shopglot gateway"),
        ("search silla --gateway {nobody}", "unreachable"),
        ("up {ports} --catalog absent.tsv", "absent.tsv"),
        ("up {ports} --glossary absent.tsv", "absent.tsv"),
        ("up {ports} --load es --lang xx", "unknown language 'xx'"),
        ("up {ports} --variant nope", "unknown variant"),
        ("up {ports} --device cuda", "no GPU"),
        ("up {ports} --redis nonsense", "redis://"),
        ("up --port {taken} --http-port 0", "already in use"),
        ("up --port 0 --http-port {taken}", "already in use"),
        ("serve search --port 0 --catalog absent.tsv", "absent.tsv"),
        ("serve search --port {taken}", "already in use"),
        ("serve search --port 0 --swap-folder .", "SHOPGLOT_SWAP_KEY"),
        ("serve corrector --port 0 --load xx", "'xx'"),
        ("serve translator --port 0 --variant nope", "unknown variant"),
        ("serve translator --port 0 --device cuda", "no GPU"),
        ("serve gateway {stages} --port 0 --http-port {taken}", "already in use"),
        ("serve gateway {stages} {ports} --lang xx", "unknown language 'xx'"),
        ("serve gateway {stages} {ports} --search nowhere", "needs HOST:PORT"),
        ("serve gateway {stages} {ports} --corrector {search}", "is the search, not the corrector"),
        ("models swap es-bpe other --gateway {gateway}", "swapping is off"),
    ],
)
def test_a_mistake_gets_one_line(stack, tmp_path, command, cause):
    if "cuda" in command and ctranslate2.get_cuda_device_count():
        pytest.skip("this machine has a GPU")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        arguments = command.format(
            ports=" ".join(ANY_PORTS),
            stages=" ".join(f"--{k}={v}" for k, v in stack.addresses.items() if k != "gateway"),
            taken=taken.getsockname()[1],
            nobody=f"127.0.0.1:{free_port('127.0.0.1')}",
            **stack.addresses,
        )
        done = shopglot(*arguments.split(), cwd=tmp_path)
    [line] = done.stderr.splitlines()
    assert line.startswith("shopglot: ")
    assert cause in line
    assert (done.returncode, done.stdout) == (1 if cause == "unreachable" else 2, "")
