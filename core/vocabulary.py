"""Text as tokens and their numbers, for models that read and write unknown tokens."""

import json
import re
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import numpy as np
import sentencepiece
from numpy.typing import NDArray

from .models import TOKENIZER_FILE

UNKNOWN, START, END, PADDING = range(4)
WORDS_FILE = "words.json"
Numbers = NDArray[np.int64]

_WORD = re.compile(r"▁?(?:[^\W_]+|[^▁])")
_LONGEST_SPELLING = 24


def split_words(text: str) -> list[str]:
    """Words and single signs. As in SentencePiece, ▁ stands for the space before one."""
    return _WORD.findall("".join(f"▁{word}" for word in text.split()))


def padded(rows: Sequence[Sequence[int]]) -> Numbers:
    lengths = np.fromiter(map(len, rows), np.int64)
    table = np.full((len(rows), lengths.max()), PADDING)
    table[np.arange(lengths.max()) < lengths[:, None]] = np.fromiter(chain(*rows), np.int64)
    return table


class Vocabulary:
    """SentencePiece's pieces, on both sides."""

    whole_words = False

    def __init__(self, pieces: sentencepiece.SentencePieceProcessor) -> None:
        self._pieces = pieces
        self.sources: list[str] = pieces.id_to_piece(list(range(len(pieces))))
        self.targets = self.sources
        self._source_numbers = self._target_numbers = _numbered(self.sources)

    def split(self, text: str) -> list[str]:
        """Each unknown character is a token, where SentencePiece makes one of a whole run."""
        known = self._source_numbers
        pieces = self._pieces.encode(text, out_type=str)
        return [token for piece in pieces for token in ((piece,) if piece in known else piece)]

    def unseen(self, tokens: Sequence[str]) -> list[int]:
        """The places of a source's unknown tokens."""
        return [at for at, token in enumerate(tokens) if token not in self._source_numbers]

    def source_numbers(self, sources: Sequence[Sequence[str]]) -> Numbers:
        """[batch, length], each row ending in END."""
        return padded([[*_looked_up(tokens, self._source_numbers), END] for tokens in sources])

    def target_numbers(self, targets: Sequence[Sequence[str]]) -> Numbers:
        """[batch, length], each row from START to END."""
        return padded([[START, *_looked_up(row, self._target_numbers), END] for row in targets])


class WordVocabulary(Vocabulary):
    """A source's words are spelled in SentencePiece's characters; a target's are a closed set."""

    whole_words = True

    def __init__(self, pieces: sentencepiece.SentencePieceProcessor, words: Sequence[str]) -> None:
        super().__init__(pieces)
        self.targets = [*self.sources[: PADDING + 1], *words]
        self._target_numbers = _numbered(self.targets)

    def split(self, text: str) -> list[str]:
        return split_words(text)

    def unseen(self, tokens: Sequence[str]) -> list[int]:
        return []

    def source_numbers(self, sources: Sequence[Sequence[str]]) -> Numbers:
        """[batch, length, characters]. Each word ends in END, and the last is nothing else."""
        words = [word[:_LONGEST_SPELLING] for tokens in sources for word in (*tokens, "")]
        spelled = super().source_numbers(words)
        lengths = np.array([len(tokens) + 1 for tokens in sources])
        table = np.full((len(sources), lengths.max(), spelled.shape[1]), PADDING)
        table[np.arange(lengths.max()) < lengths[:, None]] = spelled
        return table


def make_vocabulary(
    pieces: sentencepiece.SentencePieceProcessor, words: Sequence[str]
) -> Vocabulary:
    return WordVocabulary(pieces, words) if words else Vocabulary(pieces)


def read_vocabulary(folder: Path) -> Vocabulary:
    words = folder / WORDS_FILE
    return make_vocabulary(
        sentencepiece.SentencePieceProcessor(str(folder / TOKENIZER_FILE)),
        json.loads(words.read_bytes()) if words.exists() else (),
    )


def _numbered(tokens: Sequence[str]) -> dict[str, int]:
    """Without the special tokens, which no text may spell."""
    return {token: at for at, token in enumerate(tokens) if at > PADDING}


def _looked_up(tokens: Sequence[str], numbers: dict[str, int]) -> list[int]:
    return [numbers.get(token, UNKNOWN) for token in tokens]
