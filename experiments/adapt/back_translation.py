"""Training pairs from a catalog: its common phrases, as a shopper might have typed them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from random import Random

from ...core.lexicon import Lexicon
from ...core.phrases import word_key
from ...core.query import Kind, tokenize
from ...core.text import fold
from .phrase_table import Store
from .senses import Table

_LENGTHS = (2, 3)
_LEAST_TITLES = 3
_LEAST_SHARE = 0.1
_LINK_DISCOUNT = 0.1  # two words that each go with `de` need not go together with it


class BackTranslator:
    """The phrase table, reversed. The speller supplies word forms and the words between them."""

    def __init__(self, table: Table, store: Store, speller: Lexicon) -> None:
        self._store, self._speller = store, speller
        self._forms = defaultdict(list)
        for word in sorted(speller.words, key=speller.count, reverse=True):
            self._forms[word_key(word, store.language)].append(word)
        self._sources: defaultdict[tuple[str, ...], dict[str, float]] = defaultdict(dict)
        for key, (evidence, translations) in table.items():
            if evidence > 1 and all(word in self._forms for word in key.split()):
                for text, share in translations:
                    if share >= _LEAST_SHARE:
                        self._sources[store.titles.stems(text)][key] = evidence * share
        self._head_first = _puts_the_head_first(table)

    def pairs(self, most: int, rng: Random) -> list[tuple[str, str]]:
        """Source and target, for the catalog's commonest phrases that the table can say."""
        counts = Counter(p for title in self._store.titles.texts for p in self._phrases(title))
        found: list[tuple[str, str]] = []
        for words, count in counts.most_common():
            if count < _LEAST_TITLES or len(found) == most:
                break
            if source := self._source(words, rng):
                found.append((source, " ".join(words)))
        return found

    def _phrases(self, title: str) -> Iterator[tuple[str, ...]]:
        """Those that end a run of words, where English has the name of the thing."""
        brands, stems = self._store.catalog.brands, self._store.titles.stems
        tokens = tokenize(fold(title))
        for is_plain, run in groupby(
            tokens, lambda t: t.kind is Kind.WORD and t.text not in brands and bool(stems(t.text))
        ):
            words = tuple(token.text for token in run)
            yield from (words[-n:] for n in _LENGTHS if is_plain and len(words) >= n)

    def _source(self, words: Sequence[str], rng: Random) -> str:
        """Empty if some word has no source. The longest known endings are taken first."""
        parts: list[list[str]] = []
        while words:
            for start in range(len(words)):
                if keys := self._sources.get(self._store.titles.stems(" ".join(words[start:]))):
                    break
            else:
                return ""
            [key] = rng.choices(list(keys), list(keys.values()))
            head = 0 if self._head_first else key.count(" ")
            plural = words[-1].endswith("s") and not words[-1].endswith("ss")
            parts.append([self._form(k, plural and at == head) for at, k in enumerate(key.split())])
            words = words[:start]
        ordered = [word for part in (parts if self._head_first else parts[::-1]) for word in part]
        linked = (f"{self._link(first, second)} {second}" for first, second in pairwise(ordered))
        return " ".join(" ".join([ordered[0], *linked]).split())

    def _form(self, key: str, plural: bool) -> str:
        forms = self._forms[key][:2]
        return max(forms, key=len) if plural else min(forms, key=len)

    def _link(self, first: str, second: str) -> str:
        """The function word that usually stands between two words, if one does."""
        count = self._speller.pair_count
        one, other = map(self._speller.words.find, (first, second))
        links = {"": count(one, other) + 0.5} | {
            word: _LINK_DISCOUNT * (count(one, link) * count(link, other)) ** 0.5
            for word in sorted(self._store.language.function_words)
            if (link := self._speller.words.find(word)) >= 0
        }
        return max(links, key=links.__getitem__)


def _puts_the_head_first(table: Table) -> bool:
    """Whether the language mostly says `silla roja` for red chair, going by its phrases."""
    votes = 0
    for key, entry in table.items():
        sources, targets = key.split(), entry.translations[0][0].split()
        if len(sources) == len(targets) == 2 and entry.evidence > 1 and sources[0] in table:
            first = table[sources[0]].translations[0][0]
            votes += (first == targets[1]) - (first == targets[0])
    return votes > 0
