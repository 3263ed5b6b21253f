"""The character model's cost beside the BPE model's."""

import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from ...assets import MODELS
from ...core.errors import InputError
from ...core.models import ModelStore
from ...services.translator.device import choose_device
from . import model_probe
from .plain_model import BEAM
from .report import Cell, Line, Report, Table, at_most
from .rounds import Figures, Progress, medians
from .stopwatch import run_module

_BATCHES = {"cpu": (1, 64), "cuda": (1, 16, 64, 256, 1024)}
_COLUMNS = {
    "throughput": "Queries/s",
    "p50_ms": "p50 ms a batch",
    "cpu_ms": "CPU ms a query",
    "ram_mib": "RAM MiB",
}


def measure_models(
    lang: str,
    texts: Sequence[str],
    device: str,
    batches: Sequence[int],
    rounds: int,
    seconds: float,
    progress: Progress,
) -> Report:
    """Without `batches`, the device's usual sizes, as far as there are queries to fill them."""
    choose_device(device)
    sizes = sorted(set(batches)) or [size for size in _BATCHES[device] if size <= len(texts)]
    if sizes[-1] > len(texts):
        raise InputError(f"--batch {sizes[-1]} is more than the {len(texts)} different queries")
    models = [ModelStore(MODELS).get(f"{lang}-{kind}", "neural") for kind in ("char", "bpe")]
    with tempfile.TemporaryDirectory(prefix="shopglot-") as scratch:
        queries = Path(scratch, "queries.txt")
        queries.write_text("\n".join(texts), encoding="utf-8")

        def trial(folder: Path, turn: int) -> Figures:
            progress(f"Timing {folder.name}")
            options = ("--device", device, "--seconds", seconds, "--batch", *sizes)
            return dict(run_module(model_probe.__name__, folder, queries, *options))

        found = medians({model.name: partial(trial, model.path) for model in models}, rounds)

    def line(figure: str, size: int, limit: float | None) -> Line:
        char, bpe = (found[model.name].get(f"{figure}@{size}") for model in models)
        what = f"{models[0].name}, {columns[figure]}, batches of {size}"
        return Line(
            what, char, bpe, models[1].name, at_most(limit, of_ratio=True) if limit else None
        )

    if device == "cuda":
        columns = _COLUMNS | {"gpu_mib": "GPU MiB"}
        lines = [line("p50_ms", sizes[0], None)]
        lines += [line(figure, sizes[-1], None) for figure in ("throughput", "gpu_mib")]
    else:
        columns = _COLUMNS
        lines = [*(line("cpu_ms", size, 2) for size in sizes), line("ram_mib", sizes[-1], 1.2)]
    rows: list[list[Cell]] = [
        [name, size, *(figures.get(f"{figure}@{size}") for figure in columns)]
        for name, figures in found.items()
        for size in sizes
    ]
    note = (
        f"On {device}, one worker, beam {BEAM}, {len(texts):,} different queries. Medians of"
        f" {rounds} rounds, each in a fresh process; RAM is that whole process's RSS."
    )
    return Report(lines, {"Each model": Table(["Model", "Batch", *columns.values()], rows)}, [note])
