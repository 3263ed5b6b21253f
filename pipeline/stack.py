"""The three services, the gateway and Redis as child processes of this one."""

import ctypes
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Self

from ..core.errors import InputError, ShopglotError, UnavailableError
from ..services.client import UntrustedError
from ..services.health import HealthClient
from ..services.security import Tls
from ..services.server import DRAIN_SECONDS, address_of, free_port
from .child_logs import ChildLogs

STAGES = ("corrector", "translator", "search")
_LOOPBACK = "127.0.0.1"
_START_SECONDS = 300
_REDIS_OPTIONS = (
    "--port",
    "0",
    "--save",
    "",
    "--maxmemory",
    "256mb",
    "--maxmemory-policy",
    "allkeys-lru",
)
_PR_SET_PDEATHSIG = 1


@dataclass(frozen=True)
class StackSettings:
    index: Path  # or a catalog file, which a reload then reads again
    host: str = _LOOPBACK  # of the gateway; the stages stay on loopback
    port: int = 0  # 0 for any free one
    http_port: int = 0
    redis: str = ""  # a URL; without one, a private server if there is one to start
    cache: bool = True
    lang: str = "es"
    languages: Sequence[str] = ()  # whose shipped models to load; all if none
    variants: Sequence[str] = ()
    glossary: Path | None = None
    device: str = "auto"
    backend: str = "kernel"
    swap_folder: Path | None = None
    experiment: Path | None = None


class Stack:
    """As a context manager: entered once all are serving, and left with none running."""

    def __init__(self, settings: StackSettings, logs: IO[str] | None = None) -> None:
        """The children log to `logs`, or else to standard error."""
        self._settings = settings
        scheme = "https" if Tls.from_environment().server_credentials() else "http"
        port, self._http_port = (
            free_port(settings.host, p) for p in (settings.port, settings.http_port)
        )
        if port == self._http_port:
            raise InputError(f"gRPC and HTTP cannot share port {port}")
        self._ports = {stage: free_port(_LOOPBACK) for stage in STAGES} | {"gateway": port}
        self.addresses = {stage: address_of(_LOOPBACK, self._ports[stage]) for stage in STAGES}
        reachable = {"0.0.0.0": _LOOPBACK, "::": "::1"}.get(settings.host, settings.host)
        self.address = self.addresses["gateway"] = address_of(reachable, port)
        self.http_url = f"{scheme}://{address_of(reachable, self._http_port)}"
        self._own_redis = settings.cache and not settings.redis and shutil.which("redis-server")
        # A socket in a private folder: on a port, any local user could write to the cache.
        self._scratch = tempfile.TemporaryDirectory(prefix="shopglot-")
        self._socket = Path(self._scratch.name, "redis.sock")
        self.redis_url = f"unix://{self._socket}" if self._own_redis else settings.redis
        self.processes: dict[str, subprocess.Popen[bytes]] = {}
        self._logs = ChildLogs(logs)

    @property
    def cache_description(self) -> str:
        if not self._settings.cache:
            return "none"
        if self._own_redis:
            return "a private redis-server"
        return (
            "Redis, as given"
            if self.redis_url
            else "in the gateway's memory (no redis-server on PATH)"
        )

    def __enter__(self) -> Self:
        try:
            for name in (*["redis"] * bool(self._own_redis), *STAGES, "gateway"):
                self.start(name)
            self.wait_until_serving("gateway")
        except BaseException as error:
            self.__exit__()
            if isinstance(error, InputError):
                raise InputError(self._logs.complaint() or str(error)) from None
            self._logs.release()
            raise
        self._logs.release()
        return self

    def __exit__(self, *_: object) -> None:
        # The gateway first, so that what it drains still finds the stages.
        for names in (["gateway"], list(self.processes)):
            running = [self.processes[name] for name in names if name in self.processes]
            for process in running:
                process.terminate()
                process.send_signal(signal.SIGCONT)  # a stopped one would not notice
            for process in running:
                try:
                    process.wait(DRAIN_SECONDS + 2)
                except subprocess.TimeoutExpired:
                    process.kill()
                    process.wait()
        self._logs.close()
        self._scratch.cleanup()

    def start(self, name: str) -> None:
        """Start one child, or start it again."""
        inherited = {k: v for k, v in os.environ.items() if k != "SHOPGLOT_REDIS"}
        # In the environment, because a command line would show its password to every user.
        secrets = {"SHOPGLOT_REDIS": self.redis_url} if name == "gateway" and self.redis_url else {}
        self.processes[name] = subprocess.Popen(
            list(self._command(name)),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=self._logs.descriptor,
            env=inherited | secrets,
            preexec_fn=_end_with_parent if sys.platform == "linux" else None,
        )

    def ended(self) -> list[str]:
        return [name for name, process in self.processes.items() if process.poll() is not None]

    def wait_until_serving(self, name: str) -> None:
        give_up = time.monotonic() + _START_SECONDS
        while not _is_serving(self.addresses[name]):
            for ended in self.ended():
                status = self.processes[ended].returncode
                raise (InputError if status == 2 else ShopglotError)(
                    f"the {ended} ended while starting"
                )
            if time.monotonic() > give_up:
                raise ShopglotError(f"the {name} is not serving after {_START_SECONDS} s")
            time.sleep(0.05)

    def _command(self, name: str) -> Iterator[str]:
        settings = self._settings
        if name == "redis":
            yield from ("redis-server", "--unixsocket", str(self._socket), *_REDIS_OPTIONS)
            return
        yield from (sys.executable, "-P", "-m", "shopglot", "serve", name)
        yield f"--host={settings.host if name == 'gateway' else _LOOPBACK}"
        yield f"--port={self._ports[name]}"
        if name != "search":
            yield from (f"--variant={variant}" for variant in settings.variants)
        if name != "gateway":
            yield f"--catalog={settings.index}"
            yield from [f"--swap-folder={settings.swap_folder}"] * bool(settings.swap_folder)
        if name in {"corrector", "translator"}:
            yield from (f"--load={code}" for code in settings.languages)
        if name == "translator":
            yield f"--device={settings.device}"
        if name == "search":
            yield f"--backend={settings.backend}"
        if name == "gateway":
            yield from (f"--{stage}={self.addresses[stage]}" for stage in STAGES)
            yield from (f"--http-port={self._http_port}", f"--lang={settings.lang}")
            yield from [f"--glossary={settings.glossary}"] * bool(settings.glossary)
            yield from [f"--experiment={settings.experiment}"] * bool(settings.experiment)
            yield from ["--no-cache"] * (not settings.cache)


def _is_serving(address: str) -> bool:
    with HealthClient(address) as client:
        try:
            client.check()
        except UntrustedError as error:
            raise InputError(str(error)) from None
        except UnavailableError:
            return False
    return True


_LIBC = ctypes.CDLL(None)


def _end_with_parent() -> None:
    """Even if the parent is killed outright."""
    _LIBC.prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)
