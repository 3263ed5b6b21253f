"""Real query pairs with their known terms cut out, so that any other term can take the place.

Most of the vocabulary never occurs in a translated query. In a template it is seen in context,
with the reordering that real queries need.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import NamedTuple

from .examples import Pair

_LONGEST_TERM = 5
_MOST_SLOTS = 3


class Filler(NamedTuple):
    slot: str  # noun, nouns, modifier or name
    source: str
    target: str


def make_templates(pairs: Iterable[Pair], terms: Iterable[Filler]) -> list[Pair]:
    by_source = defaultdict(list)
    for term in terms:
        by_source[term.source].append(term)
    templates = []
    for source, target in pairs:
        found = list(_shared_terms(source, target, by_source))[:_MOST_SLOTS]
        for count in range(1, len(found) + 1):
            for chosen in combinations(found, count):
                cut = f" {source} ", f" {target} "
                for number, (slot, *sides) in enumerate(chosen):
                    hole = f" {{{slot}{number}}} "
                    cut = (
                        cut[0].replace(f" {sides[0]} ", hole, 1),
                        cut[1].replace(f" {sides[1]} ", hole, 1),
                    )
                if cut[0].count("{") == cut[1].count("{") == count:
                    templates.append((cut[0].strip(), cut[1].strip()))
    return templates


def _shared_terms(source: str, target: str, by_source: dict[str, list[Filler]]) -> Iterator[Filler]:
    """The longest terms, left to right, whose translation stands in `target`."""
    words = source.split()
    at = 0
    while at < len(words):
        spans = (
            " ".join(words[at:end]) for end in range(min(at + _LONGEST_TERM, len(words)), at, -1)
        )
        terms = (term for span in spans for term in by_source.get(span, ()))
        term = next((term for term in terms if f" {term.target} " in f" {target} "), None)
        if term:
            yield term
        at += len(term.source.split()) if term else 1
