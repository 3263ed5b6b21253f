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

from ...core.errors import ShopglotError

_RSS_UNIT = 1 if sys.platform == "darwin" else 1024


def run_module(module: str, *arguments: object) -> Any:
    """What `python -m module` prints, read as JSON."""
    command = [sys.executable, "-P", "-m", module, *map(str, arguments)]
    ended = subprocess.run(command, capture_output=True, text=True, check=False)
    if ended.returncode:
        cause = ended.stderr.strip().rpartition("\n")[2] or f"exit status {ended.returncode}"
        raise ShopglotError(f"a measured process failed: {cause}")
    return json.loads(ended.stdout)


def time_shopglot(*arguments: object) -> dict[str, float]:
    """`seconds` and `peak_mib` of one `shopglot` command in a new process."""
    return dict(run_module(__name__, *arguments))


def _main() -> int:
    command = [sys.executable, "-P", "-m", "shopglot", *sys.argv[1:]]
    started = time.perf_counter()
    status = subprocess.call(command, stdout=subprocess.DEVNULL)
    seconds = time.perf_counter() - started
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * _RSS_UNIT
    print(json.dumps({"seconds": seconds, "peak_mib": peak / 2**20}))
    return status


if __name__ == "__main__":
    sys.exit(_main())
