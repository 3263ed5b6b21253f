"""SymSpell with its default settings and its compiled edit distance, word by word."""

from collections.abc import Mapping
from heapq import nlargest
from pathlib import Path

import editdistpy  # noqa: F401 (SymSpell would miss it only later, and less clearly)
from symspellpy import SymSpell, Verbosity
from symspellpy.editdistance import DistanceAlgorithm, EditDistance

_DICTIONARY_WORDS = 50_000


def frequency_list(folder: Path, size: int = _DICTIONARY_WORDS) -> dict[str, int]:
    """The commonest words of a speller's or an index's lexicon."""
    from ...core.lexicon import LEXICON_FILE, Lexicon  # late: a server needs no NumPy to correct

    lexicon = Lexicon(folder / LEXICON_FILE)
    counted = zip(lexicon.counts.tolist(), lexicon.words, strict=True)
    # SymSpell takes whole numbers, and a lexicon's counts may be fractions.
    return {word: round(1000 * count) + 1 for count, word in nlargest(size, counted)}


class SymSpellPeer:
    def __init__(self, frequencies: Mapping[str, int]) -> None:
        compiled = EditDistance(DistanceAlgorithm.DAMERAU_OSA_FAST)
        self._speller = SymSpell(max_dictionary_edit_distance=2, distance_comparer=compiled)
        for word, count in frequencies.items():
            self._speller.create_dictionary_entry(word, count)

    def correct(self, text: str) -> str:
        """Numbers, codes and words of one or two letters are left alone."""
        words = text.lower().split()
        return " ".join(self._best(w) if len(w) > 2 and w.isalpha() else w for w in words)

    def _best(self, word: str) -> str:
        return str(self._speller.lookup(word, Verbosity.TOP, include_unknown=True)[0].term)
