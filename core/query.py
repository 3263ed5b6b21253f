"""Splitting a query into tokens, once, for all stages."""

from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

import regex

from .errors import InputError
from .text import fold, normalise

MAX_QUERY_CHARACTERS = 512
GUESS_WEIGHT = 0.4  # of a guess as an alternative, beside 1 for the word as typed


class Kind(IntEnum):
    WORD = 1
    CODE = 2  # holds a digit: a number, size, model code or barcode
    SYMBOL = 3  # punctuation or an emoji
    GLOSSARY = 4  # one or more words whose translation the store has fixed


class Token(NamedTuple):
    text: str
    kind: Kind = Kind.WORD
    gap: str = " "  # what stands between this token and the one before
    target: str = ""  # a glossary entry's translation
    guess: str = ""  # what the word may be a typo of, though not surely enough to change it


_TOKEN = regex.compile(
    r"""(?P<gap>\ |(?<=[\p{L}\p{M}\p{N}])[-'’](?=[\p{L}\p{N}]))?
    (?:
        (?P<code>
            (?:[\p{L}]{1,3}-)?[\p{L}\p{M}]*\p{N}
            (?:[\p{L}\p{M}\p{N}]
              | [.,/*×:-](?=\p{N})
              | (?<=\p{N})(?:["”″%°]|''|'(?!\p{L}{2}))
              | -(?=\p{L}{1,2}\b|\p{L}+\p{N})
            )*
        )
      | (?P<word>\p{L}[\p{L}\p{M}\u200c\u200d]*)
      | (?P<symbol>\X)
    )""",
    regex.VERBOSE,
)
_KINDS = {"code": Kind.CODE, "word": Kind.WORD, "symbol": Kind.SYMBOL}
_DECIMAL_COMMA = regex.compile(r"(?<=\d),(?=\d{1,2}(?!\d))")


def tokenize(text: str) -> tuple[Token, ...]:
    """Tokens that `render` joins back into the normalised text."""
    text = normalise(text)
    if text.replace(" ", "").isalpha():
        first, *rest = text.split(" ")
        return (Token(first, gap=""), *map(Token, rest))
    return tuple(
        Token(match[group], _KINDS[group], match["gap"] or "")
        for match in _TOKEN.finditer(text)
        if (group := match.lastgroup)
    )


def check_length(query: str) -> None:
    if len(query) > MAX_QUERY_CHARACTERS:
        raise InputError(
            f"the query has {len(query)} characters; the limit is {MAX_QUERY_CHARACTERS}"
        )


def parse(query: str) -> tuple[Token, ...]:
    """A shopper's query as tokens, or a refusal."""
    check_length(query)
    tokens = tokenize(query)
    if not tokens:
        raise InputError("the query is empty")
    return tokens


def render(tokens: Iterable[Token]) -> str:
    return "".join(token.gap + token.text for token in tokens).strip()


def words_of(text: str) -> list[str]:
    """The words and codes of `text`, without its punctuation."""
    return [token.text for token in tokenize(text) if token.kind is not Kind.SYMBOL]


def english_code(code: str) -> str:
    """A number or code as an English catalog writes it: `6,5mm` is `6.5mm`."""
    return _DECIMAL_COMMA.sub(".", fold(code)).strip()
