"""Phrases for two words whose senses the catalog puts side by side.

Word by word, `junta deslizante` is a sliding gasket. If titles say "slip joint", it is that.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import product
from typing import NamedTuple

from ...core.phrases import Entry
from ...core.units import UNITS
from .senses import Table, entry_of
from .titles import Titles

_WORDING_SHARE = 0.4  # at most, for the catalog's wording of a phrase that the table has
_LEAST_TITLES = 2
_TITLE_POWER = 0.6
_UNSEEN = 0.5
_LEAST_SOURCE_SHARE = 0.02
_MOST_CANDIDATES = 100_000


class Wording(NamedTuple):
    text: str
    share: float  # of its two parts, multiplied
    titles: int


def with_catalog_wordings(table: Table, titles: Titles) -> Table:
    """Each two-word phrase may also mean what titles make of its words."""
    extended = dict(table)
    for key, entry in table.items():
        words = [table.get(word) for word in key.split()]
        if len(words) == 2 and words[0] and words[1]:
            found = [
                (wording.text, _WORDING_SHARE * wording.share**0.5)
                for wording in _wordings(words[0], words[1], titles)
                if wording.titles
            ]
            if found:
                extended[key] = entry_of(entry.evidence, [*entry.translations, *found], titles)
    return extended


def collocations(
    table: Table, titles: Titles, logged: Iterable[tuple[str, str]], apart: set[str]
) -> Table:
    """New phrases, where the catalog overrules the words' likeliest senses.

    They come from the `logged` pairs of keys and from the catalog, but never from a key in `apart`.
    """
    words = {
        key: entry
        for key, entry in table.items()
        if " " not in key and key not in apart and entry.translations[0][0] not in UNITS
    }
    found = {}
    for first, second in sorted({*logged, *_back_translated(words, titles)}):
        if first == second or first not in words or second not in words:
            continue
        wordings = list(_wordings(words[first], words[second], titles))
        best = max(wordings, key=_weight, default=None)
        if best and best.titles >= _LEAST_TITLES and best is not wordings[0]:
            entry = entry_of(1, ((w.text, _weight(w)) for w in wordings), titles)
            found[f"{first} {second}"] = found[f"{second} {first}"] = entry
    return {key: entry for key, entry in found.items() if key not in table}


def _weight(wording: Wording) -> float:
    return float(wording.share * (wording.titles + _UNSEEN) ** _TITLE_POWER)


def _wordings(first: Entry, second: Entry, titles: Titles) -> Iterator[Wording]:
    """Each sense of one word with each of the other, in the order that more titles have."""
    ones, others = (
        [(text, share, stems) for text, share in e.translations if (stems := titles.stems(text))]
        for e in (first, second)
    )
    count = titles.neighbours.get
    for (one, share, stems), (other, other_share, other_stems) in product(ones, others):
        if stems[0] in other_stems or stems[-1] in other_stems:
            continue
        forward = count((stems[-1], other_stems[0]), 0)
        backward = count((other_stems[-1], stems[0]), 0)
        text = f"{one} {other}" if forward > backward else f"{other} {one}"
        held = max(forward, backward)
        if held and len(stems) + len(other_stems) > 2:
            held = min(held, len(titles.holders(text)))
        yield Wording(text, share * other_share, held)


def _back_translated(words: Table, titles: Titles) -> list[tuple[str, str]]:
    """The pairs of keys that shoppers would most likely type for the catalog's word pairs."""
    sources = _sources_by_stem(words, titles)
    expected: defaultdict[tuple[str, str], float] = defaultdict(float)
    for (one, other), count in titles.neighbours.items():
        if count >= _LEAST_TITLES and one in sources and other in sources:
            for (a, share), (b, other_share) in product(sources[one], sources[other]):
                expected[min(a, b), max(a, b)] += count**0.5 * share * other_share
    return heapq.nlargest(_MOST_CANDIDATES, expected, key=expected.__getitem__)


def _sources_by_stem(words: Table, titles: Titles) -> dict[str, list[tuple[str, float]]]:
    """The table reversed: for a stem, how likely each key is to stand for it."""
    uses: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for key, (evidence, translations) in words.items():
        for text, share in translations:
            if len(stems := titles.stems(text)) == 1:
                uses[stems[0]][key] = share * (evidence + 0.1)
    sources = {}
    for stem, by_key in uses.items():
        total = sum(by_key.values()) + 1
        shares = ((key, used / total) for key, used in by_key.items())
        sources[stem] = [(key, share) for key, share in shares if share >= _LEAST_SOURCE_SHARE]
    return sources
