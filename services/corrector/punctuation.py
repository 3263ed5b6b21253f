"""Mistakes between the words: stray signs, lost apostrophes, a word stuck to a number."""

from collections.abc import Iterator, Sequence

import regex

from ...core.languages import Language
from ...core.lexicon import NUMBER
from ...core.query import Kind, Token, render, tokenize
from .language_model import LanguageModel

_FOR_A_SPACE = "+_;"  # as left by a URL, a file name or a slipped finger
_STRAY = ",.;"
_NUMBER_AND_WORD = regex.compile(r"([\d.,/]+)(\p{L}{4,})|(\p{L}{5,})([\d.,/]+)")
_DECIMAL_APOSTROPHE = regex.compile(r"""(?<=\d)['’´`](?=\d{1,2}(?![\d"”'’]))""")
_COMMON = 1e-5
_WRITTEN_SO_TOO = 1  # occurrences in shop text


class Punctuation:
    def __init__(self, language: Language, model: LanguageModel) -> None:
        self._language, self._model = language, model
        own = model.lexicons[0]
        self._joined = own.joined
        names = (name for name in sorted(own.joined) if "-" in name)
        self._squashed = {
            word: name
            for name in names
            if len(word := name.replace("-", "")) > 4 and own.count(word) < _WRITTEN_SO_TOO
        }

    def separated(self, tokens: Sequence[Token], notes: list[str] | None) -> Sequence[Token]:
        if all(token.kind is Kind.WORD for token in tokens):
            return tokens
        mended = list(self._separate(self._with_decimal_commas(tokens)))
        _note_change(tokens, mended, notes)
        return mended

    def rejoined(self, tokens: Sequence[Token], notes: list[str] | None) -> tuple[Token, ...]:
        """`d oreilles`, `tp link`, `tplink` and `galaxy s 21` as they are usually written."""
        mended: list[Token] = []
        for token in tokens:
            before = [token.text for token in mended[-2:]]
            if token.gap == " " and before and (glue := self._glue(before, token)) is not None:
                if glue:
                    mended.append(token._replace(gap=glue))
                else:
                    mended[-1] = Token(before[-1] + token.text, Kind.CODE, mended[-1].gap)
            elif name := self._squashed.get(token.text):
                first, *rest = tokenize(name)
                mended += [first._replace(gap=token.gap), *rest]
            else:
                mended.append(token)
        _note_change(tokens, mended, notes)
        return tuple(mended)

    def _glue(self, before: Sequence[str], token: Token) -> str | None:
        if before[0] == self._language.size_word:  # taille l homme
            return None
        if token.text.isdigit():
            return "" if " ".join(before) + NUMBER in self._joined else None
        return next((glue for glue in "'-" if before[-1] + glue + token.text in self._joined), None)

    def _with_decimal_commas(self, tokens: Sequence[Token]) -> Sequence[Token]:
        if not self._language.decimal_apostrophe or any(token.target for token in tokens):
            return tokens
        text, changes = _DECIMAL_APOSTROPHE.subn(",", render(tokens))
        return tokenize(text) if changes else tokens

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


def _note_change(before: Sequence[Token], after: Sequence[Token], notes: list[str] | None) -> None:
    if notes is not None and render(before) != render(after):
        notes.append(f"{render(before)} → {render(after)}: spacing and punctuation")
