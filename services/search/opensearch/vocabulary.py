"""Each term's number and how many products have it.

It is stored in the index that it describes, so that a search service needs nothing else to follow
a re-index, and is held in memory, so that planning a query costs no request.
"""

from base64 import b64decode, b64encode
from collections.abc import Iterable
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ..index import term_key

_ENTRY = np.dtype([("key", "<u8"), ("holders", "<u4")])
_PART_TERMS = 1 << 16  # a document of 1 MB


def part_id(number: int) -> str:
    return f"vocabulary-{number}"


class Vocabulary:
    def __init__(self, keys: NDArray[np.uint64], holders: NDArray[np.integer]) -> None:
        """`keys` are sorted, and a term's number is its place among them."""
        self._keys, self._holders = keys, holders

    @classmethod
    def from_parts(cls, parts: Iterable[str]) -> Self:
        entries = np.frombuffer(b"".join(map(b64decode, parts)), _ENTRY)
        return cls(entries["key"].copy(), entries["holders"].copy())

    def parts(self) -> list[str]:
        entries = np.empty(len(self._keys), _ENTRY)
        entries["key"], entries["holders"] = self._keys, self._holders
        return [
            b64encode(entries[at : at + _PART_TERMS].tobytes()).decode()
            for at in range(0, len(entries), _PART_TERMS)
        ]

    def find(self, term: str) -> tuple[int, int]:
        key = np.uint64(term_key(term))
        at = min(int(self._keys.searchsorted(key)), len(self._keys) - 1)
        return (at, int(self._holders[at])) if self._keys[at] == key else (-1, 0)
