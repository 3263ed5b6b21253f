"""How likely a shopper is to mean a word, after another.

Queries mix their own language, English and the store's names, so this is a mixture of lexicons.
A word makes its own lexicon likelier for the next one.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from ...core.lexicon import Lexicon
from ...core.spelling import SpellingModel

UNLISTED_SHARE = 0.06  # of the words meant, those that no lexicon has
STAY_IN_LEXICON = 0.8
NOVEL_PAIR = 3.0  # how much of a word's future is pairs not yet seen, per pair seen
PAIR_DISCOUNT = 0.5
# A catalog has typos too. A word that it alone has counts for this many fewer titles, and a
# small catalog is taken as part of one of this many words.
_CATALOG_DOUBT = 0.9
_SMALLEST_CATALOG = 200_000


class Word(NamedTuple):
    text: str
    probability: float
    listed: bool
    ids: tuple[int, ...]  # in each lexicon, or -1
    by_lexicon: tuple[float, ...]
    origins: tuple[float, ...]  # the probability that it came from each lexicon


class LanguageModel:
    def __init__(self, shares: Sequence[tuple[Lexicon, float]], spelling: SpellingModel) -> None:
        """The catalog's lexicon comes last."""
        self.lexicons = [lexicon for lexicon, _ in shares]
        self._shares = [share for _, share in shares]
        self._totals = [max(lexicon.total, _SMALLEST_CATALOG) for lexicon in self.lexicons]
        self._spelling = spelling
        self.word = lru_cache(maxsize=1 << 15)(self._look_up)

    def listed_probability(self, text: str) -> float:
        """Quicker than `word`, for sifting many candidates."""
        return sum(
            share * lexicon.count(text) / total
            for lexicon, share, total in zip(self.lexicons, self._shares, self._totals, strict=True)
        )

    def after(self, previous: Word | None, word: Word) -> float:
        if previous is None or not previous.listed:
            return word.probability
        in_context = 0.0
        for lexicon, first, second, origin, alone in zip(
            self.lexicons, previous.ids, word.ids, previous.origins, word.by_lexicon, strict=True
        ):
            if first < 0 or second < 0:
                continue
            kinds, total = lexicon.followers(first)
            seen = lexicon.pair_count(first, second)
            novel = NOVEL_PAIR * (kinds + 1)
            in_context += origin * (max(seen - PAIR_DISCOUNT, 0) + novel * alone) / (total + novel)
        return STAY_IN_LEXICON * in_context + (1 - STAY_IN_LEXICON) * word.probability

    def _look_up(self, text: str) -> Word:
        counts = [lexicon.count(text) for lexicon in self.lexicons]
        if not any(counts[:-1]):
            counts[-1] = max(counts[-1] - _CATALOG_DOUBT, 0)
        by_lexicon = tuple(count / total for count, total in zip(counts, self._totals, strict=True))
        weighted = [share * alone for share, alone in zip(self._shares, by_lexicon, strict=True)]
        listed = sum(weighted)
        unlisted = UNLISTED_SHARE * math.exp(max(self._spelling.log_probability(text), -200))
        return Word(
            text,
            listed + unlisted,
            listed > 0,
            tuple(lexicon.ids.get(text, -1) for lexicon in self.lexicons),
            by_lexicon,
            tuple(part / (listed or 1) for part in weighted),
        )
