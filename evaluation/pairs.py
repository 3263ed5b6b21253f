"""Test pairs: a query as it was typed, and as it should have been."""

from pathlib import Path
from typing import NamedTuple

from ..core.errors import InputError
from ..core.tables import Table, read_table
from ..core.text import normalise


class Pair(NamedTuple):
    """Its texts are normalised."""

    typed: str
    right: str
    reference: str = ""  # a good translation
    query_id: str = ""  # in the judgments

    @property
    def misspelled(self) -> bool:
        return self.typed != self.right


def read_pairs(path: Path, lang: str = "") -> list[Pair]:
    """From the columns `typed` and `right`; without them, from `query_id` and that named `lang`."""
    try:
        table = read_table(path, ("typed", "right"))
    except InputError:
        column = lang.lower().partition("-")[0]
        if column and (by_language := _table_by_language(path, column)) is not None:
            return pairs_of(by_language, column, column)
        raise
    return pairs_of(table)


def pairs_of(table: Table, typed: str = "typed", right: str = "right") -> list[Pair]:
    blank = [""] * len(table)
    texts = (map(normalise, table.columns.get(name, blank)) for name in (typed, right, "reference"))
    ids = table.columns.get("query_id", blank)
    pairs = [Pair(*cells) for cells in zip(*texts, ids, strict=True)]
    for line, pair in zip(table.lines, pairs, strict=True):
        if not (pair.typed and pair.right):
            raise InputError(
                f"{table.path}, line {line}: the {right if pair.typed else typed} query is blank"
            )
    if not pairs:
        raise InputError(f"{table.path} has no rows")
    return pairs


def _table_by_language(path: Path, column: str) -> Table | None:
    try:
        table = read_table(path, ("query_id", column))
    except InputError:
        return None
    return None if {"typed", "right"} & set(table.columns) else table
