"""Text as index terms, the same way for titles and queries.

Besides its words, a text has a term for each two neighbours run together. That one device
rewards phrases, and makes `shower head` meet `showerhead`, `24"` meet `24in` and `SM-T550` meet
`smt550`.
"""

from functools import lru_cache
from typing import NamedTuple

import regex
import Stemmer

from ...core.errors import InputError
from ...core.languages import language
from ...core.text import fold, normalise
from ...core.units import UNITS

_IRREGULAR = {
    "children": "child",
    "feet": "foot",
    "grey": "gray",
    "knives": "knife",
    "mice": "mouse",
    "mens": "men",
    "scarves": "scarf",
    "shelves": "shelf",
    "teeth": "tooth",
}
_PIECE = regex.compile(
    r"""(?P<number>\d+(?:,\d{3})*(?:\.\d+)?(?:/\d+(?![.\d]))?|(?<![\p{L}\d])\.\d+)
      | (?P<word>\p{L}[\p{L}\p{M}]*)(?:'s\b)?
      | (?<=\d)(?P<mark>"|''?)""",
    regex.VERBOSE,
)
_SEPARATORS = regex.compile(r"[^\p{L}\d.]|\.(?!\d)")
_SIDES = frozenset("wdhl")  # as in 24 in. W x 30 in. H
_LACKING_NEXT = frozenset({"no", "non", "without"})
_QUALIFIERS = frozenset({"for", "with"})
_ENDS_PHRASE = _QUALIFIERS | {"in", "without"}
# A ceiling fan with light is a fan and comes with a light; a ceiling fan light switch is neither.
_NOUN, _COMES_WITH = "^", "+"


class Piece(NamedTuple):
    term: str
    is_number: bool
    unit: str  # the term if it follows a number; empty if it is no unit
    is_stop: bool


class Terms(NamedTuple):
    words: list[str]  # stems and numbers
    pairs: list[str]  # neighbours run together
    sizes: list[str]  # 24in, 4x8, and whole codes
    lacking: list[str]  # the words that the text says are absent: no grill, BPA free
    roles: list[str]  # the nouns that end a phrase before "for" or "with", and what follows "with"
    head: int  # how many words come before the first "for" or "with"


class Analyzer:
    def __init__(self, code: str) -> None:
        try:
            self._stemmer = Stemmer.Stemmer(code, 0)
        except KeyError:
            raise InputError(f"there is no stemmer for the catalog language {code!r}") from None
        facts = language(code)
        self._stop_words = facts.function_words | facts.negations
        self.negations = facts.negations
        self._pieces = lru_cache(maxsize=1 << 17)(self._split)

    def terms(self, text: str) -> Terms:
        words: list[str] = []
        pairs: list[str] = []
        sizes: list[str] = []
        lacking: list[str] = []
        roles: list[str] = []
        head = 0
        noun, comes_with = "", False
        previous = number = before_x = ""
        after_number = lacks_next = omits_next = False
        for chunk in text.split():
            pieces, code = self._pieces(chunk)
            if noun and (not pieces or chunk[0] == "("):
                roles.append(_NOUN + noun)
                noun = ""
            if code:
                sizes.append(code)
            for term, is_number, unit, is_stop in pieces:
                if after_number and unit:
                    sizes.append(number + unit)
                    previous, after_number = unit, False
                    continue
                if number and term == "x":
                    before_x, previous, after_number = number, "", False
                    continue
                after_number = is_number
                if is_number:
                    if before_x:
                        sizes.append(f"{before_x}x{term}")
                    elif previous and not number:
                        pairs.append(previous + term)
                    elif previous == number and "/" in term:
                        sizes.append(f"{number}-{term}")
                    words.append(term)
                    previous = number = term
                    before_x = ""
                    continue
                if number and term in _SIDES and previous != number:
                    continue
                if is_stop:
                    if noun and term in _ENDS_PHRASE:
                        roles.append(_NOUN + noun)
                    noun, comes_with = "", term == "with"
                    if term in _QUALIFIERS and not head:
                        head = len(words)
                    lacks_next = omits_next = omits_next or term in self.negations
                    previous = number = before_x = ""
                    continue
                if previous:
                    (sizes if previous == number else pairs).append(previous + term)
                    if term == "free":
                        lacking.append(previous)
                if lacks_next:
                    lacking.append(term)
                lacks_next = term in _LACKING_NEXT
                if not omits_next:  # a fan without light must not match "light"
                    words.append(term)
                    noun = "" if head else term
                if comes_with:
                    roles.append(_COMES_WITH + term)
                previous, number, before_x, omits_next, comes_with = term, "", "", False, False
            if noun and chunk[-1] == ",":
                roles.append(_NOUN + noun)
                noun = ""
        roles += [_NOUN + noun] * bool(noun)
        return Terms(words, pairs, sizes, lacking, roles, head or len(words))

    def _split(self, chunk: str) -> tuple[tuple[Piece, ...], str]:
        """The pieces of a run of text without spaces, and the whole of it if it is a code."""
        text = fold(normalise(chunk))
        pieces = []
        is_word = text.isascii() and text.isalpha()
        for number, word, mark in [("", text, "")] if is_word else _PIECE.findall(text):
            if number:
                pieces.append(Piece(_plain_number(number), True, "", False))
            elif mark or word in self._stop_words:
                pieces.append(Piece(mark or word, False, UNITS.get(mark or word, ""), True))
            else:
                stem = self._stemmer.stemWord(_IRREGULAR.get(word, word))
                pieces.append(Piece(stem, False, UNITS.get(word, ""), False))
        is_code = len(pieces) > 2 and any(piece.is_number for piece in pieces) and "/" not in text
        return tuple(pieces), _SEPARATORS.sub("", text) if is_code else ""


def _plain_number(number: str) -> str:
    number = number.replace(",", "")
    if "." in number and "/" not in number:
        whole, _, decimals = number.partition(".")
        return f"{whole or 0}.{decimals}".rstrip("0").rstrip(".")
    return number
