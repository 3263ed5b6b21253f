"""A phrase table fitted to a store, and what the store's log makes of a table."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from ...core.glossary import Glossary
from ...core.languages import Language
from ...core.lexicon import Lexicon
from ...core.phrases import PHRASES_FILE, Entry, PhraseTable, phrase_key, word_key
from ...core.query import tokenize, words_of
from ...evaluation.pairs import Pair
from ...services.translator.spans import Segmenter, Span
from .collocations import collocations, with_catalog_wordings
from .new_entries import cognates, from_pairs
from .senses import Table, contexts_of, goes_with, read_entries, reweighed
from .spellings import Logged
from .titles import Titles


class Store(NamedTuple):
    language: Language  # the shoppers'
    catalog: Lexicon
    titles: Titles
    glossary: Glossary


class Untranslated(NamedTuple):
    word: str
    searches: int
    example: str


class FittedTable(NamedTuple):
    entries: Table
    cognates: dict[str, str]
    new_phrases: int


class LogReader:
    """Reads queries as the translator does with the phrase table in `folder`."""

    def __init__(self, folder: Path, store: Store) -> None:
        self._store = store
        table = PhraseTable(folder / PHRASES_FILE)
        self._segmenter = Segmenter(table, store.language, store.catalog)

    def keys(self, query: str) -> list[str]:
        return [phrase_key(words_of(s.source), self._store.language) for s in self._spans(query)]

    def untranslated(self, log: Sequence[Logged]) -> list[Untranslated]:
        """The words with no translation that the catalog lacks too, the most searched first."""
        titles = self._store.titles
        searches: Counter[str] = Counter()
        examples: dict[str, str] = {}
        for row in sorted(log, key=lambda row: (-row.searches, row.corrected)):
            unknown = {s.source for s in self._spans(row.corrected) if s.origin == "unknown"}
            for word in sorted(unknown):
                if len(word) > 2 and titles.stems(word) and not titles.support(word):
                    searches[word] += row.searches
                    examples.setdefault(word, row.corrected)
        return [Untranslated(word, n, examples[word]) for word, n in searches.most_common()]

    def _spans(self, query: str) -> list[Span]:
        tokens = self._store.glossary.mark(tokenize(query))
        return self._segmenter.spans(self._segmenter.prepared(tokens))


def fit_table(
    shipped: Path, store: Store, log: Sequence[Logged], pairs: Sequence[Pair], speller: Lexicon
) -> FittedTable:
    language, titles = store.language, store.titles
    reader = LogReader(shipped, store)
    table = read_entries(shipped / PHRASES_FILE)
    queries = [reader.keys(row.corrected) for row in log]
    contexts = contexts_of(queries)
    # Only words of the language: a typo that the corrector left is like some word by chance.
    lacking = [found.word for found in reader.untranslated(log) if speller.count(found.word)]
    alike = {
        word: text
        for word, text in cognates(lacking, language, store.catalog).items()
        if goes_with(text, contexts.get(word_key(word, language), ()), table, titles)
    }
    table |= {word_key(word, language): Entry(0, ((text, 1),)) for word, text in alike.items()}
    table |= from_pairs(pairs, table, language, titles)

    table = reweighed(with_catalog_wordings(table, titles), titles, contexts)
    apart = {word_key(word, language) for word in language.negations | store.catalog.brands}
    logged = (pair for keys in queries for pair in pairwise(keys))
    phrases = collocations(table, titles, logged, apart)
    return FittedTable(table | phrases, alike, len(phrases))
