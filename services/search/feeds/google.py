"""Google Merchant Center feeds, as a table or as XML."""

from dataclasses import replace

from ....core.tables import Table
from .feed import Feed
from .plain import PLAIN

_TAXONOMY = "google_product_category"


def _without_category_numbers(table: Table, language: str) -> Table:
    """Google takes a category's path or its number, and no shopper types the number."""
    if _TAXONOMY not in table.columns:
        return table
    paths = ["" if cell.isdigit() else cell for cell in table.columns[_TAXONOMY]]
    return replace(table, columns=table.columns | {_TAXONOMY: paths})


GOOGLE = Feed(
    "Google Merchant feed",
    headers=[("id", "title", mark) for mark in ("link", "mpn", "product_type", _TAXONOMY)],
    sources={
        **PLAIN.sources,
        "category": ("category", "product_type", _TAXONOMY),
        "description": ("description", "summary"),
        "sku": ("sku", "mpn"),
    },
    products=_without_category_numbers,
)
