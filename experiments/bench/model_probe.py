"""One neural model's cost, measured in a process that holds nothing else, and printed as JSON.

It needs no gRPC, Numba or Redis, so it also runs alone on a bare GPU machine.
"""

import argparse
import json
import statistics
import sys
import time
from collections.abc import Sequence
from pathlib import Path

import psutil

from ...core.errors import InputError, ShopglotError
from ...services.translator.device import choose_device
from ..compare.probe import gpu_used_mib
from .plain_model import PlainModel

_LEAST_CALLS = 3


def measure(
    folder: Path, texts: Sequence[str], device: str, batches: Sequence[int], seconds: float
) -> dict[str, float]:
    """Figures by `name@batch`, the smallest batch first, for memory taken is not given back."""
    if max(batches) > len(set(texts)):  # a repeat within a batch would be translated once
        raise InputError(f"a batch of {max(batches)} needs as many different queries")
    gpu_before = gpu_used_mib() if device == "cuda" else None
    model = PlainModel(folder, choose_device(device))
    figures: dict[str, float] = {}
    for size in sorted(batches):
        found = _time_batches(model, list(dict.fromkeys(texts)), size, seconds)
        found["ram_mib"] = psutil.Process().memory_info().rss / 2**20
        if gpu_before is not None and (gpu_now := gpu_used_mib()) is not None:
            found["gpu_mib"] = gpu_now - gpu_before
        figures |= {f"{name}@{size}": value for name, value in found.items()}
    return figures


def _time_batches(
    model: PlainModel, texts: Sequence[str], size: int, seconds: float
) -> dict[str, float]:
    def batch(number: int) -> list[str]:
        return [texts[at % len(texts)] for at in range(number * size, (number + 1) * size)]

    model.translate(batch(-1))
    times: list[float] = []
    cpu_started, end = time.process_time(), time.perf_counter() + seconds
    while len(times) < _LEAST_CALLS or time.perf_counter() < end:
        queries, started = batch(len(times)), time.perf_counter()
        model.translate(queries)
        times.append(time.perf_counter() - started)
    return {
        "cpu_ms": 1000 * (time.process_time() - cpu_started) / (size * len(times)),
        "throughput": size * len(times) / sum(times),
        "p50_ms": 1000 * statistics.median(times),
    }


def _main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="a neural model's folder")
    parser.add_argument("queries", type=Path, help="UTF-8 text, one query a line")
    parser.add_argument("--device", choices=("cpu", "cuda"), default="cpu")
    parser.add_argument("--batch", type=int, nargs="+", default=[1, 64])
    parser.add_argument("--seconds", type=float, default=1.0, help="for each batch size")
    given = parser.parse_args()
    try:
        texts = list(filter(str.strip, given.queries.read_text(encoding="utf-8").split("\n")))
        print(json.dumps(measure(given.model, texts, given.device, given.batch, given.seconds)))
    except (ShopglotError, OSError) as error:
        print(error, file=sys.stderr)
        sys.exit(2)


if __name__ == "__main__":
    _main()
