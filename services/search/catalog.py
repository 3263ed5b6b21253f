"""A store's products, read from its file."""

import logging
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from ...core.errors import InputError
from ...core.tables import NoHeaderError, Table, check_length, column_name, read_one_of
from .cells import barcodes, bare_codes, is_rounded, without_html
from .facets import LABEL_FIELDS, NO_FACETS, Facets
from .feeds import FEEDS, PLAIN, Feed
from .offers import read_price, read_prices, read_stock

DEFAULT_WEIGHTS = {
    "title": 1.0,
    "brand": 0.5,
    "category": 0.3,
    "tags": 0.3,
    "options": 0.3,
    "description": 0.1,
    "sku": 1.0,
    "barcode": 1.0,
}
# Both travel in answers, which must fit a message.
MAX_ID_LENGTH = 256
MAX_TITLE_LENGTH = 5_000

_CODES = {"id": bare_codes, "sku": bare_codes, "barcode": barcodes}
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Catalog:
    """Products in the order of their IDs, which is how ties are broken."""

    ids: list[str]
    fields: dict[str, list[str]]  # the searched columns, title first
    weights: dict[str, float]
    facets: Facets = NO_FACETS


def read_catalog(
    path: Path,
    weights: Mapping[str, float] | None = None,
    columns: Mapping[str, str] | None = None,
    language: str = "en",
) -> Catalog:
    """`weights` adds to and overrides the default fields; 0 leaves one out. `columns` gives the
    column of any field that goes by another name in the file."""
    weights = {column_name(name): weight for name, weight in (weights or {}).items()}
    columns = {column_name(field): column_name(name) for field, name in (columns or {}).items()}
    known = ["id", *DEFAULT_WEIGHTS, "price", "stock"]
    if unknown := columns.keys() - {*known, *weights}:
        raise InputError(f"there is no field {min(unknown)}: choose among {', '.join(known)}")
    feed, table = _recognise(path, columns)
    table = feed.products(table, language)
    sources = {field: [field] for field in weights} | dict(feed.sources)
    sources |= {field: [name] for field, name in columns.items()}
    found = {field: [n for n in names if n in table.columns] for field, names in sources.items()}
    for field in (*columns, *weights):
        if not found[field] and weights.get(field) != 0:
            raise InputError(
                f"{path} has no column {sources[field][0]}: it has {', '.join(table.columns)}"
            )
    used = {
        field: weight
        for field, weight in (DEFAULT_WEIGHTS | weights).items()
        if found.get(field) and (weight or field == "title")
    }
    cells = {field: _field(table, field, found[field]) for field in ("id", *used)}
    _check(replace(table, columns=cells))
    order = sorted(range(len(table)), key=cells["id"].__getitem__)
    ordered = {field: [column[row] for row in order] for field, column in cells.items()}
    facets = _facets(table, found, order)
    return Catalog(ordered["id"], {field: ordered[field] for field in used}, used, facets)


def _facets(table: Table, found: Mapping[str, list[str]], order: list[int]) -> Facets:
    """A column with nothing to read in it counts as missing."""
    labels = {}
    for field in LABEL_FIELDS:
        columns = [table.columns[name] for name in found.get(field, ())]
        if any(map(any, columns)):
            labels[field] = [tuple(without_html(c[row]) for c in columns) for row in order]
    cells = {f: _field(table, f, found[f]) if found.get(f) else [] for f in ("price", "stock")}
    offers = replace(table, columns=cells)
    _warn(
        offers,
        "price",
        lambda cell: bool(cell) and math.isnan(read_price(cell)),
        "the price is not one amount, so price filters leave the product out",
    )
    _warn(
        offers,
        "stock",
        lambda cell: bool(cell) and read_stock(cell) is None,
        "the stock is no quantity, yes, no or availability, so it counts as none",
    )
    prices, stock = read_prices(cells["price"]), list(map(read_stock, cells["stock"]))
    return Facets(
        labels,
        [] if all(map(math.isnan, prices)) else [prices[row] for row in order],
        [bool(stock[row]) for row in order] if set(stock) - {None} else [],
    )


def _recognise(path: Path, columns: Mapping[str, str]) -> tuple[Feed, Table]:
    named = (columns.get("id", "id"), columns.get("title", "title"))
    feeds = [*FEEDS, replace(PLAIN, headers=[named])]
    try:
        table = read_one_of(path, [named, *(header for feed in FEEDS for header in feed.headers)])
    except NoHeaderError as error:
        raise InputError(
            f"{error}. To name other columns, run shopglot index with --column id=COLUMN"
            " --column title=COLUMN"
        ) from error
    return next(feed for feed in feeds if feed.fits(table)), table


def _field(table: Table, field: str, names: list[str]) -> list[str]:
    """For each product, the first of the columns that it fills; of codes, all."""
    cells, *others = (list(map(_CODES.get(field, without_html), table.columns[n])) for n in names)
    for other in others:
        pairs = zip(cells, other, strict=True)
        if field in ("sku", "barcode"):
            cells = [" ".join(dict.fromkeys(pair)).strip() for pair in pairs]
        else:
            cells = [first or second for first, second in pairs]
    return cells


def _check(products: Table) -> None:
    path = products.path
    check_length(products, "id", MAX_ID_LENGTH)
    check_length(products, "title", MAX_TITLE_LENGTH)
    seen: dict[str, int] = {}
    for row, product_id in enumerate(products.columns["id"]):
        if not product_id:
            raise InputError(f"{path}, line {products.lines[row]}: the product has no ID")
        if (first := seen.setdefault(product_id, row)) != row:
            raise InputError(
                f"{path}, line {products.lines[row]}: ID {product_id} is also on line"
                f" {products.lines[first]}"
            )
    if not any(products.columns["title"]):
        raise InputError(f"{path} has nothing to index: no product has a title")
    _warn(products, "title", lambda title: not title, "the product has no title")
    for field in _CODES:
        _warn(
            products, field, is_rounded, f"a spreadsheet has rounded the {field}: save it as text"
        )


def _warn(products: Table, field: str, is_faulty: Callable[[str], bool], fault: str) -> None:
    rows = [row for row, cell in enumerate(products.columns.get(field, ())) if is_faulty(cell)]
    if rows:
        others = f" (and {len(rows) - 1} more)" if len(rows) > 1 else ""
        _log.warning("%s, line %d%s: %s", products.path, products.lines[rows[0]], others, fault)
