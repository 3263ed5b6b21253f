"""The products of Wayfair's WANDS data set."""

from .feed import Feed
from .plain import PLAIN

WANDS = Feed(
    "WANDS table",
    headers=[("product_id", "product_name")],
    sources={
        **PLAIN.sources,
        "id": ("product_id",),
        "title": ("product_name",),
        "category": ("category", "product_class", "category_hierarchy"),
        "description": ("description", "product_description"),
    },
)
