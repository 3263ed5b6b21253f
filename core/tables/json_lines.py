"""JSON Lines, or one JSON array."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from ..errors import InputError
from .records import Record, as_text

_GAP = re.compile(r"[\s,\ufeff]*")
# Numbers keep their spelling, so that the ID 1e5 or 1.10 stays what it is.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None)


def json_records(path: Path, text: str, bare: str | None = None) -> Iterator[Record]:
    """`bare` is the column for a string that stands in an object's place."""
    text = text.rstrip()
    at = counted = _skip(text, 0)
    line = 1 + text.count("\n", 0, at)
    if text.startswith("[", at):
        if not text.endswith("]"):
            raise InputError(f"{path} is cut short: its JSON array is never closed")
        text, at = text[:-1], at + 1
    while (at := _skip(text, at)) < len(text):
        line += text.count("\n", counted, at)
        counted = at
        try:
            value, at = _DECODER.raw_decode(text, at)
            as_text(value).encode()  # JSON can spell half a character, which nothing can store
        except (ValueError, RecursionError) as error:
            cause = error.msg if isinstance(error, json.JSONDecodeError) else "not readable as text"
            raise InputError(f"{path}, line {line}: broken JSON ({cause})") from error
        if bare and isinstance(value, str):
            value = {bare: value}
        if not isinstance(value, dict):
            raise InputError(f"{path}, line {line}: a row must be a JSON object")
        yield line, value


def _skip(text: str, at: int) -> int:
    gap = _GAP.match(text, at)
    return gap.end() if gap else at
