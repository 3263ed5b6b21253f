"""What a system made of each pair, and reading that from another system's file."""

from pathlib import Path
from typing import NamedTuple

from ..core.errors import InputError
from ..core.stages import TOP_K
from ..core.tables import Table, read_table
from ..core.text import normalise
from .pairs import Pair, pairs_of


class Output(NamedTuple):
    """Its texts are normalised. None stands for what the system does not tell."""

    translation: str
    product_ids: tuple[str, ...] | None = None
    corrected: str | None = None
    refused: bool = False
    titles: tuple[str, ...] = ()


class Row(NamedTuple):
    pair: Pair
    typed: Output
    right: Output
    uncorrected: Output | None = None  # of the right query, with the corrector off


def read_outputs(path: Path) -> list[Row]:
    table = read_table(path, ("typed", "right", "typed_translation", "right_translation"))
    for field in ("ids", "corrected"):
        if (f"typed_{field}" in table.columns) != (f"right_{field}" in table.columns):
            raise InputError(f"{path} needs both typed_{field} and right_{field}, or neither")
    uncorrected = "uncorrected_translation" in table.columns
    return [
        Row(
            pair,
            _output(table, at, "typed"),
            _output(table, at, "right"),
            _output(table, at, "uncorrected") if uncorrected else None,
        )
        for at, pair in enumerate(pairs_of(table))
    ]


def _output(table: Table, at: int, side: str) -> Output:
    ids, corrected = (table.columns.get(f"{side}_{field}") for field in ("ids", "corrected"))
    return Output(
        normalise(table.columns[f"{side}_translation"][at]),
        tuple(dict.fromkeys(ids[at].split()))[:TOP_K] if ids else None,
        normalise(corrected[at]) if corrected else None,
    )
