"""A large catalog made from a smaller one."""

import csv
from pathlib import Path
from random import Random

from ...core.errors import InputError
from ...services.search.catalog import Catalog

MAX_PRODUCTS = 20_000_000
NOTE = (
    "A grown catalog has the original's products, and new titles that join the first half of one"
    " title to the second half of another. It has no new words."
)


def check_growth(catalog: Catalog, size: int) -> None:
    if not len(catalog.ids) < size <= MAX_PRODUCTS:
        raise InputError(
            f"--grow must be above the catalog's {len(catalog.ids):,} products, and at most"
            f" {MAX_PRODUCTS:,}"
        )


def write_grown(catalog: Catalog, size: int, path: Path, seed: int = 1) -> Path:
    """A new product's other fields are those of the product that gave its title's start."""
    check_growth(catalog, size)
    rng, rows = Random(seed), list(zip(*catalog.fields.values(), strict=True))
    with path.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file, dialect="excel-tab", lineterminator="\n")
        table.writerow(["id", *catalog.fields])
        table.writerows([f"g{number:08}", *row] for number, row in enumerate(rows))
        for number in range(len(rows), size):
            title, *others = rng.choice(rows)
            start, end = title.split(), rng.choice(rows)[0].split()
            words = start[: len(start) // 2] + end[len(end) // 2 :]
            table.writerow([f"g{number:08}", " ".join(words), *others])
    return path
