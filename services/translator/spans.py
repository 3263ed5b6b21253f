"""Cutting a query into the longest spans that the phrase table can translate."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import regex

from ...core.languages import LONGEST_COMPOUND, SHORTEST_PART, Language
from ...core.lexicon import Lexicon
from ...core.phrases import Entry, PhraseTable, word_key
from ...core.query import Kind, Token, english_code, render, words_of
from ...core.text import fold
from .masked import copy_of

Translations = tuple[tuple[str, float], ...]

CATALOG_COPY = (
    0.3  # the probability that a word known only to a dictionary is the catalog's English word
)
_PART_COST = 2.5
_NUMBER_THEN_WORD = regex.compile(r"([\d.,/]+)-?(\p{L}{4,})")


class Span(NamedTuple):
    source: str
    translations: Translations  # with their probabilities, best first
    origin: str
    evidence: int = 99  # about how many shop texts vouch for the translations
    negated: bool = False
    within: tuple["Span", ...] = ()  # a phrase's words, each on its own
    brand: str = ""  # the catalog's brand that the word may also be
    guess: Translations = ()  # of the word that it may be a typo of

    @property
    def copied(self) -> bool:
        return self.origin in {"glossary", "code", "unknown"}


class Segmenter:
    def __init__(self, table: PhraseTable, language: Language, catalog: Lexicon) -> None:
        self.language, self._catalog = language, catalog
        self._grammar = language.function_words | language.negations
        self._entry = lru_cache(maxsize=1 << 15)(table.get)
        self._continues = lru_cache(maxsize=1 << 14)(table.continues)
        self._key = lru_cache(maxsize=1 << 10)(partial(word_key, language=language))
        self._word = lru_cache(maxsize=1 << 14)(self._look_up_word)
        self._pieces = lru_cache(maxsize=1 << 14)(self._split)

    def prepared(self, tokens: Sequence[Token]) -> list[Token]:
        """With what the table lacks put in its terms: rare forms, compounds, `24pulgadas`, `ue`."""
        return [
            Token(text, kind, " " if at else token.gap, token.target, token.guess)
            for token in tokens
            for at, (text, kind) in enumerate(self._pieces(token.text, token.kind))
        ]

    def is_name(self, word: str) -> bool:
        """Whether a word is better copied than shown to the neural model."""
        if word in self._grammar:
            return False
        entry = self._entry(self._key(word))
        return entry is None or (entry.evidence < 8 and entry.translations[0][0] == fold(word))

    def spans(self, tokens: Sequence[Token]) -> list[Span]:
        content = [
            token
            for token in tokens
            if token.kind is not Kind.SYMBOL and not self._is_function_word(token, len(tokens))
        ]
        spans: list[Span] = []
        negated = False
        at = 0
        while at < len(content):
            token = content[at]
            span, length = self._longest(content, at)
            at += length
            if length == 1 and token.text in self.language.negations and at < len(content):
                negated = True
            else:
                spans.append(span._replace(negated=True) if negated else span)
                negated = False
        return spans

    def _is_function_word(self, token: Token, length: int) -> bool:
        return length > 1 and token.kind is Kind.WORD and token.text in self.language.function_words

    def _longest(self, tokens: Sequence[Token], start: int) -> tuple[Span, int]:
        token = tokens[start]
        if token.kind is not Kind.WORD:
            origin = "glossary" if token.kind is Kind.GLOSSARY else "code"
            return Span(token.text, ((copy_of(token), 1),), origin), 1
        key, found = self._key(token.text), None
        for end in range(start + 1, len(tokens)):
            if tokens[end].kind is not Kind.WORD or not self._continues(key):
                break
            key += " " + self._key(tokens[end].text)
            if entry := self._entry(key):
                found = entry, tokens[start : end + 1]
        if not found:
            span = self._word(token.text)
            return span._replace(guess=self._guessed(token.guess)) if token.guess else span, 1
        entry, words = found
        negates = any(word.text in self.language.negations for word in words)
        within = () if negates else tuple(self._word(word.text) for word in words)
        return Span(
            render(words), entry.translations, "phrase", entry.evidence, within=within
        ), len(words)

    def _guessed(self, guess: str) -> Translations:
        first, *others = (self._word(word).translations for word in words_of(guess))
        rest = "".join(" " + translations[0][0] for translations in others)
        return tuple((text + rest, share) for text, share in first)

    def _look_up_word(self, word: str) -> Span:
        entry, copy = self._entry(self._key(word)), fold(word)
        if entry is None:
            return Span(word, ((copy_of(Token(word)), 1),), "unknown", 0)
        translations = dict(entry.translations)
        if self._catalog.count(copy):
            share = CATALOG_COPY / (1 + entry.evidence)
            translations[copy] = max(translations.get(copy, 0), share)
        ranked = sorted(translations.items(), key=lambda item: -item[1])
        return Span(
            word, tuple(ranked), "word", entry.evidence, brand=copy * (copy in self._catalog.brands)
        )

    def _split(self, text: str, kind: Kind) -> tuple[tuple[str, Kind], ...]:
        if kind is Kind.CODE and (match := _NUMBER_THEN_WORD.fullmatch(text)):
            entry = self._entry(self._key(match[2]))
            if entry and entry.evidence and not self._catalog.count(match[2]):
                return (english_code(match[1]), Kind.CODE), (match[2], Kind.WORD)
        if kind is not Kind.WORD or not self._is_unknown(text):
            return ((text, kind),)
        for related in self.language.relatives(text):
            if self._entry(self._key(related)):
                return ((related, kind),)
        for prefix in self.language.prefixes:
            rest = text.removeprefix(prefix)
            if len(rest) > SHORTEST_PART and self._entry(self._key(rest)):
                return (prefix, kind), (rest, kind)
        for spelling in self._spellings(text):
            if parts := self._compound(spelling):
                return tuple((part, kind) for part in parts)
        return ((text, kind),)

    def _is_unknown(self, word: str) -> bool:
        """The table has no entry for a function word, yet `para` is no form of `paro`."""
        return not (
            word in self._grammar or self._entry(self._key(word)) or self._catalog.count(word)
        )

    def _spellings(self, word: str) -> Iterator[str]:
        yield word
        restored = word
        for letter, spelled in self.language.spelled_out.items():
            restored = restored.replace(spelled, letter)
        if restored != word:
            yield restored

    def _compound(self, word: str) -> tuple[str, ...]:
        """The fewest and best attested known words that make up `word`."""
        if self._entry(self._key(word)):
            return (word,)
        if not self.language.compound_links or len(word) > LONGEST_COMPOUND:
            return ()
        best: dict[int, tuple[float, tuple[str, ...]]] = {0: (0, ())}
        for start in range(len(word)):
            if start not in best:
                continue
            for end in range(start + SHORTEST_PART, len(word) + 1):
                part = word[start:end]
                entry = self._entry(self._key(part))
                if entry is None or not _can_be_part(part, entry):
                    continue
                score = best[start][0] + math.log(entry.evidence + 0.5) / 2 - _PART_COST * 2
                for link in self.language.compound_links:
                    if word.startswith(link, end):
                        way = (score - 0.3 * len(link), (*best[start][1], part))
                        best[end + len(link)] = max(best.get(end + len(link), way), way)
        return best.get(len(word), (0, ()))[1]


def _can_be_part(part: str, entry: Entry) -> bool:
    """Short strings are words by chance, so they must be common ones."""
    return len(part) > 4 or entry.evidence >= (1 if len(part) == 4 else 5)
