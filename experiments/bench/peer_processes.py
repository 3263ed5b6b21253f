"""Servers that stand for a peer, each a child process on a free loopback port."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from ...core.errors import ShopglotError

LOOPBACK = "127.0.0.1"


class Peer(NamedTuple):
    address: str
    pid: int


@contextmanager
def running(module: str, *arguments: object) -> Iterator[Peer]:
    """`module` is one that calls `announce_and_wait` once it serves."""
    command = [sys.executable, "-P", "-m", module, *map(str, arguments)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            port = process.stdout.readline() if process.stdout else b""
            if not port:
                raise ShopglotError(f"the peer's {arguments[0]} server ended while starting")
            yield Peer(f"{LOOPBACK}:{int(port)}", process.pid)
        finally:
            process.kill()


def announce_and_wait(port: int) -> None:
    """Returns when the parent is gone, however it went."""
    print(port, flush=True)
    sys.stdin.read()
