"""What a typed word, or two, may have been meant as."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import regex

from ...core.languages import Language
from ...core.text import fold
from . import error_model
from .error_model import ErrorModel
from .language_model import LanguageModel, Word
from .neighbours import Neighbours

COMMON = 1e-4  # a word this likely is never taken for a slip
REAL_WORD_DOUBT = 1.3  # added to the cost of changing the letters of a listed word
_WINDOW = 8.5  # context seldom makes up for more than this
_LISTED_WINDOW = 7.0
_FAMILIAR = 2e-5
_COMMONEST_SPLIT = 2e-6
_LIKELIEST_EDIT = math.exp(-error_model.MISSED_KEY)
_MOST_CANDIDATES = 6
_MOST_PRICED = 12
_LONGEST_SPLIT = 40
_LATIN = regex.compile(r"\p{Latin}+")
_VOWEL_SOUNDS = "aeiouyh"


class Reading(NamedTuple):
    words: tuple[Word, ...]
    likelihood: float  # of typing what was typed for these words
    reason: str = ""  # empty for the word as typed
    glue: str = " "  # what stands between the words


class Candidates:
    def __init__(
        self,
        language: Language,
        model: LanguageModel,
        neighbours: Sequence[Neighbours],
        brands: frozenset[str],
    ) -> None:
        self._language, self._model, self._neighbours = language, model, neighbours
        self._errors = ErrorModel(language)
        self._brands = brands
        self.of_word = lru_cache(maxsize=1 << 15)(self._of_word)

    def of_pair(self, first: str, second: str) -> Iterator[Reading]:
        whole = first + second
        for text in self._spellings(whole):
            if self._model.lists(text) and (word := self._model.word(text)).listed:
                cost = error_model.EXTRA_SPACE + (text != whole) * self._errors.cost(whole, text)
                yield Reading((word,), math.exp(-cost), "extra space")

    def elides(self, first: str, second: str) -> bool:
        return first in self._language.elisions and fold(second)[0] in _VOWEL_SOUNDS

    def _of_word(self, text: str) -> tuple[Reading, ...]:
        typed = self._model.word(text)
        kept = Reading((typed,), 1.0)
        if not (typed.listed or _LATIN.fullmatch(text) or self._neighbours[0].within(text, 1)):
            return (kept,)
        readings = [
            Reading(
                (self._model.word(other),), math.exp(-self._errors.cost(text, other)), "accents"
            )
            for other in self._spellings(text)
            if other != text
        ]
        likeliest = max(_weight(reading) for reading in (kept, *readings))
        if text in self._brands and not self._outnumbered(text):
            # It keeps its letters, but may be a common word short of its accent.
            readings = [reading for reading in readings if reading.words[0].probability > COMMON]
        elif likeliest < COMMON and len(text) > 2:
            listed = (typed.listed and not self._is_foreign_to_catalog(typed)) or bool(readings)
            doubt = math.exp(-REAL_WORD_DOUBT * listed)
            changes = list(self._slips(text, listed, likeliest / doubt))
            if likeliest < _COMMONEST_SPLIT:
                changes += self._splits(text)
            readings += [r._replace(likelihood=r.likelihood * doubt) for r in changes]
            if self._language.compound_links and not listed:
                proposed = {reading.words for reading in readings}
                readings += [r for r in self._compounds(text) if r.words not in proposed]
        readings.sort(key=_weight, reverse=True)
        least = max(_weight(reading) for reading in (kept, *readings)) * math.exp(-_WINDOW)
        return (kept, *(r for r in readings[:_MOST_CANDIDATES] if _weight(r) > least))

    def _is_foreign_to_catalog(self, word: Word) -> bool:
        """`latter` is English, but where no title has it, it is no likelier than a typo."""
        catalog = self._model.lexicons[-1]
        return catalog.language == self._language.code and not word.by_lexicon[-1]

    def _outnumbered(self, brand: str) -> bool:
        """Whether a supposed brand is more likely a typo that a few titles begin with."""
        catalog = self._model.lexicons[-1]
        rivals = self._neighbours[-1].within(fold(brand), 1) if len(brand) > 5 else ()
        return any(catalog.count(rival) > 20 * catalog.count(brand) for rival, _ in rivals)

    def _spellings(self, text: str) -> list[str]:
        """The listed words that differ from `text` in accents alone, and `text`."""
        folded = fold(text)
        keys = {folded}
        for letter, spelled in self._language.spelled_out.items():
            keys |= {key.replace(spelled, fold(letter), n) for key in keys for n in (1, -1)}
        found = {word for key in keys for word in self._neighbours[0].accented(key)}
        if folded != text and self._model.lexicons[0].count(folded):
            found.add(folded)
        if text.endswith("s") and not found and not self._model.lists(text):  # an unlisted plural
            found = {word + "s" for word in self._neighbours[0].accented(folded[:-1])}
        return sorted(found | {text})

    def _slips(self, text: str, listed: bool, likeliest: float) -> Iterator[Reading]:
        """Only those that could come near the `likeliest` reading so far are priced."""
        folded = fold(text)
        edits = 1 if listed or len(folded) < 5 else 2 if len(folded) < 10 else 3
        # A familiar word is at most a slip for another of its own language.
        finders = self._neighbours[:1] if likeliest > _FAMILIAR else self._neighbours
        near = dict(pair for finder in finders for pair in finder.within(folded, edits))
        # A rare word's plural is no typo for its singular.
        forms = [word for word in self._language.relatives(text) if listed or self._is_rare(word)]
        promising = sorted(
            (self._model.listed_probability(word) * _LIKELIEST_EDIT**distance, word)
            for word, distance in near.items()
            if distance and word not in forms
        )
        window = math.exp(-(_LISTED_WINDOW if listed else _WINDOW))
        for at_most, other in reversed(promising[-_MOST_PRICED:]):
            if at_most < likeliest * window:
                break
            cost = self._errors.cost(text, other)
            weight = self._model.listed_probability(other) * math.exp(-cost)
            if cost > error_model.LOST_ACCENT and weight > likeliest * window:
                likeliest = max(likeliest, weight)
                yield Reading((self._model.word(other),), math.exp(-cost), "letters")

    def _is_rare(self, word: str) -> bool:
        return self._model.listed_probability(word) < COMMON / 3

    def _splits(self, text: str) -> Iterator[Reading]:
        if len(text) > _LONGEST_SPLIT:
            return
        # The likeliest few ways to write each beginning of the text as words.
        best: list[list[tuple[float, tuple[Word, ...]]]] = [[(1.0, ())]]
        for end in range(1, len(text) + 1):
            ways = [
                (weight * word.probability * (1e-2 if words else 1), (*words, word))
                for start in range(end == len(text), end)
                if best[start] and (word := self._part(text[start:end]))
                for weight, words in best[start]
            ]
            best.append(sorted(ways, reverse=True)[:3])
        for _, words in best[-1]:
            if len(words) == 2 and self.elides(words[0].text, words[1].text):
                yield Reading(words, math.exp(-error_model.LOST_SPACE / 2), "lost apostrophe", "'")
            elif not (self._language.compound_links and self._is_compound(words)):
                # Who leaves out one space readily leaves out the rest.
                cost = error_model.LOST_SPACE + 1.5 * (len(words) - 2)
                yield Reading(words, math.exp(-cost), "lost space")

    def _part(self, text: str) -> Word | None:
        """The likeliest listed spelling of a piece of a longer word."""
        if len(text) < 3 and text not in self._language.function_words:
            is_common = len(text) > 1 and self._model.listed_probability(text) > 5e-4
            return self._model.word(text) if is_common else None
        spellings = (text, *self._neighbours[0].accented(text))
        if len(spellings) == 1:
            return self._model.word(text) if self._model.lists(text) else None
        likeliest = max(spellings, key=self._model.listed_probability)
        return self._model.word(likeliest)

    def _is_compound(self, words: Sequence[Word]) -> bool:
        return not any(word.text in self._language.function_words for word in words)

    def _compounds(self, text: str) -> Iterator[Reading]:
        """A compound that no lexicon lists, with its accents restored or one half mended."""
        found = set()
        for first, link, second in self._language.halves(text):
            firsts, seconds = self._listed(first), self._listed(second)
            if firsts and not seconds:
                seconds = self._mended(second)
            elif seconds and not firsts and not link:
                firsts = self._mended(first)
            found |= {first + link + second for first in firsts for second in seconds}
        for whole in sorted(found - {text}):
            cost = self._errors.cost(text, whole)
            yield Reading((self._model.word(whole),), math.exp(-cost), "part of a compound")

    def _listed(self, half: str) -> list[str]:
        """Not `wäre` for `ware`: a half that is a word as typed keeps its accents."""
        count = self._model.lexicons[0].count
        return [half] if count(half) else [word for word in self._spellings(half) if count(word)]

    def _mended(self, half: str) -> list[str]:
        near = self._neighbours[0].within(fold(half), 1) if len(half) > 3 else []
        words = sorted(word for word, _ in near if len(word) > 3)
        return sorted(words, key=self._model.lexicons[0].count)[-2:]


def _weight(reading: Reading) -> float:
    """How likely a reading is out of context; a split's later words are given some help."""
    probability = math.prod(word.probability for word in reading.words)
    return reading.likelihood * probability * 20.0 ** (len(reading.words) - 1)
