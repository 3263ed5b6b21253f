"""The one reader of tables and lists, as people really save them."""

import csv
import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from .errors import InputError

_SEPARATORS = "\t,;|"
_HEADER_SEARCH_LINES = 20


@dataclass(frozen=True)
class Table:
    path: Path
    columns: dict[str, list[str]]  # by lower-case name
    lines: list[int]  # each row's line in the file

    def __len__(self) -> int:
        return len(self.lines)

    def rows(self, *names: str) -> Iterator[tuple[str, ...]]:
        return zip(*(self.columns[name] for name in names), strict=True)


def read_text(path: Path) -> str:
    from bs4.dammit import UnicodeDammit

    try:
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    if "\0" in text:
        raise InputError(f"{path} is not text: save it as UTF-8")
    return text


def read_lines(path: Path) -> list[str]:
    """The lines that are not blank."""
    lines = (line.strip() for line in io.StringIO(read_text(path), newline=None))
    return [line for line in lines if line]


def read_table(path: Path, required: Sequence[str]) -> Table:
    """The table whose header is the first line that names every `required` column."""
    lines = io.StringIO(read_text(path), newline=None).readlines()
    header_at, separator, names = _find_header(path, lines, required)
    records = _records(lines[header_at + 1 :], separator)
    rows, numbers = [], []
    for line, cells in records:
        number = header_at + 1 + line
        if any(cell.strip() for cell in cells[len(names) :]):
            raise InputError(
                f"{path}, line {number}: {len(cells)} cells under a header of {len(names)}"
            )
        if "".join(cells).strip():
            rows.append(cells + [""] * (len(names) - len(cells)))
            numbers.append(number)
    columns = {name: [row[at].strip() for row in rows] for at, name in enumerate(names) if name}
    return Table(path, columns, numbers)


def _find_header(
    path: Path, lines: Sequence[str], required: Sequence[str]
) -> tuple[int, str, list[str]]:
    for at, line in enumerate(lines[:_HEADER_SEARCH_LINES]):
        for separator in _SEPARATORS:
            names = [cell.strip().strip('"').strip().lower() for cell in line.split(separator)]
            if set(required) <= set(names):
                if twice := next((n for n in names if n and names.count(n) > 1), None):
                    raise InputError(f"{path}, line {at + 1}: two columns are named {twice}")
                return at, separator, names
    raise InputError(f"{path} has no header with the columns {', '.join(required)}")


def _records(lines: Sequence[str], separator: str) -> list[tuple[int, list[str]]]:
    """Each record's last line and cells. Quotes count only if the whole file uses them rightly:
    otherwise they are inch marks."""
    reader = csv.reader(lines, delimiter=separator, strict=True)
    try:
        quoted = [(reader.line_num, cells) for cells in reader]
        swallows_rows = separator == "\t" and any(
            "\n" in cell and "\t" in cell for _, cells in quoted for cell in cells
        )
        if not swallows_rows:
            return quoted
    except csv.Error:
        pass
    return [(at, line.rstrip("\n").split(separator)) for at, line in enumerate(lines, 1)]
