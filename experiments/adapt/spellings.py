"""Teaching a speller the store's words, but not its shoppers' typos."""

import math
import shutil
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from ...core.lexicon import LEXICON_FILE, Lexicon, lexicon_word, write_lexicon
from ...core.query import tokenize
from ...core.spelling import SPELLING_FILE
from ...core.text import fold
from ...evaluation.pairs import Pair

# The searches, and the different queries, that make a word of a string which no lexicon lists:
_LEAST_IF_KEPT = (3, 2)  # if the corrector leaves it alone
_LEAST_IF_CHANGED = (10, 3)  # if the corrector takes it for a typo
_LEAD = 3  # how many times as common as any look-alike it must be
_LOG_SHARE = 0.5  # the most that a log weighs, against the speller's own counts


class Logged(NamedTuple):
    """A query of the log, as the shipped models read it."""

    typed: str
    searches: int
    corrected: str
    translation: str


def store_words(
    log: Sequence[Logged], pairs: Sequence[Pair], speller: Lexicon, catalog: Lexicon
) -> set[str]:
    """What the speller lacks and shoppers mean: brands that they search for, and jargon."""
    searches: Counter[str] = Counter()
    queries: Counter[str] = Counter()
    changed: set[str] = set()
    for row in log:
        typed = set(_words(row.typed))
        searches.update(dict.fromkeys(typed, row.searches))
        queries.update(typed)
        changed |= typed - set(_words(row.corrected))
    right = {word for pair in pairs for word in _words(pair.right)}
    wrong = {word for pair in pairs for word in _words(pair.typed)} - right
    unaccented = {fold(word) for word in speller.words}
    seen = list(searches)

    def is_meant(word: str) -> bool:
        if word in wrong or fold(word) in unaccented:
            return False
        if catalog.count(word):
            return word in catalog.brands and word not in changed
        least_searches, least_queries = _LEAST_IF_CHANGED if word in changed else _LEAST_IF_KEPT
        if searches[word] < least_searches or queries[word] < least_queries:
            return False
        edits = 1 if len(word) < 6 else 2
        near = process.extract(word, seen, scorer=OSA.distance, score_cutoff=edits, limit=None)
        rivals = {other for other, _, _ in near} - {word}
        for row in log if word in changed else ():
            if word in row.typed and word in _words(row.typed):
                rivals |= set(_words(row.corrected)) - set(_words(row.typed))
        # However many shoppers misspell a name, the catalog has it right.
        return not any(
            searches[word] < _LEAD * searches[rival]
            or (catalog.count(rival) and not speller.count(rival))
            for rival in rivals
        )

    vouched = {word for word in right if word in catalog.brands or not catalog.count(word)}
    return {w for w in vouched | set(filter(is_meant, seen)) if w and not speller.count(w)}


def as_meant(row: Logged, words: set[str]) -> Logged:
    """Without a correction that took one of the store's words for a typo."""
    lost = words.intersection(_words(row.typed)) - set(_words(row.corrected))
    return row._replace(corrected=row.typed, translation="") if lost else row


def write_fitted_speller(
    shipped: Path, draft: Path, log: Sequence[Logged], pairs: Sequence[Pair], words: set[str]
) -> None:
    """The shipped counts, plus those of the corrected log. Only `words` are new."""
    speller = Lexicon(shipped / LEXICON_FILE)
    counts = dict(zip(speller.words, speller.counts, strict=True)) | dict.fromkeys(words, 1.0)
    neighbours = Counter(dict(speller.pairs()))
    # By the root of its count, so that a few top queries do not drown the rest.
    texts = [(_words(row.corrected), math.sqrt(row.searches)) for row in log]
    texts += [(_words(pair.right), 1) for pair in pairs]
    size = sum(len(text) * weight for text, weight in texts)
    scale = min(1, _LOG_SHARE * speller.total / max(size, 1))
    for text, weight in texts:
        for word in filter(counts.__contains__, text):
            counts[word] += scale * weight
        neighbours.update(dict.fromkeys(pairwise(text), math.ceil(scale * weight)))
    write_lexicon(
        draft / LEXICON_FILE, speller.language, counts, neighbours, speller.brands, speller.joined
    )
    shutil.copyfile(shipped / SPELLING_FILE, draft / SPELLING_FILE)


def _words(text: str) -> list[str]:
    return [lexicon_word(token) for token in tokenize(text)]
