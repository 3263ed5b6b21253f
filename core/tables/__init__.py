"""The one reader of tables and lists, as people really save them."""

from .reading import read_lines, read_one_of, read_table
from .table import Headers, NoHeaderError, Table, check_length, column_name

__all__ = [
    "Headers",
    "NoHeaderError",
    "Table",
    "check_length",
    "column_name",
    "read_lines",
    "read_one_of",
    "read_table",
]
