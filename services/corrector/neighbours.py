"""Finding a lexicon's words that are a few edits from a typed one."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import OSA

from ...core.lexicon import Lexicon
from ...core.lines import HashedLines, Lines
from ...core.text import fold

_LONGEST_WORD = 64
_ENDS_APART = 5  # from this length on, no one edit reaches both a word's first two and last two
# One bit flips from each length to the next.
_LENGTH_BITS = [
    sum((length + bit) // 12 % 2 << (52 + bit) for bit in range(12))
    for length in range(_LONGEST_WORD + 1)
]
_NOT_ASCII = re.compile(r"[^\0-\x7f]")


class Neighbours:
    """Each word has a 64-bit signature of its letters and length. An edit flips at most two
    bits, so comparing signatures rules out nearly all words before any distance is computed.
    It needs 10 bytes a word and no time to build, where SymSpell's table needs hundreds."""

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
        codes = letters.astype(np.uint8)
        self._heads = _pair_code(codes[ends - lengths], codes.take(ends - lengths + 1, mode="clip"))
        self._tails = _pair_code(codes.take(ends - 2, mode="clip"), codes[ends - 1])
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
        alike = slice(start, self._starts[len(folded) + edits + 1])
        signatures, own = self._signatures[alike], _signature(folded)
        if edits == 1 and len(folded) >= _ENDS_APART:  # most searches; bytes compare far quicker
            head = _pair_code(ord(folded[0]), ord(folded[1]))
            tail = _pair_code(ord(folded[-2]), ord(folded[-1]))
            [close] = ((self._heads[alike] == head) | (self._tails[alike] == tail)).nonzero()
            close = close[np.bitwise_count(signatures[close] ^ own) <= 2]
        else:
            [close] = (np.bitwise_count(signatures ^ own) <= 2 * edits).nonzero()
        if not len(close):
            return []
        words = self._words.take((close + start).tolist())
        found = process.extract(
            folded,
            [word if word.isascii() else fold(word) for word in words],
            scorer=OSA.distance,
            score_cutoff=edits,
            limit=None,
        )
        return [(words[at], int(distance)) for _, distance, at in found]


def _pair_code(first: Any, second: Any) -> Any:
    """Two letters' codes in one byte; or two arrays of them."""
    return (first * 27 + second) & 255


def _signature(word: str) -> int:
    """26 bits mark the letters that occur, 26 those that occur again, and 12 the length."""
    once = twice = 0
    for letter in word:
        bit = 1 << ord(letter) % 26
        twice |= once & bit
        once |= bit
    return _LENGTH_BITS[len(word)] | twice << 26 | once


def _signatures(
    letters: NDArray[np.uint32], offsets: NDArray[np.int64], lengths: NDArray[np.int64]
) -> NDArray[np.uint64]:
    """`_signature` of every word, a letter position at a time; the words are sorted by length."""
    once, twice = np.zeros((2, len(lengths)), np.uint64)
    for position in range(min(lengths.max(initial=0), _LONGEST_WORD)):
        first = np.searchsorted(lengths, position + 1)
        bit = np.uint64(1) << letters[offsets[first:] + position] % 26
        twice[first:] |= once[first:] & bit
        once[first:] |= bit
    length_bits = np.array(_LENGTH_BITS, np.uint64).take(lengths, mode="clip")
    return np.asarray(length_bits | twice << np.uint64(26) | once)
