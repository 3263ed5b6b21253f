"""Servers as real processes, and ways to watch and to disturb them."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
import urllib.error
import urllib.parse
import urllib.request
from contextlib import contextmanager

from prometheus_client.parser import text_string_to_metric_families

from shopglot.pipeline import GatewayClient, Query
from shopglot.services.health import is_serving
from shopglot.services.server import free_port

STAGES = ("corrector", "translator", "search")
SHOPGLOT = (sys.executable, "-P", "-m", "shopglot")


def until(condition, seconds=60):
    give_up = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < give_up, "the condition never held"
        time.sleep(0.02)
    return outcome


def fetch(url, headers=None, tls=None):
    """The status, body and headers."""
    opener = urllib.request.build_opener(
        urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=tls)
    )
    try:
        response = opener.open(urllib.request.Request(url, headers=headers or {}), timeout=30)
    except urllib.error.HTTPError as error:
        response = error
    with response:
        return response.status, response.read().decode(), response.headers


def get_json(base, path, **parameters):
    status, body, _ = fetch(f"{base}{path}?{urllib.parse.urlencode(parameters)}")
    return status, json.loads(body)


def metric(base, name, **labels):
    """The sum of the samples that have these labels."""
    families = text_string_to_metric_families(fetch(f"{base}/metrics")[1])
    samples = [s for family in families for s in family.samples if s.name == f"shopglot_{name}"]
    assert samples, f"there is no metric {name}"
    return sum(sample.value for sample in samples if labels.items() <= sample.labels.items())


@contextmanager
def frozen(process):
    process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        process.send_signal(signal.SIGCONT)


@contextmanager
def load(address, texts, callers=4, bypass_cache=True):
    """Searches while the body runs, and gives every answer. A failed call fails the test."""
    answers, errors, done = [], [], threading.Event()

    def call():
        with GatewayClient(address) as client:
            while not done.wait(0.002):
                try:
                    for text in texts:
                        query = Query(text, bypass_cache=bypass_cache)
                        answers.extend(client.search_batch([query]))
                except Exception as error:
                    errors.append(error)

    threads = [threading.Thread(target=call) for _ in range(callers)]
    for thread in threads:
        thread.start()
    try:
        until(lambda: answers or errors)
        yield answers
        sent = len(answers)
        until(lambda: errors or len(answers) > sent + 20)
    finally:
        done.set()
        for thread in threads:
            thread.join()
    assert not errors
    assert not [answer for answer in answers if answer.degraded or answer.error]


class Served:
    """One `shopglot serve`."""

    def __init__(self, name, arguments, log, host="127.0.0.1", port=0, env=None, program=SHOPGLOT):
        self.port = free_port(host, port)
        self.address, self._log, self._env = f"{host}:{self.port}", log, env or {}
        self._command = [*program, "serve", name, *arguments, f"--port={self.port}"]
        if host != "127.0.0.1":
            self._command.append(f"--host={host}")
        if name == "gateway":
            http_port = free_port(host)
            self.url = f"http://{host}:{http_port}"
            self._command.append(f"--http-port={http_port}")
        self.start()

    def start(self):
        with self._log.open("a") as log:
            self.process = subprocess.Popen(self._command, stderr=log, env=os.environ | self._env)
        return self

    def ready(self):
        until(lambda: self.process.poll() is not None or is_serving(self.address))
        assert self.process.poll() is None, self.log_text()
        return self

    def kill(self):
        self.process.kill()
        self.process.wait()

    def log_text(self):
        return self._log.read_text()

    def logged(self, words):
        entries = map(json.loads, self.log_text().splitlines())
        return [entry for entry in entries if words in entry["message"]]

    def metric(self, name, **labels):
        return metric(self.url, name, **labels)


class Servers:
    """Starts servers, and kills them on the way out."""

    def __init__(self, folder, index):
        self._folder, self._index = folder, index
        self._started, self._clients = [], []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for client in self._clients:
            client.close()
        for served in self._started:
            served.kill()

    def start(self, name, *arguments, **options):
        log = self._folder / f"{name}-{len(self._started)}.log"
        self._started.append(Served(name, arguments, log, **options))
        return self._started[-1]

    def stage(self, name, *arguments, **options):
        spanish = ["--load=es"] * (name != "search")
        return self.start(name, f"--catalog={self._index}", *spanish, *arguments, **options)

    def stages(self, *arguments, **options):
        started = {name: self.stage(name, *arguments, **options) for name in STAGES}
        return {name: served.ready() for name, served in started.items()}

    def gateway(self, stages, *arguments, wait=True, **options):
        """`stages` has a server or an address by name. The result has a `client`."""
        found = [f"--{name}={getattr(stage, 'address', stage)}" for name, stage in stages.items()]
        served = self.start("gateway", *found, *arguments, **options)
        served.client = GatewayClient(served.address)
        self._clients.append(served.client)
        return served.ready() if wait else served


class RedisServer:
    """On a socket in a private folder."""

    def __init__(self, program, folder):
        self.socket, self._program = folder / "redis.sock", program
        self.url = f"unix://{self.socket}"
        self.start()

    def start(self):
        self.socket.unlink(missing_ok=True)
        command = [self._program, "--port", "0", "--save", "", "--unixsocket", self.socket]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        until(self.socket.exists)

    def kill(self):
        self.process.kill()
        self.process.wait()
