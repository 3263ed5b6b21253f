"""Mistakes between the words: stray signs, lost apostrophes, a word stuck to a number."""

from collections.abc import Iterator, Sequence

import regex

from ...core.languages import Language
from ...core.query import Kind, Token, render
from .language_model import LanguageModel

_FOR_A_SPACE = "+_;"  # as left by a URL, a file name or a slipped finger
_STRAY = ",.;"
_NUMBER_AND_WORD = regex.compile(r"([\d.,/]+)(\p{L}{4,})|(\p{L}{5,})([\d.,/]+)")
_COMMON = 1e-5


class Punctuation:
    def __init__(self, language: Language, model: LanguageModel) -> None:
        self._language, self._model = language, model
        self._joined = model.lexicons[0].joined

    def separated(self, tokens: Sequence[Token], notes: list[str] | None) -> Sequence[Token]:
        if all(token.kind is Kind.WORD for token in tokens):
            return tokens
        mended = list(self._separate(tokens))
        if notes is not None and mended != list(tokens):
            notes.append(f"{render(tokens)} → {render(mended)}: spacing")
        return mended

    def rejoined(self, tokens: list[Token], notes: list[str] | None) -> tuple[Token, ...]:
        """`d oreilles`, but not `taille l homme`."""
        for at in range(1, len(tokens)):
            first, token = tokens[at - 1].text, tokens[at]
            if token.gap == " " and (joined := f"{first}'{token.text}") in self._joined:
                if at > 1 and tokens[at - 2].text == self._language.size_word:
                    continue
                tokens[at] = token._replace(gap="'")
                if notes is not None:
                    notes.append(f"{first} {token.text} → {joined}: lost apostrophe")
        return tuple(tokens)

    def _separate(self, tokens: Sequence[Token]) -> Iterator[Token]:
        after_sign = False
        for at, token in enumerate(tokens):
            following = tokens[at + 1] if at + 1 < len(tokens) else None
            before_word = following is not None and following.kind is Kind.WORD
            if before_word and not tokens[at + 1].gap and token.kind is Kind.SYMBOL:
                between = at and tokens[at - 1].kind is Kind.WORD and not token.gap
                if token.text in (_FOR_A_SPACE if between else _STRAY * (not at)):
                    after_sign = True
                    continue
            gap, after_sign = " " if after_sign else token.gap, False
            for number, (text, kind) in enumerate(self._unstuck(token)):
                yield token._replace(text=text, kind=kind, gap=" " if number else gap)

    def _unstuck(self, token: Token) -> list[tuple[str, Kind]]:
        """`100litros` is no code, since `litros` is a common word."""
        if token.kind is Kind.CODE and (match := _NUMBER_AND_WORD.fullmatch(token.text)):
            parts = [part for part in match.groups() if part]
            if self._model.listed_probability(match[2] or match[3]) > _COMMON:
                return [(part, Kind.WORD if part.isalpha() else Kind.CODE) for part in parts]
        return [(token.text, token.kind)]
