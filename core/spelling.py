"""How likely a string of letters is as a word that no lexicon lists."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from .errors import InputError
from .text import fold

SPELLING_FILE = "spelling.npy"
_EDGE, _OTHER, _SYMBOLS = b"\0", 27, 28
_CODES = bytes(byte - 96 if "a" <= chr(byte) <= "z" else _OTHER for byte in range(256))
_SMOOTHING = 3.0


def _trigrams(word: str) -> list[int]:
    codes = fold(word).encode("ascii", "replace").translate(_CODES) + _EDGE
    trigram = 0  # two edges
    return [trigram := trigram % _SYMBOLS**2 * _SYMBOLS + code for code in codes]


class SpellingModel:
    """Letter trigrams: `voopoo` could be a brand, `hombte` could hardly."""

    def __init__(self, path: Path) -> None:
        try:
            self._log_probabilities = np.load(path).reshape(_SYMBOLS**3).astype(np.float32).data
        except (OSError, ValueError) as error:
            raise InputError(f"{path} is missing or damaged") from error

    def log_probability(self, word: str) -> float:
        return sum([self._log_probabilities[trigram] for trigram in _trigrams(word)])


def write_spelling(path: Path, words: Iterable[str]) -> None:
    seen = [trigram for word in words for trigram in _trigrams(word)]
    counts = np.bincount(seen, minlength=_SYMBOLS**3).reshape(_SYMBOLS, _SYMBOLS, _SYMBOLS)
    bigrams = counts.sum(axis=0) + 0.5
    smoothed = counts + _SMOOTHING * bigrams / bigrams.sum(axis=-1, keepdims=True)
    np.save(path, np.log(smoothed / smoothed.sum(axis=-1, keepdims=True)).astype(np.float16))
