"""Learning a speller: which words shoppers mean, how often, and after which others."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import pairwise
from pathlib import Path

from rapidfuzz.distance import OSA
from wordfreq import get_frequency_dict

from ..core.lexicon import LEXICON_FILE, NUMBER, lexicon_word, write_lexicon
from ..core.models import writing_model
from ..core.query import tokenize, words_of
from ..core.spelling import SPELLING_FILE, write_spelling
from ..core.text import fold, normalise
from .corpora import Corpora
from .sources import Sources

# What the general frequencies of a language weigh, in words of shop text.
_GENERAL_WORDS = 150_000
_RAREST_VOUCHED = 4e-8  # general frequency of a word that a dictionary has
_RAREST_UNVOUCHED = 1e-7
_DICTIONARY_COUNT = 0.004
_NAME_WEIGHT = 3
_TYPO_RATIO = 15  # a rare word one edit from a word this much commoner is taken for its typo
_MODEL_NUMBER = re.compile(r"[a-w]\d{1,3}")


class _Tally:
    def __init__(self) -> None:
        self.words: Counter[str] = Counter()
        self.pairs: Counter[tuple[str, str]] = Counter()
        self.glued: Counter[tuple[str, str, str]] = Counter()

    def add(self, texts: Iterable[str], weight: int = 1) -> None:
        for text in texts:
            tokens = tokenize(text)
            for word in filter(None, map(lexicon_word, tokens)):
                self.words[word] += weight
            for before, token in pairwise(tokens):
                first, second = lexicon_word(before), lexicon_word(token)
                self.pairs[first, second] += weight
                if token.gap.strip() and NUMBER not in (first, second):
                    self.glued[first, fold(token.gap), second] += weight
                elif first.isalpha() and _MODEL_NUMBER.fullmatch(token.text):
                    self.glued[first, " ", token.text[0] + NUMBER] += weight


def write_speller(corpora: Corpora, out: Path) -> None:
    sources, tally = corpora.sources, _Tally()
    tally.add(source for source, _ in sources.queries[0])
    tally.add((right for _, right, _ in sources.typed_queries[0]), weight=4)
    tally.add(source for sources_, _ in sources.vocabulary() for source in sources_)
    tally.add(source for source, _ in corpora.retail)
    sentences = _Tally()
    sentences.add(
        source for source, _ in sources.pairs("tatoeba", "shopify_attribute_descriptions")
    )
    forms = {form for forms in corpora.inflections.forms.values() for form in forms}
    shop_forms = {
        form
        for lemma, forms_ in corpora.inflections.forms.items()
        if tally.words[lemma]
        for form in forms_
    } | {word for term in corpora.terms for word in term.source.split()}
    vouched = forms | corpora.senses.keys() | sentences.words.keys()
    _write(sources, tally, vouched, shop_forms, out)


def write_english_speller(sources: Sources, out: Path) -> None:
    tally = _Tally()
    tally.add(target for (target,) in sources.rows("es-en/shopify_*.tsv", "target"))
    written = [*sources.rows("vocabulary/*.tsv", "en", root=sources.written)]
    written += sources.rows("phrases/*.tsv", "en", root=sources.written)
    tally.add(text for (synonyms,) in written for text in synonyms.split("|"))
    dictionary = _Tally()
    dictionary.add({target for (target,) in sources.rows("*-en/*wiktionary.tsv", "target")})
    vouched = {*dictionary.words, *tally.words}
    vouched |= {word + ending for word in vouched for ending in ("s", "es", "ed", "d", "ing")}
    # These are as shoppers typed them, so their rare words are not to be trusted.
    typed = _Tally()
    typed.add(sources.english_queries)
    look_alikes = _LookAlikes(tally.words + typed.words)
    names = {word for name in sources.names for word in words_of(name)}
    for word, count in typed.words.items():
        if word in vouched or word in names or (count > 1 and not look_alikes.explain(word, count)):
            tally.words[word] += count
    tally.pairs += typed.pairs
    _write(sources, tally, vouched, set(), out)


def _write(
    sources: Sources, tally: _Tally, vouched: set[str], shop_forms: set[str], out: Path
) -> None:
    tally.add(sources.names, _NAME_WEIGHT)
    typos = {
        normalise(wrong) for (wrong,) in sources.rows(f"misspellings/{sources.language}_*", "wrong")
    }
    general = get_frequency_dict(sources.language)
    counts: defaultdict[str, float] = defaultdict(float, tally.words)
    for word in shop_forms:
        if word.isalpha():
            counts[word] += _DICTIONARY_COUNT * 10
    doubtful = []
    for word, frequency in general.items():
        if not word.isalpha() or (word in typos and word not in counts):
            continue
        if word in counts or (word in vouched and frequency >= _RAREST_VOUCHED):
            counts[word] += frequency * _GENERAL_WORDS + _DICTIONARY_COUNT
        elif frequency >= _RAREST_UNVOUCHED:
            doubtful.append(word)
    look_alikes = _LookAlikes(counts)
    for word in doubtful:
        count = general[word] * _GENERAL_WORDS
        if not look_alikes.explain(word, count):
            counts[word] = count
    _drop_lost_accents(counts, vouched | {word for name in sources.names for word in name.split()})

    joined = [] if sources.language == "en" else _joined(tally, sources.names)
    rounded = {word: float(f"{count:.1e}") for word, count in counts.items()}  # so they compress
    with writing_model(out, sources.manifest("speller", sources.language)) as draft:
        write_lexicon(draft / LEXICON_FILE, sources.language, rounded, tally.pairs, joined=joined)
        names = [word for name in sources.names for word in name.split() if word.isalpha()]
        write_spelling(draft / SPELLING_FILE, [*counts, *names * 3])


def _joined(tally: _Tally, names: Iterable[str]) -> list[str]:
    """Hyphens only in names: in ordinary words, shoppers and dictionaries disagree on them."""
    hyphenated = {word for name in names for word in name.split() if word.count("-") == 1}
    return [
        first + glue + second
        for (first, glue, second), count in tally.glued.items()
        if count >= 0.7 * tally.pairs[first, second.rstrip(NUMBER)]
        and (glue != "-" or first + glue + second in hyphenated)
        and (glue != " " or count > 1)
    ]


class _LookAlikes:
    """Frequency lists are made from real text, so they hold its typos."""

    def __init__(self, counts: Mapping[str, float]) -> None:
        self._counts = dict(counts)
        self._by_deletion = defaultdict(list)
        for word in counts:
            for shorter in self._deletions(fold(word)):
                self._by_deletion[shorter].append(word)

    def explain(self, word: str, count: float) -> bool:
        folded = fold(word)
        near = {
            other for key in self._deletions(folded) for other in self._by_deletion.get(key, ())
        }
        return any(
            fold(other) == folded
            or (
                self._counts[other] > _TYPO_RATIO * count and OSA.distance(fold(other), folded) == 1
            )
            for other in near
        )

    @staticmethod
    def _deletions(word: str) -> set[str]:
        return {word[:at] + word[at + 1 :] for at in range(len(word) + 1)}


def _drop_lost_accents(counts: dict[str, float], vouched: set[str]) -> None:
    for word, count in list(counts.items()):
        bare = fold(word)
        if bare != word and bare not in vouched and counts.get(bare, count) < count:
            del counts[bare]
