"""CSV and TSV. The header settles the separator, and the whole file whether `"` is a quote."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

from ..errors import InputError
from .table import HEADER_SEARCH_LINES, Headers, NoHeaderError, Row, Table, make_table, required_by

SEPARATORS = "\t,;|"


def read_delimited(path: Path, text: str, headers: Headers) -> Table:
    lines = text.split("\n")
    csv.field_size_limit(2**31 - 1)  # our own limit names the column and the line
    for number, line in enumerate(lines[:HEADER_SEARCH_LINES], 1):
        for separator in SEPARATORS:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            if (required := required_by(cells, headers)) is None:
                continue
            body = lines[number:]
            rows: Iterator[Row]
            if '"' in text and (
                line.lstrip().startswith('"')
                or _is_quoted(path, body, separator, len(cells), number + 1)
            ):
                rows = _quoted_rows(path, body, separator, number + 1)
            else:
                rows = enumerate((row.split(separator) for row in body), number + 1)
            return make_table(path, (number, cells), rows, required)
    raise NoHeaderError(path, headers, next(filter(str.strip, lines), "").split("\t"))


def _is_quoted(path: Path, lines: list[str], separator: str, width: int, first: int) -> bool:
    """Whether a `"` at the start of a cell opens a quotation, or is text like any inch mark."""
    body = "\n".join(lines)
    inside = f"[^{re.escape(separator)}\\n]"
    opening = f'"(?:(?<!{inside}")|(?<= ")(?<!{inside} "))'
    pieces = re.split(f'{opening}((?:[^"]++|"")*+)"(?= *(?!{inside}))', body)
    quoted, rest = pieces[1::2], "x".join(pieces[::2])
    joining = next((cell for cell in quoted if _joins_cells(cell, separator)), None)
    if joining and _are_whole_rows(lines, separator, width):
        if separator == "\t" or '"' in rest:
            return False
        line = first + body.count("\n", 0, body.index(f'"{joining}"'))
        raise InputError(
            f'{path}, line {line}: cannot tell if " opens a cell of several lines or is an inch'
            " mark: quote every cell, the header too"
        )
    if any(separator in cell or "\n" in cell for cell in quoted):
        return True
    if separator != "\t":
        return any('"' in cell for cell in quoted) or not re.search(opening, rest)
    # A program that quotes TSV leaves no inch mark bare, and quotes for a reason or always.
    always = len(quoted) >= sum(map(bool, lines))
    return '"' not in rest and (always or any(re.search('[",;]', cell) for cell in quoted))


def _joins_cells(cell: str, separator: str) -> bool:
    """Whether a stray quote seems to have paired up with a later inch mark."""
    return separator in cell and (separator == "\t" or ("\n" in cell and cell[-1].isdigit()))


def _are_whole_rows(lines: list[str], separator: str, width: int) -> bool:
    least = width - 1 if separator != "\t" else min(1, width - 1)
    return all(least <= line.count(separator) < width for line in lines if line.strip())


def _quoted_rows(path: Path, lines: list[str], separator: str, first: int) -> Iterator[Row]:
    reader = csv.reader(
        (line + "\n" for line in lines), delimiter=separator, skipinitialspace=True, strict=True
    )
    start = first
    try:
        for cells in reader:
            yield start, cells
            start = first + reader.line_num
    except csv.Error as error:
        raise InputError(
            f"{path}, line {start}: a quoted cell does not end at its closing quote. Inside quotes,"
            ' write " as ""'
        ) from error
