"""The products of Amazon's Shopping Queries data set (ESCI)."""

import logging
from itertools import compress

from ....core.errors import InputError
from ....core.tables import Table
from .feed import Feed
from .plain import PLAIN

_LOCALES = {"en": "us", "ja": "jp"}  # where they differ from the language's code
_log = logging.getLogger(__name__)


def _one_locale(table: Table, language: str) -> Table:
    """The file holds three stores, which share IDs."""
    locales = table.columns.get("product_locale", [])
    if len(set(locales)) < 2:
        return table
    wanted = _LOCALES.get(language, language)
    kept = [locale == wanted for locale in locales]
    if not any(kept):
        raise InputError(f"{table.path} has no products with the product_locale {wanted}")
    _log.warning(
        "%s: rows left out, as their product_locale is not %s: %d",
        table.path,
        wanted,
        kept.count(False),
    )
    columns = {name: list(compress(cells, kept)) for name, cells in table.columns.items()}
    return Table(table.path, columns, list(compress(table.lines, kept)))


ESCI = Feed(
    "ESCI table",
    headers=[("product_id", "product_title")],
    sources={
        **PLAIN.sources,
        "id": ("product_id",),
        "title": ("product_title",),
        "brand": ("brand", "product_brand"),
        "description": ("description", "product_description", "product_bullet_point"),
        "options": ("product_color",),
    },
    products=_one_locale,
)
