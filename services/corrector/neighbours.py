"""Finding a lexicon's words that are a few edits from a typed one."""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import OSA

from ...core.lexicon import Lexicon
from ...core.text import fold

_LONGEST_WORD = 64


class Neighbours:
    """Each word has a 64-bit signature of its letters. An edit adds at most one bit and clears at
    most one, so comparing signatures rules out nearly all words before any distance is computed.
    It needs 8 bytes a word and no time to build, where SymSpell's table needs hundreds."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._words = lexicon.words
        self._folded = [word if word.isascii() else fold(word) for word in lexicon.words]
        accented = defaultdict(list)
        for word, folded in zip(self._words, self._folded, strict=True):
            if word is not folded:
                accented[folded].append(word)
        self._accented = {folded: tuple(words) for folded, words in accented.items()}
        lengths = np.fromiter(map(len, self._folded), np.int64, len(self._folded))
        self._starts = np.searchsorted(lengths, np.arange(_LONGEST_WORD + 2)).tolist()
        self._signatures = _signatures(self._folded, lengths)

    def accented(self, folded: str) -> tuple[str, ...]:
        return self._accented.get(folded, ())

    def within(self, folded: str, edits: int) -> list[tuple[str, int]]:
        """Words and their distances, ignoring accents."""
        if len(folded) + edits > _LONGEST_WORD:
            return []
        start = self._starts[max(len(folded) - edits, 1)]
        signatures = self._signatures[start : self._starts[len(folded) + edits + 1]]
        own = np.uint64(_signature(folded))
        close = np.flatnonzero(np.bitwise_count(signatures & ~own) <= edits)
        close = close[np.bitwise_count(own & ~signatures[close]) <= edits]
        numbers = (close + start).tolist()
        found = process.extract(
            folded,
            [self._folded[number] for number in numbers],
            scorer=OSA.distance,
            score_cutoff=edits,
            limit=None,
        )
        return [(self._words[numbers[at]], int(distance)) for _, distance, at in found]


def _signature(word: str) -> int:
    """The low half marks the letters that occur, the high half those that occur again."""
    once = twice = 0
    for letter in word:
        bit = 1 << (ord(letter) & 31)
        twice |= once & bit
        once |= bit
    return twice << 32 | once


def _signatures(words: list[str], lengths: NDArray[np.int64]) -> NDArray[np.uint64]:
    """`_signature` of every word, a letter position at a time; the words are sorted by length."""
    bits = np.uint64(1) << (np.frombuffer("".join(words).encode("utf-32-le"), np.uint32) & 31)
    offsets = np.cumsum(lengths) - lengths
    once, twice = np.zeros((2, len(words)), np.uint64)
    for position in range(min(lengths.max(initial=0), _LONGEST_WORD)):
        first = np.searchsorted(lengths, position + 1)
        bit = bits[offsets[first:] + position]
        twice[first:] |= once[first:] & bit
        once[first:] |= bit
    return np.asarray(twice << np.uint64(32) | once)
