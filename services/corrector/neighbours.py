"""Finding a lexicon's words that are a few edits from a typed one."""

import re

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import OSA

from ...core.lexicon import Lexicon
from ...core.lines import HashedLines, Lines
from ...core.text import fold

_LONGEST_WORD = 64
_NOT_ASCII = re.compile(r"[^\0-\x7f]")


class Neighbours:
    """Each word has a 64-bit signature of its letters. An edit adds at most one bit and clears at
    most one, so comparing signatures rules out nearly all words before any distance is computed.
    It needs 8 bytes a word and no time to build, where SymSpell's table needs hundreds."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._words = lexicon.words
        folded = lexicon.words.text.decode()
        for letter in set(_NOT_ASCII.findall(folded)):
            folded = folded.replace(letter, fold(letter))
        letters = np.frombuffer((folded + "\n" * bool(folded)).encode("utf-32-le"), np.uint32)
        ends = np.flatnonzero(letters == ord("\n"))
        lengths = np.diff(ends, prepend=-1) - 1
        self._starts = np.searchsorted(lengths, np.arange(_LONGEST_WORD + 2)).tolist()
        self._signatures = _signatures(letters, ends - lengths, lengths)
        self._with_accents = lexicon.words.not_ascii()
        bare = Lines(folded.encode()).take(self._with_accents)
        self._bare = HashedLines("\n".join(bare).encode())

    def accented(self, folded: str) -> list[str]:
        """The words that are `folded` with accents. They stand together in the lexicon."""
        first = end = self._bare.find(folded)
        if first < 0:
            return []
        while end < len(self._bare) and self._bare[end] == folded:
            end += 1
        return [word for word in self._words.take(self._with_accents[first:end]) if word != folded]

    def within(self, folded: str, edits: int) -> list[tuple[str, int]]:
        """Words and their distances, ignoring accents."""
        if len(folded) + edits > _LONGEST_WORD:
            return []
        start = self._starts[max(len(folded) - edits, 1)]
        signatures = self._signatures[start : self._starts[len(folded) + edits + 1]]
        own = np.uint64(_signature(folded))
        close = np.flatnonzero(np.bitwise_count(signatures & ~own) <= edits)
        close = close[np.bitwise_count(own & ~signatures[close]) <= edits]
        words = self._words.take((close + start).tolist())
        found = process.extract(
            folded,
            [word if word.isascii() else fold(word) for word in words],
            scorer=OSA.distance,
            score_cutoff=edits,
            limit=None,
        )
        return [(words[at], int(distance)) for _, distance, at in found]


def _signature(word: str) -> int:
    """The low half marks the letters that occur, the high half those that occur again."""
    once = twice = 0
    for letter in word:
        bit = 1 << (ord(letter) & 31)
        twice |= once & bit
        once |= bit
    return twice << 32 | once


def _signatures(
    letters: NDArray[np.uint32], offsets: NDArray[np.int64], lengths: NDArray[np.int64]
) -> NDArray[np.uint64]:
    """`_signature` of every word, a letter position at a time; the words are sorted by length."""
    once, twice = np.zeros((2, len(lengths)), np.uint64)
    for position in range(min(lengths.max(initial=0), _LONGEST_WORD)):
        first = np.searchsorted(lengths, position + 1)
        bit = np.uint64(1) << (letters[offsets[first:] + position] & 31)
        twice[first:] |= once[first:] & bit
        once[first:] |= bit
    return np.asarray(twice << np.uint64(32) | once)
