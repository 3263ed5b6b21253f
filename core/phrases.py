"""A phrase table: how likely each translation of a word or short phrase is."""

import lzma
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from .errors import InputError
from .languages import Language
from .lines import Lines
from .text import fold

PHRASES_FILE = "phrases.tsv.xz"
_STRIDE = 64  # every so many lines are held as strings, to be searched at C speed


class Entry(NamedTuple):
    evidence: int  # about how many shop texts stand behind it; 0 for a dictionary alone
    translations: tuple[tuple[str, float], ...]  # with their probabilities, best first


def word_key(word: str, language: Language) -> str:
    """What both numbers of a word, with or without accents, are filed under."""
    folded = fold(word, language.distinct_letters)
    return folded if folded in language.negations else language.plural_ending.sub("", folded)


def phrase_key(words: Iterable[str], language: Language) -> str:
    """Function words are left out, as shoppers leave them out."""
    return " ".join(
        word_key(word, language) for word in words if word not in language.function_words
    )


class PhraseTable:
    """Sorted lines, parsed on demand: a fraction of a dictionary's memory and load time."""

    def __init__(self, path: Path) -> None:
        try:
            self._lines = Lines(lzma.decompress(path.read_bytes()))
        except (OSError, lzma.LZMAError) as error:
            raise InputError(f"{path} is missing or damaged") from error
        self._marks = self._lines.take(range(0, len(self._lines), _STRIDE))

    def __iter__(self) -> Iterator[str]:
        return (line.partition("\t")[0] for line in self._lines)

    def get(self, key: str) -> Entry | None:
        line = self._first_with(key + "\t")
        if line is None:
            return None
        _, evidence, *cells = line.split("\t")
        shares = (int(percent) / 100 for percent in cells[1::2])
        return Entry(int(evidence), tuple(zip(cells[::2], shares, strict=True)))

    def continues(self, key: str) -> bool:
        """Whether a longer phrase begins with `key`."""
        return self._first_with(key + " ") is not None

    def _first_with(self, prefix: str) -> str | None:
        start = bisect_left(self._marks, prefix) * _STRIDE
        return self._lines.first_with(prefix, max(start - _STRIDE, 0), start + 1)


def write_phrases(path: Path, entries: Mapping[str, Entry]) -> None:
    def cells(translations: Sequence[tuple[str, float]]) -> str:
        return "\t".join(f"{text}\t{max(round(100 * share), 1)}" for text, share in translations)

    lines = (
        f"{key}\t{entry.evidence}\t{cells(entry.translations)}" for key, entry in entries.items()
    )
    path.write_bytes(lzma.compress(b"\n".join(sorted(line.encode() for line in lines))))
