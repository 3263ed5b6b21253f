"""Typed and right pairs for which the log itself is the evidence."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from ...core.text import fold
from .frequencies import Frequencies
from .likeness import Likeness
from .reader import Log, seconds_between

RETYPING_SECONDS = 120


class Found(NamedTuple):
    typed: str
    right: str
    source: str  # reformulation, frequency or corrector
    typed_searches: int
    right_searches: int
    retyped: int = 0  # how often a shopper went from the one to the other


def mine(log: Log, likeness: Likeness) -> list[Found]:
    """At most one right form for each query, the most searched first."""
    frequencies = Frequencies(log.counts, likeness)
    retyped: dict[str, tuple[str, int]] = {}
    steps = Counter(_retypings(log))
    for (typed, right), times in steps.most_common():
        if (
            typed not in retyped
            and times > steps[right, typed]
            and _mends(typed, right, frequencies, likeness)
        ):
            retyped[typed] = right, times
    found = []
    for typed, searches in log.counts.items():
        right, times = retyped.get(typed, (typed, 0))
        right = retyped.get(right, (right, 0))[0]  # some shoppers need two tries
        if (right := frequencies.corrected(right)) != typed:
            source = "reformulation" if times else "frequency"
            found.append(Found(typed, right, source, searches, log.counts[right], times))
    return most_searched_first(found)


def most_searched_first(found: list[Found]) -> list[Found]:
    return sorted(found, key=lambda pair: (-pair.typed_searches, pair.typed))


def _retypings(log: Log) -> Iterator[tuple[str, str]]:
    """Searches that led to nothing, each with the one that soon followed it."""
    for visit in log.visits:
        for first, second in pairwise(visit):
            if first.query == second.query or first.click or first.add:
                continue
            if seconds_between(first, second) <= RETYPING_SECONDS:
                yield first.query, second.query


def _mends(typed: str, right: str, frequencies: Frequencies, likeness: Likeness) -> bool:
    """The second try may be the misspelled one, so each of its changes must be for the better."""

    def is_better(old: str, new: str) -> bool:
        if fold(old) == fold(new) and old.isascii() != new.isascii():
            return old.isascii()
        if likeness.listed(new) and not likeness.listed(old):
            return True
        return frequencies.searches(new) >= frequencies.searches(old)

    changes = likeness.changes(typed, right)
    return bool(changes) and all(is_better(*change) for change in changes)
