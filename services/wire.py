"""The messages that several contracts share, to and from their Python forms.

Inner messages are written as dictionaries: protobuf would build a message, and then copy it.
"""

from collections.abc import Iterable
from typing import Any

from shopglot.v1 import query_pb2, status_pb2

from ..core.errors import InputError
from ..core.query import MAX_QUERY_CHARACTERS, Kind, Token
from ..core.stages import TOP_K, Alternative, Filters, Group, Selection, Snapshot, Usage

Fields = dict[str, Any]

_KINDS = {kind.value: kind for kind in Kind}


def write_tokens(tokens: Iterable[Token]) -> list[Fields]:
    return [
        {"text": text, "kind": kind, "gap": gap, "target": target, "guess": guess}
        for text, kind, gap, target, guess in tokens
    ]


def read_tokens(messages: Iterable[query_pb2.Token]) -> tuple[Token, ...]:
    tokens = tuple(
        [Token(m.text, _KINDS.get(m.kind, Kind.WORD), m.gap, m.target, m.guess) for m in messages]
    )
    characters = 0
    for token in tokens:
        if not token.text:
            raise InputError("a token is empty")
        characters += len(token.text) + len(token.guess)
    # Above a query's limit, as normalising, correcting and guessing lengthen it.
    if characters > 3 * MAX_QUERY_CHARACTERS:
        raise InputError(f"a task is longer than {3 * MAX_QUERY_CHARACTERS} characters")
    return tokens


def write_groups(groups: Iterable[Group]) -> list[Fields]:
    return [
        {
            "source": source,
            "alternatives": [{"text": text, "weight": weight} for text, weight in alternatives],
            "negated": negated,
        }
        for source, alternatives, negated in groups
    ]


def read_groups(messages: Iterable[query_pb2.Group]) -> tuple[Group, ...]:
    return tuple(
        [
            Group(
                m.source, tuple([Alternative(a.text, a.weight) for a in m.alternatives]), m.negated
            )
            for m in messages
        ]
    )


def write_selection(selection: Selection) -> query_pb2.Selection:
    size, offset, filters, titles, scores = selection
    return query_pb2.Selection(
        size=size,
        offset=offset,
        filters=query_pb2.Filters(**filters._asdict()),
        titles=titles,
        scores=scores,
    )


def read_selection(message: query_pb2.Selection) -> Selection:
    given = message.filters
    filters = Filters(
        tuple(given.categories),
        tuple(given.brands),
        given.in_stock,
        given.min_price if given.HasField("min_price") else None,
        given.max_price if given.HasField("max_price") else None,
    )
    size = message.size if message.HasField("size") else TOP_K
    return Selection(size, message.offset, filters, message.titles, message.scores)


def write_snapshot(snapshot: Snapshot) -> status_pb2.Snapshot:
    return status_pb2.Snapshot(**snapshot._asdict())


def read_snapshot(message: status_pb2.Snapshot) -> Snapshot:
    return Snapshot(message.fingerprint, tuple(message.models), message.catalog_language)


def write_usage(usage: Usage) -> status_pb2.Usage:
    return status_pb2.Usage(**usage._asdict())


def read_usage(message: status_pb2.Usage) -> Usage:
    return Usage(message.service, message.instance, message.cpu_seconds, message.rss_bytes)
