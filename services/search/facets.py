"""What products are filtered by, and which of an index's products pass a filter."""

from array import array
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...core.errors import InputError
from ...core.stages import Filters
from ...core.text import fold, normalise
from .index import Index, term_key
from .plan import Allowed

LABEL_FIELDS = ("category", "brand")
_MASKS_KEPT = 32  # a byte a product each


@dataclass(frozen=True)
class Facets:
    """Each list has an item a product. What the catalog lacks is empty."""

    labels: dict[str, list[tuple[str, ...]]] = field(default_factory=dict)  # by field
    prices: list[float] = field(default_factory=list)  # NaN for none
    stock: list[bool] = field(default_factory=list)

    @property
    def names(self) -> tuple[str, ...]:
        return (*self.labels, *["price"] * bool(self.prices), *["stock"] * bool(self.stock))

    def label_keys(self, product: int) -> list[int]:
        cells = ((name, cell) for name, column in self.labels.items() for cell in column[product])
        return sorted({key for name, cell in cells for key in _keys_of_cell(name, cell)})

    def arrays(self, products: int) -> dict[str, NDArray[Any]]:
        keys, holders = array("Q"), array("i")
        for product in range(products if self.labels else 0):
            keys.extend(own := self.label_keys(product))
            holders.extend([product] * len(own))
        order = np.argsort(np.array(keys, np.uint64), kind="stable")
        return {
            "labels.keys": np.array(keys, np.uint64)[order],
            "labels.products": np.array(holders, np.int32)[order],
            "prices": np.array(self.prices, np.float64),
            "stock": np.array(self.stock, np.bool_),
        }


NO_FACETS = Facets()


def wanted_labels(filters: Filters) -> Iterator[list[int]]:
    """For each field that is filtered, the keys of which a product needs one."""
    for name, values in zip(LABEL_FIELDS, (filters.categories, filters.brands), strict=True):
        if values:
            yield [_key(name, " > ".join(_levels(name, value))) for value in values]


def check_filterable(filters: Filters, names: Collection[str]) -> None:
    used = {
        "category": filters.categories,
        "brand": filters.brands,
        "price": (filters.min_price, filters.max_price) != (None, None),
        "stock": filters.in_stock,
    }
    for name, is_used in used.items():
        if is_used and name not in names:
            raise InputError(
                f"the catalog has no {name} to filter by: index it with a {name} column, or name"
                f" one with --column {name}=COLUMN"
            )


class Sieve:
    def __init__(self, index: Index) -> None:
        self._names, self._size = index.manifest.filters, len(index)
        self.allowed = lru_cache(maxsize=_MASKS_KEPT)(self._allowed)
        if self._names:
            self._keys, self._holders = index.array("labels.keys"), index.array("labels.products")
            self._prices, self._stock = index.array("prices"), index.array("stock")

    def _allowed(self, filters: Filters) -> Allowed | None:
        if filters == Filters():
            return None
        check_filterable(filters, self._names)
        allowed = np.ones(self._size, np.bool_)
        for keys in wanted_labels(filters):
            labelled = np.zeros(self._size, np.bool_)
            for key in map(np.uint64, keys):
                start, end = self._keys.searchsorted(key), self._keys.searchsorted(key, "right")
                labelled[self._holders[start:end]] = True
            allowed &= labelled
        if filters.in_stock:
            allowed &= self._stock
        if filters.min_price is not None:
            allowed &= self._prices >= filters.min_price
        if filters.max_price is not None:
            allowed &= self._prices <= filters.max_price
        return allowed


@lru_cache(maxsize=1 << 16)
def _keys_of_cell(name: str, cell: str) -> tuple[int, ...]:
    """`Home > Bath > Mats` is found by each of its levels, and by each path from the top."""
    levels = _levels(name, cell)
    paths = accumulate(levels, lambda path, level: f"{path} > {level}")
    return tuple(_key(name, label) for label in (*levels, *paths))


def _levels(name: str, text: str) -> list[str]:
    levels = text.split(">") if name == "category" else [text]
    return [plain for level in levels if (plain := fold(normalise(level)).strip())]


def _key(name: str, label: str) -> int:
    return term_key(f"{name}:{label}")
