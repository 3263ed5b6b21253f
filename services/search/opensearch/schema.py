"""What one load of a catalog looks like in OpenSearch. Once loaded, it never changes."""

from typing import Any

from ....core.errors import InputError
from ....core.settings import Settings, checked
from ..index import FORMAT_VERSION

SCHEMA_VERSION = 1
TERMS = "terms"  # by term number, BM25 without the idf
RANK = "rank"  # the product's place in the order of IDs, which breaks ties
LABELS = "labels"  # the keys of its brand and categories
PRICE = "price"
STOCK = "in_stock"


class Stamp(Settings):
    """In the mapping's `_meta`. It names its own index, so a user's clone is not taken for ours."""

    index: str
    alias: str
    versions: tuple[int, int] = (SCHEMA_VERSION, FORMAT_VERSION)
    language: str
    products: int
    weights: dict[str, float]  # by field
    filters: tuple[str, ...] = ()
    vocabulary_parts: int
    fingerprint: str


def index_body(stamp: Stamp) -> dict[str, Any]:
    """Shards and replicas are left to the cluster's defaults and index templates."""
    return {
        "settings": {"refresh_interval": -1},
        "mappings": {
            "_meta": {"shopglot": stamp.model_dump()},
            "_source": {"excludes": [TERMS]},
            "dynamic": "strict",
            "properties": {
                "id": {"type": "keyword", "doc_values": False},
                "title": {"type": "text", "index": False},
                RANK: {"type": "integer"},
                LABELS: {"type": "keyword", "doc_values": False},
                PRICE: {"type": "double"},
                STOCK: {"type": "boolean"},
                TERMS: {"type": "rank_features"},
                "vocabulary": {"type": "binary"},
            },
        },
    }


def is_ours(index: str, mappings: dict[str, Any], alias: str) -> bool:
    """Whether shopglot, in any release, made this index for this alias."""
    stamp = mappings.get("_meta", {}).get("shopglot")
    return isinstance(stamp, dict) and (stamp.get("index"), stamp.get("alias")) == (index, alias)


def read_stamp(index: str, mappings: dict[str, Any]) -> Stamp:
    fields = mappings["_meta"]["shopglot"]
    if fields.get("versions") != [SCHEMA_VERSION, FORMAT_VERSION]:
        raise InputError(
            f"another release of shopglot loaded the OpenSearch index {index}: use that release,"
            " or run shopglot index again"
        )
    return checked(Stamp, fields, f"the OpenSearch index {index}")
