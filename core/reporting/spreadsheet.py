"""CSV files that a spreadsheet opens as data, never as formulas."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path

_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Text that starts like a formula gets an apostrophe before it. Numbers stay numbers."""
    # Without the byte order mark, Excel garbles accents.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        # Quoted, or a spreadsheet that splits at semicolons would start a cell inside the text.
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(map(_as_data, header))
        writer.writerows(map(_as_data, row) for row in rows)


def _as_data(cell: object) -> object:
    if isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS):
        return "'" + cell
    return cell
