"""What training costs, for BPE and for characters, on a small corpus and on a large one."""

import csv
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from random import Random

from ...assets import MODELS
from ...core.models import ModelStore
from ...core.phrases import PHRASES_FILE, PhraseTable
from ...core.settings import checked
from ...training.recipe import Recipe, overridden
from . import trainer_probe
from .queries import SEED
from .report import Cell, Line, Report, Table
from .rounds import Figures, Progress, medians
from .stopwatch import run_module

_MERGES = {"bpe": 4000, "char": 0}
_SCHEDULES = {
    "cpu": {"batch_size": 64, "examples": 2048},
    "cuda": {"batch_size": 2048, "examples": 327_680},
}
_VALIDATION_ROWS = 32
_COLUMNS = {
    "throughput": "Examples/s",
    "start_seconds": "Start-up, s",
    "export_seconds": "Export, s",
    "peak_mib": "Peak MiB",
    "gpu_mib": "Peak GPU MiB",
}


def measure_trainer(
    lang: str,
    tokens: Sequence[str],
    sizes: Sequence[int],
    device: str,
    overrides: Mapping[str, str],
    rounds: int,
    progress: Progress,
) -> Report:
    """`tokens` are `bpe` or `char`, and `sizes` the corpora's rows."""
    recipes = {kind: _recipe(lang, kind, device, overrides) for kind in tokens}
    table = PhraseTable(ModelStore(MODELS).get(f"{lang}-phrases").path / PHRASES_FILE)
    sizes = sorted(set(sizes))
    pairs = list(_made_up_pairs(table, _VALIDATION_ROWS + sizes[-1]))
    with tempfile.TemporaryDirectory(prefix="shopglot-") as scratch:

        def trial(kind: str, size: int, turn: int) -> Figures:
            progress(f"Training a {kind} model on {size:,} rows")
            _write(Path(scratch, "validation.csv"), pairs[:_VALIDATION_ROWS])
            _write(Path(scratch, "corpus.csv"), pairs[_VALIDATION_ROWS:][:size])
            recipe = recipes[kind].model_dump_json()
            return dict(run_module(trainer_probe.__name__, recipe, scratch, device))

        runs = [(kind, size) for kind in recipes for size in sizes]
        found = medians({run: partial(trial, *run) for run in runs}, rounds)
    lines = [
        Line(f"Training, {kind}, {size:,} rows, examples/s", found[kind, size]["throughput"])
        for kind, size in runs
    ]
    shown = [name for name in _COLUMNS if name in found[runs[0]]]
    rows: list[list[Cell]] = [[*run, *map(found[run].get, shown)] for run in runs]
    shape, schedule = recipes[tokens[0]].architecture, recipes[tokens[0]].schedule
    note = (
        f"On {device}: a {shape.kind} of width {shape.width}, {shape.encoder_layers} encoder and"
        f" {shape.decoder_layers} decoder layers, {schedule.examples:,} examples in batches of"
        f" {schedule.batch_size:,}. Medians of {rounds} rounds, each a new process. Start-up is"
        " importing, reading the corpus and learning the vocabulary. A row is one to three entries"
        " of the phrase table."
    )
    columns = ["Tokens", "Rows", *(_COLUMNS[name] for name in shown)]
    return Report(lines, {"Each run": Table(columns, rows)}, [note])


def _recipe(lang: str, kind: str, device: str, overrides: Mapping[str, str]) -> Recipe:
    values = {
        "source_language": lang,
        "target_language": "en",
        "corpora": [{"path": "corpus.csv"}],
        "validation": "validation.csv",
        "tokenizer": {"merges": _MERGES[kind]},
        "schedule": {**_SCHEDULES[device], "checkpoints": 1},
    }
    return checked(Recipe, overridden(values, overrides), "--set")


def _made_up_pairs(table: PhraseTable, count: int) -> Iterator[tuple[str, str]]:
    """As long as queries, and with as many different words as a real corpus."""
    rng = Random(SEED)
    keys = list(table)
    terms = [
        (key, entry.translations[0][0])
        for key in rng.sample(keys, min(count, len(keys)))
        if (entry := table.get(key))
    ]
    for _ in range(count):
        sources, targets = zip(*rng.choices(terms, k=rng.randint(1, 3)), strict=True)
        yield " ".join(sources), " ".join(targets)


def _write(path: Path, pairs: Sequence[tuple[str, str]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("source", "target"), *pairs])
