"""Typed values and keyed records, as the columns of text that a table holds."""

import math
from collections.abc import Iterable, Mapping
from datetime import datetime
from pathlib import Path

from .table import Headers, NoHeaderError, Table, column_name, make_table, required_by

Record = tuple[int, Mapping[str, object]]  # its line and its values


def as_text(value: object) -> str:
    match value:
        case str():
            return value
        case None:
            return ""
        case float() if math.isnan(value):  # how pandas writes a missing value
            return ""
        case float() if value.is_integer():  # an ID that passed through a column of floats
            return str(int(value))
        case bytes():
            return value.decode(errors="replace")  # text without its type, or a picture
        case datetime():
            return str(value).removesuffix(" 00:00:00")
        case dict():
            return as_text(list(value.values()))
        case list() | tuple():
            return " ".join(filter(None, map(as_text, value)))
    return str(value)


def table_of_records(path: Path, records: Iterable[Record], headers: Headers) -> Table:
    """A column for every key that any record has."""
    places: dict[str, int] = {}  # by column name
    place_of_key: dict[str, int] = {}
    rows = []
    for line, record in records:
        cells = [""] * len(places)
        for key, value in record.items():
            if key not in place_of_key:
                place_of_key[key] = places.setdefault(column_name(key), len(places))
                cells += [""] * (len(places) - len(cells))
            cells[place_of_key[key]] = as_text(value)
        rows.append((line, cells))
    if (required := required_by(places, headers)) is None:
        raise NoHeaderError(path, headers, places)
    padded = ((line, cells + [""] * (len(places) - len(cells))) for line, cells in rows)
    return make_table(path, (1, list(places)), padded, required)
