"""One training run's cost, measured in a process that does nothing else, and printed as JSON."""

import json
import resource
import statistics
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

from ...core.errors import InputError, ShopglotError
from ...training.recipe import Recipe
from .stopwatch import peak_mib


def measure(recipe: Recipe, data: Path, device: str) -> dict[str, float]:
    started = time.perf_counter()
    import torch  # here, as the time that it takes is part of starting

    from ...training.trainer import train

    marks: list[float] = []  # the end of each pool of batches
    pool = 0

    def mark(seen: int, planned: int) -> None:
        nonlocal pool
        pool = pool or seen
        if planned < 3 * pool:
            raise InputError(f"schedule.examples must be above {2 * pool:,} for this batch size")
        if device == "cuda":
            torch.cuda.synchronize()
        marks.append(time.perf_counter())

    with tempfile.TemporaryDirectory(dir=data) as folder:
        train(recipe, data, Path(folder, "model"), device, progress=mark)
    # Not the first pool, which warms up, nor the last, which ends with a checkpoint.
    pace = statistics.median(end - start for start, end in pairwise(marks[:-1]))
    figures = {
        "throughput": pool / pace,
        "start_seconds": marks[0] - pace - started,
        "export_seconds": time.perf_counter() - marks[-1],
        "peak_mib": peak_mib(resource.RUSAGE_SELF),
    }
    if device == "cuda":
        figures["gpu_mib"] = torch.cuda.max_memory_reserved() / 2**20
    return figures


def _main(recipe: str, data: str, device: str) -> None:
    try:
        print(json.dumps(measure(Recipe.model_validate_json(recipe), Path(data), device)))
    except ShopglotError as error:
        print(error, file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)


if __name__ == "__main__":
    _main(*sys.argv[1:])
