"""A word trigram model with interpolated Kneser-Ney smoothing (Chen and Goodman, 1998).

NLTK's walks its whole table for every word that it scores, and gives an unseen word nothing.
KenLM's Python package cannot train.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

Ngram = tuple[str, ...]
ORDER = 3
START, END = " start", " end"  # no token holds a space
_DISCOUNT = 0.75


class KneserNey:
    def __init__(self, sentences: Iterable[Sequence[str]]) -> None:
        counts = Counter(ngram for sentence in sentences for ngram in _ngrams(sentence))
        self._counts: dict[Ngram, int] = {}
        self._totals: Counter[Ngram] = Counter()  # these two by context
        self._followers: Counter[Ngram] = Counter()
        for _ in range(ORDER):
            self._counts |= counts
            for ngram, count in counts.items():
                self._totals[ngram[:-1]] += count
                self._followers[ngram[:-1]] += 1
            # A shorter n-gram counts once for each different word that comes before it.
            counts = Counter(ngram[1:] for ngram in counts)

    def probability(self, ngram: Ngram) -> float:
        """Of its last word after the others. All unseen words count as one more word."""
        if not ngram:
            return 1 / (self._followers[()] + 1)
        context, shorter = ngram[:-1], self.probability(ngram[1:])
        if context not in self._totals:
            return shorter
        own = max(self._counts.get(ngram, 0) - _DISCOUNT, 0)
        return (own + _DISCOUNT * self._followers[context] * shorter) / self._totals[context]

    def perplexity(self, sentences: Iterable[Sequence[str]]) -> float:
        """Per word, counting unseen words and each sentence's end."""
        logs = [math.log(self.probability(n)) for words in sentences for n in _ngrams(words)]
        return math.exp(-sum(logs) / len(logs))


def _ngrams(words: Sequence[str]) -> Iterator[Ngram]:
    padded = (*[START] * (ORDER - 1), *words, END)
    return (padded[at : at + ORDER] for at in range(len(words) + 1))
