"""What a catalog's titles say: which words they hold, side by side and together."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import pairwise

from ...services.search.analysis import Analyzer

_APART = 0.1  # what a title counts for when it has a text's words, but not in a row


class Titles:
    """Texts are compared as search compares them, by their stems."""

    def __init__(self, titles: Iterable[str], language: str) -> None:
        self.texts = list(titles)
        self._analyzer = Analyzer(language)
        self.stems = cache(self._stems)
        self.holders = lru_cache(maxsize=1 << 12)(self._holders)
        self.support = cache(self._support)
        self.neighbours: Counter[tuple[str, str]] = Counter()
        self._postings: defaultdict[str, set[int]] = defaultdict(set)
        for number, title in enumerate(self.texts):
            stems = self._stems(title)
            self.neighbours.update(set(pairwise(stems)))
            for stem in stems:
                self._postings[stem].add(number)

    def closeness(self, first: str, second: str) -> float:
        """The cosine of two texts over titles, shrunk where either is rare."""
        one, other = self.holders(first), self.holders(second)
        return float(len(one & other) / ((len(one) + 5) * (len(other) + 5)) ** 0.5)

    def _stems(self, text: str) -> tuple[str, ...]:
        return tuple(self._analyzer.terms(text).words)

    def _holders(self, text: str) -> set[int]:
        """The titles that have every word of `text`."""
        first, *rest = [self._postings.get(stem, set()) for stem in self.stems(text)] or [set()]
        return first.intersection(*rest) if rest else first

    def _support(self, text: str) -> float:
        """About how many titles have `text` as it stands, or run together."""
        stems = self.stems(text)
        if len(stems) < 2:
            return len(self.holders(text))
        in_a_row = min(self.neighbours[pair] for pair in pairwise(stems))
        joined = len(self._postings.get("".join(stems), ()))
        return in_a_row + joined + _APART * len(self.holders(text))
