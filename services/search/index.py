"""A saved index: postings and product texts, memory-mapped."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from ...core.errors import InputError
from ...core.folders import MANIFEST, check_whole, fingerprint_files, read_manifest
from ...core.settings import Settings, checked

FORMAT_VERSION = 1
LACKING = "-"  # before a term that a product says it lacks
IDENTIFIER_FIELDS = ("sku", "barcode")  # matched whole or not at all


def identifier_terms(text: str) -> tuple[str, str]:
    """As written, and without its punctuation: a product that matches both comes first."""
    return "==" + text.lower(), "=" + "".join(filter(str.isalnum, text.lower()))


def term_key(term: str) -> int:
    """Terms are stored as 64-bit hashes, so that no vocabulary has to be loaded."""
    return xxh3_64_intdigest(term.encode())


class IndexManifest(Settings):
    language: str
    products: int
    weights: dict[str, float]  # by field
    filters: tuple[str, ...] = ()  # the fields that products can be filtered by
    k1: float
    b: float
    fingerprint: str
    files: dict[str, int]


@dataclass(frozen=True)
class TextColumn:
    """A string a product, decoded on demand."""

    text: memoryview
    offsets: memoryview

    def __getitem__(self, product: int) -> str:
        return str(self.text[self.offsets[product] : self.offsets[product + 1]], "utf-8")

    def take(self, products: Iterable[int]) -> tuple[str, ...]:
        text, offsets = self.text, self.offsets
        return tuple([text[offsets[at] : offsets[at + 1]].tobytes().decode() for at in products])


class Index:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        fields = read_manifest(folder, "index", FORMAT_VERSION)
        self.manifest = checked(IndexManifest, fields, folder / MANIFEST)
        check_whole(folder, self.manifest.files)
        if (
            fingerprint_files(folder / name for name in self.manifest.files)
            != self.manifest.fingerprint
        ):
            raise InputError(f"{folder} is damaged: its files have changed since it was built")
        self.keys: NDArray[np.uint64] = self.array("keys")  # sorted
        self.starts: NDArray[np.int64] = self.array("starts")  # of each term's postings
        self.products: NDArray[np.int32] = self.array("products")  # ascending within a term
        self.impacts: NDArray[np.float32] = self.array("impacts")  # BM25 without the idf
        self.peaks: NDArray[np.float32] = self.array("peaks")  # each term's greatest impact
        self._keys, self._starts = self.keys.data, self.starts.data  # quicker one at a time
        self.ids = self._column("id")
        self.fields = {
            name: self._column(f"field{n}") for n, name in enumerate(self.manifest.weights)
        }
        self._check_bounds()

    def __len__(self) -> int:
        return self.manifest.products

    def find(self, term: str) -> tuple[int, int]:
        """The term's number and how many products have it; (-1, 0) if none does."""
        key = term_key(term)
        at = bisect_left(self._keys, key)
        if at == len(self._keys) or self._keys[at] != key:
            return -1, 0
        return at, self._starts[at + 1] - self._starts[at]

    def _check_bounds(self) -> None:
        """The kernel checks no bounds, so a damaged index must not reach it."""
        if not (
            len(self.starts) == len(self.keys) + 1 == len(self.peaks) + 1
            and self.starts[0] == 0
            and self.starts[-1] == len(self.products) == len(self.impacts)
            and (self.starts[1:] > self.starts[:-1]).all()
            and 0 <= self.products.min() <= self.products.max() < len(self)
        ):
            raise InputError(f"{self.folder} is damaged: its postings do not fit its products")

    def array(self, name: str) -> NDArray[Any]:
        try:
            return np.asarray(np.load(self.folder / f"{name}.npy", mmap_mode="r"))
        except (OSError, ValueError) as error:
            raise InputError(f"{self.folder} is damaged: cannot read {name}.npy") from error

    def _column(self, name: str) -> TextColumn:
        return TextColumn(self.array(f"{name}.text").data, self.array(f"{name}.offsets").data)
