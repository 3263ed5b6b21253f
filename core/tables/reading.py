"""Telling a file's format, and handing it to that format's reader."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..errors import InputError
from .delimited import SEPARATORS, read_delimited
from .json_lines import json_records
from .records import table_of_records
from .source import decode, read_bytes
from .table import Headers, NoHeaderError, Table, column_name
from .xml_feed import xml_records

QUERY_COLUMNS = ("query", "typed", "search_term", "search_query", "queries")

_ZIP, _PARQUET, _OLD_EXCEL = b"PK\x03\x04", b"PAR1", b"\xd0\xcf\x11\xe0"
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"')
_XML_START = re.compile(r"\s*<[?!\w]")


def read_table(path: Path, required: Sequence[str]) -> Table:
    """The table whose header is the first line that names every `required` column."""
    table = read_one_of(path, [required])
    as_asked = {name: table.columns[column_name(name)] for name in required}
    return replace(table, columns=table.columns | as_asked)


def read_one_of(path: Path, headers: Headers) -> Table:
    """The table under the first line that names every column of any of `headers`."""
    headers = [[column_name(name) for name in header] for header in headers]
    return _parse(path, read_bytes(path), headers)


def read_lines(path: Path) -> list[str]:
    """A list of queries: a text file's lines or a table's column of queries, without the blanks."""
    data = read_bytes(path)
    suffix = _suffix(path)
    headers = [[name] for name in QUERY_COLUMNS]
    if data.startswith(_ZIP):
        from .workbook import read_sheets, table_of_sheets

        sheets = read_sheets(path, data)
        rows = [cells for sheet in sheets.values() for _, cells in sheet]
        if all(len(cells) == 1 and column_name(cells[0]) not in QUERY_COLUMNS for cells in rows):
            return [cells[0].strip() for cells in rows]
        table = table_of_sheets(path, sheets, headers)
    elif suffix in _JSON_SUFFIXES:
        table = table_of_records(path, json_records(path, decode(path, data), "query"), headers)
    elif suffix in (".csv", ".tsv"):
        table = _delimited_list(path, decode(path, data), headers)
    elif data.startswith((_PARQUET, _OLD_EXCEL)):
        table = _parse(path, data, headers)
    else:
        return list(filter(None, map(str.strip, decode(path, data).split("\n"))))
    column = next(table.columns[name] for name in QUERY_COLUMNS if name in table.columns)
    return list(filter(None, column))


def _parse(path: Path, data: bytes, headers: Headers) -> Table:
    if data.startswith(_ZIP):
        from .workbook import read_sheets, table_of_sheets

        return table_of_sheets(path, read_sheets(path, data), headers)
    if data.startswith(_PARQUET):
        from .parquet import read_parquet

        return read_parquet(path, data, headers)
    if data.startswith(_OLD_EXCEL):
        raise InputError(f"{path} is an .xls or encrypted workbook: save it as .xlsx or CSV")
    text = decode(path, data)
    if _suffix(path) in _JSON_SUFFIXES or _JSON_START.match(text):
        return table_of_records(path, json_records(path, text), headers)
    if _XML_START.match(text):
        return table_of_records(path, xml_records(path, data), headers)
    return read_delimited(path, text, headers)


def _delimited_list(path: Path, text: str, headers: Headers) -> Table:
    """A single column needs no header."""
    try:
        return read_delimited(path, text, headers)
    except NoHeaderError:
        lines = list(filter(str.strip, re.sub('"[^"\n]*"', "x", text).split("\n")))
        if len(lines) > 1 and any(all(mark in line for line in lines) for mark in SEPARATORS):
            raise
    return read_delimited(path, f"query\n{text}", headers)


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix
