"""Translations that the shipped table lacks: from the store's pairs, and by likeness."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from ...core.languages import Language
from ...core.lexicon import Lexicon
from ...core.phrases import Entry, phrase_key, word_key
from ...core.query import words_of
from ...core.text import fold
from ...evaluation.pairs import Pair
from ...training.alignment import Sentence, align
from .senses import Table, entry_of
from .titles import Titles

_SHORTEST_COGNATE = 6
_LEAST_LIKENESS = 0.75
_LEAST_TITLES = 3
_PAIR_EVIDENCE = 4  # the store's own pair counts for this many shop texts
_MOST_OLD_EVIDENCE = 12
_LONGEST_TERM = 3  # in words: a longer pair is only aligned


def cognates(words: Iterable[str], language: Language, catalog: Lexicon) -> dict[str, str]:
    """For words without a translation, the catalog's word that is spelled nearly the same."""
    stocked = [word for word in catalog.words if catalog.count(word) >= _LEAST_TITLES]
    stocked = sorted(set(stocked) - catalog.brands, key=lambda word: (-catalog.count(word), word))
    found = {}
    for word in words:
        key = fold(word_key(word, language))
        if len(key) >= _SHORTEST_COGNATE and (
            match := process.extractOne(
                key, stocked, scorer=Levenshtein.normalized_similarity, score_cutoff=_LEAST_LIKENESS
            )
        ):
            found[word] = match[0]
    return found


def from_pairs(pairs: Sequence[Pair], table: Table, language: Language, titles: Titles) -> Table:
    """The entries that the store's translations add to or change."""
    rows = [
        (keys, words)
        for pair in pairs
        if (keys := phrase_key(words_of(pair.right), language).split())
        and (words := [w for w in words_of(fold(pair.reference)) if titles.stems(w)])
    ]
    if not rows:
        return {}
    sentences = [Sentence(keys, [titles.stems(w)[0] for w in words], 1) for keys, words in rows]
    # The words that the table knows claim their translations, and leave the rest to the new ones.
    steering = [
        Sentence([key], titles.stems(text), _PAIR_EVIDENCE * share)
        for key in sorted({key for keys, _ in rows for key in keys} & table.keys())
        for text, share in table[key].translations
    ]
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for (keys, words), links in zip(rows, align(sentences + steering), strict=False):
        if len(keys) <= _LONGEST_TERM:
            counts[" ".join(keys)][" ".join(words)] += _PAIR_EVIDENCE
        for at, key in enumerate(keys if len(keys) > 1 else ()):
            linked = [j for i, j in links if i == at]
            if linked and max(linked) - min(linked) < len(linked):
                counts[key][" ".join(words[min(linked) : max(linked) + 1])] += _PAIR_EVIDENCE
    return {
        key: _merged(table.get(key, Entry(0, ())), texts, titles)
        for key, texts in counts.items()
        if not any(map(str.isdigit, key)) and language.negations.isdisjoint(key.split())
    }


def _merged(old: Entry, counts: Counter[str], titles: Titles) -> Entry:
    weight = min(old.evidence, _MOST_OLD_EVIDENCE) + 0.5
    weights = {text: weight * share for text, share in old.translations}
    for text, count in counts.items():
        weights[text] = weights.get(text, 0) + count
    return entry_of(min(old.evidence + counts.total(), 99), weights.items(), titles)
