"""How the cost of `shopglot index` grows with the catalog."""

import tempfile
from functools import partial
from pathlib import Path

from ...services.search.catalog import read_catalog
from . import growing
from .report import MIB, Cell, Line, Report, Table, at_most
from .rounds import Figures, Progress, medians
from .stopwatch import time_shopglot

_DEFAULT_GROWTH = 10
_LARGE = 1_500_000  # products, for which the limit in seconds is set
_LARGE_SECONDS = 90


def measure_index(path: Path, grow: int | None, rounds: int, progress: Progress) -> Report:
    catalog = read_catalog(path)
    small, large = len(catalog.ids), grow or _DEFAULT_GROWTH * len(catalog.ids)
    names = f"{small:,} products", f"{large:,} products"
    with tempfile.TemporaryDirectory(prefix="shopglot-") as scratch:
        grown = growing.write_grown(catalog, large, Path(scratch, "grown.tsv"))

        def trial(name: str, source: Path, turn: int) -> Figures:
            progress(f"Indexing {name}")
            with tempfile.TemporaryDirectory(dir=scratch) as folder:
                out = Path(folder, "index")
                cost = time_shopglot("index", source.resolve(), "--out", out)
                return cost | {"disk_mib": sum(file.stat().st_size for file in out.iterdir()) / MIB}

        sources = zip(names, (path, grown), strict=True)
        found = medians({name: partial(trial, name, source) for name, source in sources}, rounds)
    before, after = (found[name] for name in names)
    linear = at_most(large / small, of_ratio=True)
    lines = [
        Line(f"Indexing {names[1]}, {unit}", after[figure], before[figure], names[0], linear)
        for figure, unit in (("seconds", "s"), ("peak_mib", "peak MiB"))
    ]
    if large >= _LARGE:
        limit = at_most(_LARGE_SECONDS * large / _LARGE)
        lines.append(Line(f"Indexing {names[1]}, s in all", after["seconds"], target=limit))
    rows: list[list[Cell]] = [[name, *figures.values()] for name, figures in found.items()]
    table = Table(["Catalog", "Seconds", "Peak MiB", "On disk, MiB"], rows)
    notes = [f"Medians of {rounds} rounds, start-up included.", growing.NOTE]
    return Report(lines, {"Each catalog": table}, notes)
