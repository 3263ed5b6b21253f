"""An HTTP request's parameters, as a query."""

import time
from typing import TYPE_CHECKING

from ...core.errors import InputError
from ...core.stages import TOP_K, Filters, Selection
from ...services.search.offers import price_bound
from ..answers import Query
from ..engine_query import check_fields

if TYPE_CHECKING:
    from multidict import MultiMapping

MAX_TIMEOUT_MS = 60_000
_FLAGS = {"": True, "1": True, "true": True, "0": False, "false": False}
_SELECTING = frozenset(
    (
        "size",
        "offset",
        "category",
        "brand",
        "in_stock",
        "min_price",
        "max_price",
        "titles",
        "scores",
    )
)


def read_query(given: "MultiMapping[str]") -> Query:
    if "q" not in given:
        raise InputError("give the query as the parameter q")
    return Query(
        given["q"],
        given.get("lang", ""),
        given.get("variant", ""),
        _flag(given, "bypass_cache"),
        _flag(given, "details"),
        _flag(given, "explain"),
        None if _SELECTING.isdisjoint(given) else _selection(given),
        given.get("key", ""),
    )


def read_deadline(given: "MultiMapping[str]") -> float | None:
    if "timeout_ms" not in given:
        return None
    if not 1 <= (milliseconds := _number(given, "timeout_ms", 0)) <= MAX_TIMEOUT_MS:
        raise InputError(f"timeout_ms is from 1 to {MAX_TIMEOUT_MS}")
    return time.monotonic() + milliseconds / 1000


def read_fields(given: "MultiMapping[str]") -> list[str]:
    fields = [field.strip() for text in given.getall("fields", ()) for field in text.split(",")]
    check_fields(fields)
    return fields


def _selection(given: "MultiMapping[str]") -> Selection:
    filters = Filters(
        tuple(given.getall("category", ())),
        tuple(given.getall("brand", ())),
        _flag(given, "in_stock"),
        price_bound(given.get("min_price")),
        price_bound(given.get("max_price")),
    )
    size, offset = _number(given, "size", TOP_K), _number(given, "offset", 0)
    return Selection(size, offset, filters, _flag(given, "titles"), _flag(given, "scores"))


def _flag(given: "MultiMapping[str]", name: str) -> bool:
    if (value := _FLAGS.get(given.get(name, "false").lower())) is None:
        raise InputError(f"{name} must be true or false")
    return value


def _number(given: "MultiMapping[str]", name: str, default: int) -> int:
    try:
        return int(given.get(name, default))
    except ValueError:
        raise InputError(f"{name} must be a whole number") from None
