"""The names that analytics tools give a log's columns, and how they write its cells."""

import math
import re
from collections.abc import Callable
from datetime import UTC, datetime
from functools import cache
from typing import TypeVar

from ...core.errors import InputError
from ...core.tables import Table

# Within a role, the first name that a table has is the one read.
NAMES = {
    role: names.split()
    for role, names in {
        "query": "query typed search_term search_query queries user_query search_terms searchterm"
        " search_keyword keyword keywords search_string query_text term search q",
        "count": "count searches total_searches search_count query_count frequency freq"
        " total_unique_searches unique_searches occurrences event_count volume n",
        "visit": "visit visit_id visitid session session_id sessionid ga_session_id visitor_id"
        " client_id user_pseudo_id user_id anonid",
        "time": "time timestamp datetime date_time event_time event_timestamp query_time querytime"
        " created_at ts date",
        "event": "event event_name event_type action action_name",
        "click": "click clicks clicked click_count has_click",
        "add": "add_to_cart add_to_carts adds_to_cart added_to_cart cart_adds add adds added atc",
        "reformulation": "reformulation reformulations reformulated search_refinements refined",
    }.items()
}
# What an `event` column calls each thing. Rows of other events are passed over.
EVENTS = {
    name: event
    for event, names in {
        "search": "search query site_search view_search_results search_submitted products_searched",
        "click": "click clicked result_click product_click product_clicked select_item",
        "add": "add add_to_cart addtocart cart_add added_to_cart product_added",
        "reformulation": "reformulation reformulate reformulated",
    }.items()
    for name in names.split()
}
NO_VALUE = frozenset(("", "-", "null", "NULL", "None", "NaN", "nan", "N/A", "\\N", "(not set)"))

_TRUTHS = dict.fromkeys(("true", "t", "yes", "y"), 1) | dict.fromkeys(("false", "f", "no", "n"), 0)
_WHOLE = re.compile(r"(\d{1,15}|[1-9]\d{0,2}(?:[,. \xa0\u202f]\d{3}){1,4})(?:\.0{1,2})?")
_LATEST_SECOND = 1e11  # a larger number counts milli-, micro- or nanoseconds

Cell = TypeVar("Cell")


def find(table: Table, role: str) -> str | None:
    return next((name for name in NAMES[role] if name in table.columns), None)


def numbers(table: Table, name: str) -> list[int]:
    return _parsed(table, name, cache(_whole_number), "a whole number, yes or no")


def seconds(table: Table, name: str) -> list[float | None]:
    return _parsed(table, name, _second, "a time like 2026-03-01 14:05:09, or Unix time")


def _parsed(table: Table, name: str, parse: Callable[[str], Cell], wanted: str) -> list[Cell]:
    cells = table.columns[name]
    parsed: list[Cell] = []
    try:
        for cell in cells:
            parsed.append(parse(cell))
    except ValueError:
        at = len(parsed)
        raise InputError(
            f"{table.path}, line {table.lines[at]}: {name} is {cells[at][:40]!r}, not {wanted}"
        ) from None
    return parsed


def _whole_number(cell: str) -> int:
    if cell in NO_VALUE:
        return 0
    if whole := _WHOLE.fullmatch(cell):
        return int(re.sub(r"\D", "", whole[1]))
    if cell.lower() in _TRUTHS:
        return _TRUTHS[cell.lower()]
    raise ValueError(cell)


def _second(cell: str) -> float | None:
    if cell in NO_VALUE:
        return None
    if "-" in cell:
        moment = datetime.fromisoformat(cell.removesuffix(" UTC"))
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    if not math.isfinite(number := float(cell)):
        raise ValueError(cell)
    while number > _LATEST_SECOND:
        number /= 1000
    return number
