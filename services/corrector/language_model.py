"""How likely a shopper is to mean a word, after another.

Queries mix their own language, English and the store's names, so this is a mixture of lexicons.
A word makes its own lexicon likelier for the next one.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from ...core.languages import Language
from ...core.lexicon import Lexicon
from ...core.spelling import SpellingModel

INITIALS_SHARE = 0.3  # of the words that no lexicon has, those that follow no spelling at all
DERIVED_SHARE = 0.01  # how often a word comes in a regular form that no lexicon has
_COMMONEST_RELATED = 1e-5  # a commoner word's real forms are all listed
COMPOUND_SHARE = 1.0  # high, as the parts of compounds are far from independent
_COMMONEST_UNLISTED = 1e-6  # however natural it looks: a commoner word would be listed
STAY_IN_LEXICON = 0.93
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
    def __init__(
        self,
        language: Language,
        shares: Sequence[tuple[Lexicon, float]],
        spelling: SpellingModel,
        unlisted_share: float,
    ) -> None:
        """The catalog's lexicon comes last."""
        self.lexicons = [lexicon for lexicon, _ in shares]
        self._shares = [share for _, share in shares]
        self._totals = [max(lexicon.total, _SMALLEST_CATALOG) for lexicon in self.lexicons]
        self._weighted = [
            (lexicon, share / total)
            for (lexicon, share), total in zip(shares, self._totals, strict=True)
        ]
        self._unlisted_share = unlisted_share
        self._language, self._spelling = language, spelling
        self.listed_probability = lru_cache(maxsize=1 << 13)(self._listed_probability)
        self.word = lru_cache(maxsize=1 << 15)(self._look_up)

    def lists(self, text: str) -> bool:
        return self.listed_probability(text) > 0

    def _listed_probability(self, text: str) -> float:
        """Quicker than `word`, for sifting many candidates."""
        probability = 0.0
        for lexicon, weight in self._weighted:
            if (number := lexicon.words.find(text)) >= 0:
                probability += lexicon.counts[number] * weight
        return probability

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

    def _related_probability(self, text: str) -> float:
        """Of the likeliest word that `text` would be a regular form of."""
        language, own = self._language, self.lexicons[0]
        bare = [text[len(prefix) :] for prefix in language.prefixes if text.startswith(prefix)]
        related = [*language.relatives(text), *(word for word in bare if len(word) > 3)]
        return max(map(own.count, related), default=0) / own.total

    def _compound_probability(self, text: str) -> float:
        """Of the likeliest two words that make up `text`."""
        own = self.lexicons[0]
        counts = (own.count(a) * own.count(b) for a, _, b in self._language.halves(text))
        return max(counts, default=0) / own.total**2

    def _look_up(self, text: str) -> Word:
        ids = [lexicon.words.find(text) for lexicon in self.lexicons]
        counts = [
            lexicon.counts[number] if number >= 0 else 0.0
            for lexicon, number in zip(self.lexicons, ids, strict=True)
        ]
        if not any(counts[:-1]):
            counts[-1] = max(counts[-1] - _CATALOG_DOUBT, 0)
            if counts[-1] < 1:
                ids[-1] = -1  # one title's typo must not be vouched for by that title's next word
        by_lexicon = tuple(count / total for count, total in zip(counts, self._totals, strict=True))
        weighted = [share * alone for share, alone in zip(self._shares, by_lexicon, strict=True)]
        listed = sum(weighted)
        spelled = math.exp(max(self._spelling.log_probability(text), -200))
        unlisted = self._unlisted_share * (spelled + INITIALS_SHARE * 26.0 ** -min(len(text), 50))
        unlisted = min(unlisted, _COMMONEST_UNLISTED)
        if listed < _COMMONEST_RELATED:
            unlisted += DERIVED_SHARE * min(self._related_probability(text), _COMMONEST_RELATED)
            unlisted += COMPOUND_SHARE * self._compound_probability(text)
        return Word(
            text,
            listed + unlisted,
            listed > 0,
            tuple(ids),
            by_lexicon,
            tuple(part / (listed or 1) for part in weighted),
        )
