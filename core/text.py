"""The two canonical forms of text: as shown, and as looked up."""

import unicodedata
from functools import cache

import regex

# Controls and invisible formatting, but not the joiners that shape emoji and Indic scripts.
_INVISIBLE = regex.compile(r"[[\p{Cc}\p{Cf}\p{Cs}]--[\s\u200c\u200d]]", regex.V1)
_LATIN_ACCENTS = regex.compile(r"(?<=\p{Latin})[\u0300-\u036f]+")
_PLAIN_FORMS = str.maketrans(
    {"ß": "ss", "œ": "oe", "æ": "ae", "ø": "o", "ł": "l", "ı": "i", "⁄": "/", "×": "x"}
    | dict.fromkeys("’‘´`′", "'")
    | dict.fromkeys("“”″", '"')
    | dict.fromkeys("‐‑–—", "-")
    | dict.fromkeys("™®©", "")
    | {fraction: " " + fraction for fraction in "¼½¾⅛⅜⅝⅞"}
)
_MOST_LETTERS_KEPT = 4096


def normalise(text: str) -> str:
    """Lower case, composed accents and single spaces: the form in which queries are shown."""
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text).lower())
    return " ".join(text.lower().split())


def fold(text: str, keep: str = "") -> str:
    """Normalised text without its accents, but for the letters in `keep`."""
    if text.isascii():
        return text
    return text.translate(_folding(keep))


class _Folding(dict[int, str]):
    """A table for `str.translate` that fills itself."""

    def __missing__(self, code: int) -> str:
        folded = _fold_letter(chr(code))
        if len(self) < _MOST_LETTERS_KEPT:
            self[code] = folded
        return folded


@cache
def _folding(keep: str) -> _Folding:
    return _Folding({ord(letter): letter for letter in keep})


def _fold_letter(letter: str) -> str:
    decomposed = unicodedata.normalize("NFKD", letter.translate(_PLAIN_FORMS))
    bare = unicodedata.normalize("NFC", _LATIN_ACCENTS.sub("", decomposed))
    return bare.replace("⁄", "/").lower()
