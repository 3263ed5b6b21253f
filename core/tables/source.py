"""A file's bytes, unpacked and within the size limit, and its text."""

import gzip
import io
import zlib
from pathlib import Path

from ..errors import InputError

MAX_FILE_SIZE = 4 << 30
_CHUNK = 1 << 20


def check_size(path: Path, size: int) -> None:
    if size > MAX_FILE_SIZE:
        raise InputError(f"{path} holds more than the limit of {MAX_FILE_SIZE:,} bytes, unpacked")


def read_bytes(path: Path) -> bytes:
    try:
        check_size(path, path.stat().st_size)
        with path.open("rb") as file:
            data = _read_all(path, file)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    if not data.startswith(b"\x1f\x8b"):
        return data
    try:
        return _read_all(path, gzip.GzipFile(fileobj=io.BytesIO(data)))
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path} is a damaged gzip file: {error}") from error


def decode(path: Path, data: bytes) -> str:
    """The text, with every line ending made a line feed."""
    from bs4.dammit import UnicodeDammit

    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    if "\0" in text:
        raise InputError(f"{path} is not text: save it as UTF-8")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _read_all(path: Path, file: io.BufferedIOBase) -> bytes:
    held = io.BytesIO()
    while chunk := file.read(_CHUNK):
        held.write(chunk)
        check_size(path, held.tell())
    return held.getvalue()
