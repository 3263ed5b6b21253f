"""Shopify's product export: a product's first row, then one for each further variant or image."""

import math
from collections.abc import Collection

from ....core.errors import InputError
from ....core.tables import Table
from ..offers import read_prices, read_stock
from .feed import Feed

_HANDLES = ("handle", "url_handle")
_MARKS = ("variant_sku", "body_(html)", "option1_value")
_OPTIONS = ("option1_value", "option2_value", "option3_value")
_NO_OPTION = "Default Title"  # the option of a product that has none
_PRICES = ("variant_price", "price")
_QUANTITIES = ("variant_inventory_qty", "inventory_quantity")
_TRACKERS = ("variant_inventory_tracker", "inventory_tracker")
_POLICIES = ("variant_inventory_policy", "continue_selling_when_out_of_stock")


def _merge_variants(table: Table, language: str) -> Table:
    handles = next(table.columns[name] for name in _HANDLES if name in table.columns)
    rows_of: dict[str, list[int]] = {}
    for row, handle in enumerate(handles):
        if not handle:
            raise InputError(f"{table.path}, line {table.lines[row]}: the product has no handle")
        rows_of.setdefault(handle, []).append(row)
    for handle, rows in rows_of.items():
        _check_one_title(table, handle, rows)

    def merged(*columns: list[str]) -> list[str]:
        values = ((cells[row] for cells in columns for row in rows) for rows in rows_of.values())
        return [" ".join(v for v in dict.fromkeys(own) if v and v != _NO_OPTION) for own in values]

    columns = {name: merged(cells) for name, cells in table.columns.items()}
    columns["option_values"] = merged(*(table.columns[n] for n in _OPTIONS if n in table.columns))
    columns |= _offers(table, rows_of.values())
    return Table(table.path, columns, [table.lines[rows[0]] for rows in rows_of.values()])


def _offers(table: Table, products: Collection[list[int]]) -> dict[str, list[str]]:
    """A product has its cheapest variant's price, and is in stock if any variant can be bought."""

    def column(names: tuple[str, ...]) -> list[str]:
        return next((table.columns[name] for name in names if name in table.columns), [])

    written, quantities, trackers, policies = map(
        column, (_PRICES, _QUANTITIES, _TRACKERS, _POLICIES)
    )

    def can_be_bought(row: int) -> bool:
        is_variant = quantities[row] or (written and written[row])  # and no further image
        untracked = trackers and not trackers[row]
        oversold = policies and policies[row].lower() in ("continue", "true")
        return bool(is_variant and (untracked or oversold or read_stock(quantities[row])))

    offers = {}
    if written:
        prices = [math.inf if math.isnan(price) else price for price in read_prices(written)]
        offers["lowest_price"] = [written[min(rows, key=prices.__getitem__)] for rows in products]
    if quantities:
        offers["can_be_bought"] = [str(any(map(can_be_bought, rows))) for rows in products]
    return offers


def _check_one_title(table: Table, handle: str, rows: list[int]) -> None:
    titles = table.columns["title"]
    titled = [row for row in rows if titles[row]]
    if not titled:
        raise InputError(
            f"{table.path}, line {table.lines[rows[0]]}: no row gives {handle} a title"
        )
    for row in titled:
        if titles[row] != titles[titled[0]]:
            raise InputError(
                f"{table.path}, line {table.lines[row]}: handle {handle} is also on line"
                f" {table.lines[titled[0]]}, with another title"
            )


SHOPIFY = Feed(
    "Shopify export",
    headers=[*(("handle", "title", mark) for mark in _MARKS), ("url_handle", "title")],
    sources={
        "id": _HANDLES,
        "title": ("title",),
        "brand": ("vendor",),
        "category": ("type", "product_category"),
        "description": ("body_(html)", "body_html", "description"),
        "tags": ("tags",),
        "options": ("option_values",),
        "sku": ("variant_sku", "sku"),
        "barcode": ("variant_barcode", "variant_barcodes", "barcode", "barcodes"),
        "price": ("lowest_price",),
        "stock": ("can_be_bought",),
    },
    products=_merge_variants,
)
