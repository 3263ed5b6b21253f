"""Google Merchant Center feeds, as a table or as XML."""

from dataclasses import replace

from ....core.tables import Table
from .feed import Feed
from .plain import PLAIN

_TAXONOMY = "google_product_category"
_SALE_DATES = "sale_price_effective_date"


def _products(table: Table, language: str) -> Table:
    return _without_dated_sales(_without_category_numbers(table))


def _without_dated_sales(table: Table) -> Table:
    """An index outlives the dates of a sale."""
    if not table.columns.keys() >= {"sale_price", _SALE_DATES}:
        return table
    prices = ["" if dates else price for price, dates in table.rows("sale_price", _SALE_DATES)]
    return replace(table, columns=table.columns | {"sale_price": prices})


def _without_category_numbers(table: Table) -> Table:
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
        "price": ("sale_price", "price"),
    },
    products=_products,
)
