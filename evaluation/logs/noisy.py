"""Test pairs made from clean queries."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

from ...core.errors import InputError
from ...core.languages import Language
from ...core.noise import KINDS
from ...core.query import MAX_QUERY_CHARACTERS
from ...core.tables import NoHeaderError, read_lines, read_one_of
from ...core.text import normalise
from ..pairs import Pair, pairs_of

# Every query is lower-cased before anything sees it, so casing is made only when asked for.
DEFAULT_KINDS = tuple(kind for kind in KINDS if kind != "casing")
_TRIES = 20


class Noisy(NamedTuple):
    typed: str
    right: str
    reference: str
    query_id: str
    kind: str


def read_clean(path: Path, lang: str) -> list[Pair]:
    """A list of queries, or a table's with their references and IDs. Each comes once."""
    try:
        table = read_one_of(
            path,
            [
                ["right", "typed"],
                ["query_id", lang],
                ["query", "reference"],
                ["query", "query_id"],
                ["right", "reference"],
            ],
        )
        column = next(name for name in ("right", lang, "query") if name in table.columns)
        clean = pairs_of(table, column, column)
    except NoHeaderError:
        clean = [Pair(query, query) for query in map(normalise, read_lines(path)) if query]
    if not clean:
        raise InputError(f"{path} holds no queries")
    if long := next((pair.right for pair in clean if len(pair.right) > MAX_QUERY_CHARACTERS), ""):
        raise InputError(f"{path}: {long[:30]!r}… has over {MAX_QUERY_CHARACTERS} characters")
    return list({pair.right: pair for pair in clean}.values())


def check_kinds(kinds: Iterable[str]) -> None:
    if unknown := [kind for kind in kinds if kind not in KINDS]:
        raise InputError(f"no kind of noise is named {unknown[0]!r}: there are {', '.join(KINDS)}")


def add_noise(
    clean: Iterable[Pair], kinds: Sequence[str], language: Language, seed: int, every_kind: bool
) -> Iterator[Noisy]:
    """For each query, a row of one of the kinds that can change it, or a row of each."""
    for pair in clean:
        # Seeded by query and kind, so that a row stays the same when others come or go.
        order = sorted(kinds, key=lambda kind: Random(f"{seed} order {kind} {pair.right}").random())
        for kind in order:
            rng = Random(f"{seed} {kind} {pair.right}")
            tries = (KINDS[kind](pair.right, language, rng) for _ in range(_TRIES))
            if typed := next((text for text in tries if text != pair.right), ""):
                yield Noisy(typed, pair.right, pair.reference, pair.query_id, kind)
                if not every_kind:
                    break
