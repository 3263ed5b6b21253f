"""A store's own table, with a row for each product."""

from .feed import Feed

PLAIN = Feed(
    "table",
    headers=[("id", "title")],
    sources={
        "id": ("id",),
        "title": ("title",),
        "brand": ("brand",),
        "category": ("category",),
        "tags": ("tags",),
        "description": ("description",),
        "sku": ("sku",),
        "barcode": ("barcode", "gtin", "ean", "upc", "isbn"),
        "price": ("price",),
        "stock": ("stock", "in_stock", "availability", "quantity", "inventory"),
    },
)
