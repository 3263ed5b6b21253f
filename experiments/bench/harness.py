"""What `shopglot eval` costs, on few pairs and on many."""

import csv
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from ...pipeline.variants import Variants
from ...services.search.index_cache import index_of
from ...services.translator.device import choose_device
from .queries import distinct_pairs
from .report import Cell, Line, Report, Table
from .rounds import Figures, Progress, medians
from .stopwatch import time_shopglot

_START_UP = 1  # pair


def measure_harness(
    catalog: Path,
    lang: str,
    texts: Sequence[str],
    variants: Sequence[str],
    sizes: Sequence[int],
    device: str,
    rounds: int,
    progress: Progress,
) -> Report:
    Variants(variants)  # refuses an unknown one before anything is timed
    choose_device(device)
    sizes = sorted(set(sizes))
    pairs = distinct_pairs(texts, lang, sizes[-1])
    options = ("--lang", lang, "--catalog", index_of(catalog).resolve(), "--device", device)
    with tempfile.TemporaryDirectory(prefix="shopglot-") as scratch:
        table = Path(scratch, "pairs.csv")

        def trial(variant: str, size: int, turn: int) -> Figures:
            progress(f"Scoring {variant} on {size:,} of the pairs")
            with table.open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows([("typed", "right"), *pairs[:size]])
            return time_shopglot("eval", *options, "--variant", variant, "--json", table)

        runs = [(variant, size) for variant in variants for size in (_START_UP, *sizes)]
        found = medians({run: partial(trial, *run) for run in runs}, rounds)
    lines = []
    rows: list[list[Cell]] = []
    for variant in dict.fromkeys(variants):
        for size in sizes:
            seconds, peak = (found[variant, size][name] for name in ("seconds", "peak_mib"))
            start_up = found[variant, _START_UP]["seconds"]
            rows.append([variant, size, seconds, size / seconds, start_up, peak])
        lines.append(Line(f"`shopglot eval`, {variant}, {size:,} pairs, s", seconds))
    columns = ["Variant", "Pairs", "Seconds", "Pairs/s", "Start-up, s", "Peak MiB"]
    note = (
        f"On {device}. Medians of {rounds} rounds, each a new process, the index built beforehand."
        " Start-up is the time for one pair, and counts in the other figures."
        f" Misspellings of the {len(texts):,} queries fill what they do not."
    )
    return Report(lines, {"Each run": Table(columns, rows)}, [note])
