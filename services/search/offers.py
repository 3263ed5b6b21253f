"""Prices and stock, as people and exports write them."""

import math
import re
from collections.abc import Sequence

from ...core.errors import InputError

# One amount, with perhaps a currency before or after it.
_PRICE = re.compile(r"[^\d+-]{0,8}?(\d+(?:[\s'’.,]\d+)*|(?<!\w)[.,]\d+)(?:[.,][-–]+)?\D{0,12}")
_WHOLE = re.compile(r"\d*|\d{1,3}(?:\D\d{2,3})*\D\d{3}")  # India groups in twos
_CENTS_AFTER_POINT = re.compile(r"\d\.\d\d?(?![\d.,])")
_QUANTITY = re.compile(r"[<>]?\s*(-?\d[\d.,]*)\+?")
_IN_STOCK = {"instock", "limitedavailability", "lowstock", "available", "yes", "y", "true"}
_NOT_IN_STOCK = {"outofstock", "soldout", "preorder", "backorder", "discontinued", "unavailable"}
_STOCK_WORDS = dict.fromkeys(_IN_STOCK, True) | dict.fromkeys(
    {*_NOT_IN_STOCK, "no", "n", "false"}, False
)


def read_price(text: str, decimal_point: bool = True) -> float:
    """NaN if the text is not one amount. `decimal_point` says that 1.299 is not 1299."""
    if not (match := _PRICE.fullmatch(text.strip())):
        return math.nan
    whole, cents = match[1], "0"
    if (last := max(whole.rfind("."), whole.rfind(","))) >= 0:
        before, mark, after = whole[:last], whole[last], whole[last + 1 :]
        may_group = len(after) == 3 and before.isdigit() and len(before) < 4 and int(before) > 0
        groups = mark in before or (may_group and not (mark == "." and decimal_point))
        if not groups:
            whole, cents = before, after
    if not (_WHOLE.fullmatch(whole) and cents.isdigit()):
        return math.nan
    return float(re.sub(r"\D", "", whole) + "." + cents)


def read_prices(cells: Sequence[str]) -> list[float]:
    """A column that has 12.50 anywhere uses the point for decimals."""
    decimal_point = any(map(_CENTS_AFTER_POINT.search, cells))
    prices = {cell: read_price(cell, decimal_point) for cell in set(cells)}
    return [prices[cell] for cell in cells]


def price_bound(text: str | None) -> float | None:
    """One end of a price filter; an empty one is open."""
    if not text:
        return None
    if math.isnan(price := read_price(text)):
        raise InputError(f"{text[:40]!r} is not a price: write it as in 19.99")
    return price


def read_stock(text: str) -> bool | None:
    """From a quantity or a word; None if it is neither."""
    if quantity := _QUANTITY.fullmatch(text):
        return not quantity[1].startswith("-") and bool(quantity[1].strip("0.,"))
    return _STOCK_WORDS.get(re.sub(r"[\s_-]", "", text.rpartition("/")[2].lower()))
