"""What variants cost to run, each in a fresh process, in interleaved rounds."""

import json
import random
import statistics
import subprocess
import sys
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ...core.errors import ShopglotError
from . import probe
from .probe import TOTAL, Job, Reading

_WARM_UP_QUERIES = 8
MIB = 2**20


class CostFigure(NamedTuple):
    meaning: str
    digits: int


COSTS = {
    "p50_ms": CostFigure("median latency of one query alone", 2),
    "p99_ms": CostFigure("its 99th percentile", 2),
    **{
        f"{stage}_p{rank}_ms": CostFigure("", 2)
        for stage in ("corrector", "translator", "search")
        for rank in (50, 99)
    },
    "throughput": CostFigure(f"queries a second, one worker, batches of {probe.BATCH}", 0),
    "cpu_ms": CostFigure("CPU time a query, in those batches", 2),
    "tokens": CostFigure("read and written by the model, a query", 1),
    "ram_mib": CostFigure("peak, with libraries and index", 0),
    "gpu_mib": CostFigure("GPU memory taken", 0),
    "disk_mib": CostFigure("the models' files", 1),
    "load_s": CostFigure("from imports to the first answers", 2),
}


def shown_cost(name: str, value: float | None) -> str:
    return "–" if value is None else f"{value:,.{COSTS[name].digits}f}"


def measure_rounds(
    jobs: Sequence[Job],
    texts: Sequence[str],
    rounds: int,
    sample_size: int,
    seed: int,
    step: Callable[[], None],
) -> list[list[Reading]]:
    """Each job's readings. In a round all get the same queries, and a different one goes first."""
    readings: list[list[Reading]] = [[] for _ in jobs]
    shuffler = random.Random(seed)
    for turn in range(rounds):
        sample = shuffler.sample(texts, min(len(texts), sample_size + _WARM_UP_QUERIES))
        # No query is asked twice if there are enough, or an engine's memo of words would answer.
        warm_up, timed = sample[:_WARM_UP_QUERIES], sample[_WARM_UP_QUERIES:] or sample
        alone, batched = timed[::2], timed[1::2] or timed
        for place in range(len(jobs)):
            at = (place + turn) % len(jobs)
            readings[at].append(
                _run(jobs[at]._replace(warm_up=warm_up, alone=alone, batched=batched))
            )
            step()
    return readings


def summarise(readings: Sequence[Reading], disk_bytes: int) -> dict[str, float]:
    """By the names in `COSTS`. Latencies are pooled over rounds, and the rest are medians."""
    cost: dict[str, float] = {}
    for stage in readings[0].timings_ms:
        if pooled := [ms for reading in readings for ms in reading.timings_ms[stage]]:
            prefix = "" if stage == TOTAL else f"{stage}_"
            cost |= {f"{prefix}p{rank}_ms": float(np.percentile(pooled, rank)) for rank in (50, 99)}
    if gpu := [reading.gpu_mib for reading in readings if reading.gpu_mib is not None]:
        cost["gpu_mib"] = statistics.median(gpu)
    return cost | {
        "throughput": statistics.median(reading.throughput for reading in readings),
        "cpu_ms": statistics.median(reading.cpu_ms for reading in readings),
        "tokens": statistics.median(reading.tokens for reading in readings),
        "ram_mib": statistics.median(reading.peak_bytes for reading in readings) / MIB,
        "disk_mib": disk_bytes / MIB,
        "load_s": statistics.median(reading.load_seconds for reading in readings),
    }


def _run(job: Job) -> Reading:
    command = [sys.executable, "-P", "-m", probe.__name__]
    ended = subprocess.run(
        command, input=json.dumps(job), capture_output=True, text=True, check=False
    )
    if ended.returncode:
        cause = ended.stderr.strip().rpartition("\n")[2] or f"exit status {ended.returncode}"
        raise ShopglotError(f"measuring the cost of {job.variant} failed: {cause}")
    return Reading(*json.loads(ended.stdout))
