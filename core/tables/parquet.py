"""Parquet. A row's number stands in for its line."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow
from pyarrow.parquet import ParquetFile

from ..errors import InputError
from .records import as_text
from .source import check_size
from .table import Headers, NoHeaderError, Row, Table, make_table, required_by

_BATCH = 1024


def read_parquet(path: Path, data: bytes, headers: Headers) -> Table:
    try:
        file = ParquetFile(pyarrow.BufferReader(data))
        names = file.schema_arrow.names
        if (required := required_by(names, headers)) is None:
            raise NoHeaderError(path, headers, names)
        return make_table(path, (1, names), _rows(path, file), required)
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
        raise InputError(f"{path} is a damaged Parquet file: {error}") from error


def _rows(path: Path, file: ParquetFile) -> Iterator[Row]:
    size = done = 0
    for batch in file.iter_batches(_BATCH, use_threads=False):
        size += batch.nbytes
        check_size(path, size)
        columns = [map(as_text, column.to_pylist()) for column in batch.columns]
        yield from enumerate(map(list, zip(*columns, strict=True)), done + 1)
        done += batch.num_rows
