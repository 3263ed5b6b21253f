"""Parquet. A row's number stands in for its line."""

import io
from collections.abc import Iterator
from pathlib import Path

from arro3.core import RecordBatchReader
from arro3.io import read_parquet as read_batches

from ..errors import InputError
from .records import as_text
from .source import check_size
from .table import Headers, NoHeaderError, Row, Table, make_table, required_by


def read_parquet(path: Path, data: bytes, headers: Headers) -> Table:
    try:
        batches = read_batches(io.BytesIO(data))
        names = batches.schema.names
        if (required := required_by(names, headers)) is None:
            raise NoHeaderError(path, headers, names)
        return make_table(path, (1, names), _rows(path, batches), required)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # the library raises no narrower kind
        raise InputError(f"{path} is a damaged Parquet file: {error}") from error


def _rows(path: Path, batches: RecordBatchReader) -> Iterator[Row]:
    size = done = 0
    for batch in batches:
        size += batch.nbytes
        check_size(path, size)
        columns = [map(as_text, column.to_pylist()) for column in batch.columns]
        yield from enumerate(map(list, zip(*columns, strict=True)), done + 1)
        done += batch.num_rows
