"""A raw query log, as stores have it: a list of queries, a report, or a stream of events."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from operator import attrgetter
from pathlib import Path

from ...core.errors import InputError
from ...core.query import MAX_QUERY_CHARACTERS
from ...core.tables import NoHeaderError, Table, column_name, read_lines, read_one_of
from ...core.text import normalise
from . import columns

BEHAVIOURS = ("click", "add", "reformulation")
VISIT_PAUSE_SECONDS = 30 * 60  # a longer one starts a new visit, as web analytics count them


@dataclass(slots=True)
class Search:
    """One search or, in a report, `count` of them, and how many led to each behaviour."""

    query: str
    count: int = 1
    time: float | None = None  # in seconds
    click: int = 0
    add: int = 0
    reformulation: int = 0


@dataclass(frozen=True)
class Log:
    path: Path
    counts: Counter[str]  # searches of each normalised query
    visits: list[list[Search]] = field(default_factory=list)  # each in order of time
    # For each behaviour that the log records, the searches of each query that led to it.
    behaviours: dict[str, Counter[str]] = field(default_factory=dict)
    skipped: int = 0  # searches whose query is blank or too long to serve
    columns: dict[str, str] = field(default_factory=dict)  # the column read for each role


def read_log(path: Path) -> Log:
    table = _table(path)
    found = {role: name for role in columns.NAMES if (name := columns.find(table, role))}
    rows = _rows(table, found)
    visit_ids = table.columns[found["visit"]] if "visit" in found else [""] * len(rows)
    recorded = {name for name in BEHAVIOURS if name in found}
    if "event" in found:
        events = _events(table, found["event"])
        recorded.update(set(events) & set(BEHAVIOURS))
        if "visit" in found:
            rows, visit_ids = _searches_among(rows, visit_ids, events)
        else:
            rows = _by_query(rows, events)
            visit_ids = [""] * len(rows)
    searches = [row for row in rows if row.query and row.count]
    if not searches:
        raise InputError(f"{path} holds no searches")
    visits = _visits(rows, visit_ids)
    if "reformulation" not in recorded and any(len(visit) > 1 for visit in visits):
        recorded.add("reformulation")
        _mark_reformulations(visits)
    return Log(
        path,
        counts=_totals(searches, "count"),
        visits=visits,
        behaviours={name: _totals(searches, name) for name in BEHAVIOURS if name in recorded},
        skipped=sum(row.count for row in rows if not row.query),
        columns=found,
    )


def _table(path: Path) -> Table:
    try:
        table = read_one_of(path, [[name] for name in columns.NAMES["query"]])
        if len(table.columns) > 1:
            return table
        # Further down a plain list, someone's search for "keyword" is no header.
        first_row = table.lines[0] if table.lines else len(read_lines(path)) + 1
        if first_row <= 2:
            return table
    except NoHeaderError:
        pass
    queries = read_lines(path)
    if sum("\t" in query for query in queries) > len(queries) / 2:
        raise NoHeaderError(path, [["query"]], queries[0].split("\t"))
    return Table(path, {"query": queries}, list(range(1, len(queries) + 1)))


def _rows(table: Table, found: dict[str, str]) -> list[Search]:
    @cache
    def query(cell: str) -> str:
        unusable = len(cell) > MAX_QUERY_CHARACTERS or cell in columns.NO_VALUE
        return "" if unusable else normalise(cell)

    def numbers(role: str, default: int) -> list[int]:
        return columns.numbers(table, found[role]) if role in found else [default] * len(table)

    timed = "time" in found and "visit" in found
    return list(
        map(
            Search,
            map(query, table.columns[found["query"]]),
            numbers("count", 1),
            columns.seconds(table, found["time"]) if timed else [None] * len(table),
            numbers("click", 0),
            numbers("add", 0),
            numbers("reformulation", 0),
        )
    )


def _events(table: Table, name: str) -> list[str]:
    cells = table.columns[name]
    meanings = {cell: columns.EVENTS.get(column_name(cell), "") for cell in set(cells)}
    if cells and "search" not in meanings.values():
        raise InputError(
            f"{table.path}: no row's {name} is 'search', only such as {cells[0][:40]!r}: rename"
            " the searches, or the column if every row is one"
        )
    return [meanings[cell] for cell in cells]


def _by_query(rows: list[Search], events: list[str]) -> list[Search]:
    """Without visits, an event can be credited only to its query."""
    totals = {row.query: Search(row.query, count=0) for row in rows}
    for row, event in zip(rows, events, strict=True):
        if name := "count" if event == "search" else event:
            setattr(totals[row.query], name, getattr(totals[row.query], name) + row.count)
    return list(totals.values())


def _searches_among(
    rows: list[Search], visit_ids: list[str], events: list[str]
) -> tuple[list[Search], list[str]]:
    """Each other event is credited to its visit's latest search, of its query if it names one."""
    latest: dict[tuple[str, str], Search] = {}
    kept = []
    order = list(range(len(rows)))
    if all(row.time is not None for row in rows):
        order.sort(key=lambda at: rows[at].time or 0)
    for at in order:
        row, visit, event = rows[at], visit_ids[at], events[at]
        if event == "search":
            kept.append(at)
            latest[visit, row.query] = row
            if visit not in columns.NO_VALUE:
                latest[visit, ""] = row
        elif event and (search := latest.get((visit, row.query))) and not _paused(search, row):
            setattr(search, event, getattr(search, event) + row.count)
    return [rows[at] for at in kept], [visit_ids[at] for at in kept]


def _visits(rows: list[Search], visit_ids: list[str]) -> list[list[Search]]:
    by_id = defaultdict(list)
    for row, visit in zip(rows, visit_ids, strict=True):
        if visit not in columns.NO_VALUE and row.query and row.count:
            by_id[visit].append(row)
    return [visit for searches in by_id.values() for visit in _split_at_pauses(searches)]


def _split_at_pauses(searches: list[Search]) -> Iterator[list[Search]]:
    start = 0
    if len(searches) > 1 and all(search.time is not None for search in searches):
        searches.sort(key=attrgetter("time"))
        for at in range(1, len(searches)):
            if _paused(searches[at - 1], searches[at]):
                yield searches[start:at]
                start = at
    yield searches[start:]


def seconds_between(earlier: Search, later: Search) -> float:
    """0 in a log without times."""
    return 0 if earlier.time is None or later.time is None else later.time - earlier.time


def _paused(earlier: Search, later: Search) -> bool:
    return seconds_between(earlier, later) > VISIT_PAUSE_SECONDS


def _mark_reformulations(visits: list[list[Search]]) -> None:
    for visit in visits:
        for search, following in pairwise(visit):
            search.reformulation = int(search.query != following.query)


def _totals(searches: list[Search], name: str) -> Counter[str]:
    """A search with three clicks is one search that led to a click."""
    totals: Counter[str] = Counter()
    for search in searches:
        if number := getattr(search, name):
            totals[search.query] += min(number, search.count)
    return totals
