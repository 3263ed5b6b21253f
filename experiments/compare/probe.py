"""One variant's cost, measured in a process that holds nothing else.

Reads a `Job` from standard input and prints a `Reading`, both as JSON.
"""

import json
import resource
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from ...services.search.engine import BackendName

BATCH = 64
TOTAL = "total"


class Job(NamedTuple):
    catalog: str  # an index
    variant: str
    lang: str
    glossary: str | None
    device: str
    backend: "BackendName"
    warm_up: Sequence[str] = ()
    alone: Sequence[str] = ()
    batched: Sequence[str] = ()


class Reading(NamedTuple):
    load_seconds: float
    timings_ms: dict[str, list[float]]  # of the queries asked alone, by stage and in total
    throughput: float
    cpu_ms: float
    tokens: float
    peak_bytes: int
    gpu_mib: float | None


def measure(job: Job) -> Reading:
    gpu_before = gpu_used_mib() if job.device == "cuda" else None
    started = time.perf_counter()
    from ...pipeline import Pipeline, Query  # late, as importing is part of loading

    pipeline = Pipeline.open(
        job.catalog,
        lang=job.lang,
        variants=[job.variant],
        glossary=job.glossary,
        device=job.device,
        backend=job.backend,
    )
    [name] = pipeline.variants.names
    pipeline.search_batch([Query(text, job.lang, name) for text in job.warm_up])
    load_seconds = time.perf_counter() - started

    timings: dict[str, list[float]] = {stage: [] for stage in (*pipeline.stages, TOTAL)}
    for text in job.alone:
        started = time.perf_counter()
        [answer] = pipeline.search_batch([Query(text, job.lang, name)])
        spent = answer.timings_ms | {TOTAL: 1000 * (time.perf_counter() - started)}
        for stage, ms in spent.items():
            timings[stage].append(ms)

    queries, tokens = [Query(text, job.lang, name) for text in job.batched], 0
    started, cpu_started = time.perf_counter(), time.process_time()
    for at in range(0, len(queries), BATCH):
        tokens += sum(a.model_tokens for a in pipeline.search_batch(queries[at : at + BATCH]))
    seconds, cpu_seconds = time.perf_counter() - started, time.process_time() - cpu_started

    gpu_after = None if gpu_before is None else gpu_used_mib()
    return Reading(
        load_seconds,
        timings,
        len(queries) / seconds,
        1000 * cpu_seconds / len(queries),
        tokens / len(queries),
        _peak_bytes(),
        None if gpu_before is None or gpu_after is None else gpu_after - gpu_before,
    )


def gpu_used_mib() -> float | None:
    """Over all GPUs and processes, because in a container nvidia-smi names no process."""
    command = ["nvidia-smi", "--query-gpu=memory.used", "--format=csv,noheader,nounits"]
    with suppress(OSError, ValueError, subprocess.SubprocessError):
        return sum(map(float, subprocess.check_output(command, text=True, timeout=30).split()))
    return None


def _peak_bytes() -> int:
    if sys.platform == "linux":  # where ru_maxrss starts from the parent's peak
        _, _, rest = Path("/proc/self/status").read_text().partition("VmHWM:")
        return 1024 * int(rest.split()[0])
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


if __name__ == "__main__":
    print(json.dumps(measure(Job(*json.load(sys.stdin)))))
