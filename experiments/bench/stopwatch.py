"""A command's time and peak memory.

A child's peak starts from its parent's, so the command is started by a small process between:
this module, which prints the figures as JSON.
"""

import json
import resource
import subprocess
import sys
import time
from typing import Any

from ...core.errors import InputError, ShopglotError

_RSS_UNIT = 1 if sys.platform == "darwin" else 1024


def run_module(module: str, *arguments: object) -> Any:
    """What `python -m module` prints, read as JSON."""
    command = [sys.executable, "-P", "-m", module, *map(str, arguments)]
    ended = subprocess.run(command, capture_output=True, text=True, check=False)
    if ended.returncode:
        cause = ended.stderr.strip().rpartition("\n")[2] or f"exit status {ended.returncode}"
        if ended.returncode == 2:
            raise InputError(cause.removeprefix("shopglot: "))
        raise ShopglotError(f"a measured process failed: {cause}")
    return json.loads(ended.stdout)


def time_shopglot(*arguments: object) -> dict[str, float]:
    """`seconds` and `peak_mib` of one `shopglot` command in a new process."""
    return dict(run_module(__name__, *arguments))


def peak_mib(who: int) -> float:
    """`who` is as for `resource.getrusage`."""
    return resource.getrusage(who).ru_maxrss * _RSS_UNIT / 2**20


def _main() -> int:
    command = [sys.executable, "-P", "-m", "shopglot", *sys.argv[1:]]
    started = time.perf_counter()
    status = subprocess.call(command, stdout=subprocess.DEVNULL)
    seconds = time.perf_counter() - started
    print(json.dumps({"seconds": seconds, "peak_mib": peak_mib(resource.RUSAGE_CHILDREN)}))
    return status


if __name__ == "__main__":
    sys.exit(_main())
