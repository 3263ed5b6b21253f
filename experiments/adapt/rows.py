"""The store's queries and pairs, split into those to learn from and those to measure on."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from ...core.errors import InputError
from ...core.folders import fingerprint
from ...core.tables import read_one_of
from ...core.text import fold, normalise
from ...evaluation.pairs import Pair, pairs_of

MOST_QUERIES = 30_000  # the most searched
_HELD_OUT_SHARE = 0.1
_MOST_HELD_OUT = 1000


class Rows(NamedTuple):
    searches: dict[str, int]  # by query
    pairs: list[Pair]


def read_store_pairs(path: Path) -> list[Pair]:
    """Test pairs, or translations under `source` and `target`."""
    table = read_one_of(path, [("typed", "right"), ("source", "target")])
    if {"typed", "right"} <= table.columns.keys():
        return pairs_of(table)
    sources = pairs_of(table, "source", "source")
    targets = map(normalise, table.columns["target"])
    # A glossary sheet that is only partly filled in will do.
    pairs = [p._replace(reference=t) for p, t in zip(sources, targets, strict=True) if t]
    if not pairs:
        raise InputError(f"{path} has no row with a target")
    return pairs


def split(searches: Counter[str], pairs: list[Pair]) -> tuple[Rows, Rows]:
    """The rows to learn from, and those held out. No query is on both sides."""
    commonest = dict(searches.most_common(MOST_QUERIES))
    held = _drawn(pair.right for pair in pairs)
    held |= _drawn(commonest) - {fold(text) for pair in pairs for text in pair[:2]}
    held |= {fold(pair.typed) for pair in pairs if fold(pair.right) in held}
    learned, held_out = Rows({}, []), Rows({}, [])
    for query, count in commonest.items():
        (held_out if fold(query) in held else learned).searches[query] = count
    for pair in pairs:
        (held_out if held & {fold(pair.typed), fold(pair.right)} else learned).pairs.append(pair)
    return learned, held_out


def _drawn(queries: Iterable[str]) -> set[str]:
    shuffled = sorted(set(map(fold, queries)), key=fingerprint)
    return set(shuffled[: min(int(_HELD_OUT_SHARE * len(shuffled)), _MOST_HELD_OUT)])
