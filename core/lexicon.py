"""Word and word-pair counts: a speller's for a language, or an index's for its catalog."""

import zipfile
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from .errors import InputError
from .lines import HashedLines
from .query import Kind, Token
from .text import fold

LEXICON_FILE = "lexicon.npz"
NUMBER = "0"  # the one word that all numbers and codes count as


def lexicon_word(token: Token) -> str:
    """Empty for what no pair reaches across."""
    return token.text if token.kind is Kind.WORD else NUMBER * (token.kind is Kind.CODE)


class Lexicon:
    """Words are sorted by their length without accents, so that like lengths are one slice."""

    def __init__(self, path: Path) -> None:
        try:
            with np.load(path) as stored:
                arrays = dict(stored)
            self.words = HashedLines(arrays["words"].tobytes())
            self.counts = arrays["counts"].data
            self.language = _unpack(arrays["language"])[0]
            self.brands = frozenset(_unpack(arrays["brands"]))
            # What is seldom written with a space: d'oreilles, tp-link, and galaxy s0 for s21.
            self.joined = frozenset(_unpack(arrays["joined"]))
            starts = np.cumsum(np.r_[0, arrays["followers"]], dtype=np.int32)
            self._starts, self._seconds = starts.data, arrays["seconds"].data
            running = np.cumsum(np.r_[0, arrays["pair_counts"]], dtype=np.int64)
        except (OSError, ValueError, KeyError, zipfile.BadZipFile) as error:
            raise InputError(f"{path} is missing or damaged: {error}") from error
        self.total = float(arrays["counts"].sum(dtype=np.float64))
        # The sum of the counts before each pair, which gives a pair's and a word's alike.
        self._sums = running.astype(np.min_scalar_type(running[-1])).data

    def count(self, word: str) -> float:
        number = self.words.find(word)
        return self.counts[number] if number >= 0 else 0.0

    def followers(self, first: int) -> tuple[int, int]:
        """How many different words follow word number `first`, and how often in all."""
        start, end = self._starts[first], self._starts[first + 1]
        return end - start, self._sums[end] - self._sums[start]

    def pairs(self) -> Iterator[tuple[tuple[str, str], int]]:
        for first, word in enumerate(self.words):
            for at in range(self._starts[first], self._starts[first + 1]):
                yield (word, self.words[self._seconds[at]]), self._sums[at + 1] - self._sums[at]

    def pair_count(self, first: int, second: int) -> int:
        end = self._starts[first + 1]
        at = bisect_left(self._seconds, second, self._starts[first], end)
        found = at < end and self._seconds[at] == second
        return self._sums[at + 1] - self._sums[at] if found else 0


def write_lexicon(
    path: Path,
    language: str,
    counts: Mapping[str, float],
    pairs: Mapping[tuple[str, str], int],
    brands: Iterable[str] = (),
    joined: Iterable[str] = (),
) -> None:
    words = sorted(counts, key=lambda word: (len(fold(word)), fold(word), word))
    ids = {word: number for number, word in enumerate(words)}
    known = [(ids[a], ids[b], n) for (a, b), n in pairs.items() if a in ids and b in ids]
    firsts, seconds, pair_counts = np.array(sorted(known), np.int32).reshape(-1, 3).T
    np.savez_compressed(
        path,
        language=_pack([language]),
        words=_pack(words),
        counts=np.array([counts[word] for word in words], np.float32),
        followers=np.bincount(firsts, minlength=len(words)).astype(np.int32),
        seconds=seconds,
        pair_counts=pair_counts,
        brands=_pack(sorted(brands)),
        joined=_pack(sorted(joined)),
    )


def _pack(lines: Iterable[str]) -> NDArray[np.uint8]:
    return np.frombuffer("\n".join(lines).encode(), np.uint8)


def _unpack(packed: NDArray[np.uint8]) -> list[str]:
    return packed.tobytes().decode().split("\n") if len(packed) else []
