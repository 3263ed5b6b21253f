"""Excel workbooks, read as their cells are shown."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from openpyxl import load_workbook

from ..errors import InputError
from .records import as_text
from .source import check_size
from .table import HEADER_SEARCH_LINES, Headers, NoHeaderError, Row, Table, make_table, required_by

Sheets = dict[str, list[Row]]


def read_sheets(path: Path, data: bytes) -> Sheets:
    """The filled rows of each visible sheet."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            check_size(path, sum(member.file_size for member in archive.infolist()))
        with warnings.catch_warnings(action="ignore"):  # about styles and drop-down lists
            book = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            visible = (sheet for sheet in book.worksheets if sheet.sheet_state == "visible")
            return {sheet.title: list(_rows(sheet)) for sheet in visible}
    except (InputError, MemoryError):
        raise
    except Exception as error:  # damage surfaces as any error of the ZIP or XML libraries
        raise InputError(
            f"{path} is a damaged workbook, or another kind of ZIP file: save it as .xlsx or CSV"
        ) from error


def table_of_sheets(path: Path, sheets: Sheets, headers: Headers) -> Table:
    tables = {}
    for title, rows in sheets.items():
        for at, row in enumerate(rows[:HEADER_SEARCH_LINES]):
            if (required := required_by(row[1], headers)) is not None:
                padded = (
                    (line, cells + [""] * (len(row[1]) - len(cells)))
                    for line, cells in rows[at + 1 :]
                )
                tables[title] = make_table(path, row, padded, required)
                break
    if not tables:
        raise NoHeaderError(
            path, headers, next((rows[0][1] for rows in sheets.values() if rows), [])
        )
    if len(filled := [title for title, table in tables.items() if len(table)]) > 1:
        raise InputError(
            f"{path} has such a table on the sheets {' and '.join(filled)}: merge them, or hide"
            " all but one"
        )
    return max(tables.values(), key=len)


def _rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs record too small a size
    for line, row in enumerate(sheet.iter_rows(), 1):
        cells = list(map(_shown, row))
        if "".join(cells).strip():
            yield line, cells


def _shown(cell: Any) -> str:
    text = as_text(cell.value)
    if cell.data_type == "n" and text.isdigit() and re.fullmatch("0+", cell.number_format or ""):
        return text.zfill(len(cell.number_format))  # 7 in the format 000 is the ID 007
    return text.replace("_x000D_", "")  # how Excel stores a carriage return
