"""A store's products, read from its file."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ...core.errors import InputError
from ...core.tables import read_table

DEFAULT_WEIGHTS = {
    "title": 1.0,
    "brand": 0.5,
    "category": 0.3,
    "description": 0.1,
    "sku": 1.0,
    "barcode": 1.0,
}


@dataclass(frozen=True)
class Catalog:
    """Products in the order of their IDs, which is how ties are broken."""

    ids: list[str]
    fields: dict[str, list[str]]  # the searched columns, title first
    weights: dict[str, float]


def read_catalog(path: Path, weights: Mapping[str, float] | None = None) -> Catalog:
    """`weights` adds to and overrides the default fields; 0 leaves one out."""
    weights = {name.lower(): weight for name, weight in (weights or {}).items()}
    table = read_table(path, ("id", "title", *weights))
    ids = table.columns["id"]
    seen: dict[str, int] = {}
    for product_id, line in zip(ids, table.lines, strict=True):
        if not product_id:
            raise InputError(f"{path}, line {line}: the product has no ID")
        if seen.setdefault(product_id, line) != line:
            raise InputError(
                f"{path}, line {line}: ID {product_id} is also on line {seen[product_id]}"
            )
    if not any(table.columns["title"]):
        raise InputError(f"{path} has nothing to index: no product has a title")
    used = {
        name: weight
        for name, weight in (DEFAULT_WEIGHTS | weights).items()
        if name in table.columns and (weight or name == "title")
    }
    order = sorted(range(len(ids)), key=ids.__getitem__)
    fields = {name: [table.columns[name][row] for row in order] for name in used}
    return Catalog([ids[row] for row in order], fields, used)
