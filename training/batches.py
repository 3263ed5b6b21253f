"""Padded batches of like length."""

from collections.abc import Iterable, Sequence, Sized
from random import Random
from typing import NamedTuple, TypeVar

import sentencepiece
import torch
from torch import Tensor
from torch.utils.data import Dataset

from ..core.vocabulary import END, START, UNKNOWN, Vocabulary, padded
from .examples import Examples, Pair

BATCHES_PER_POOL = 8
Tokens = TypeVar("Tokens", bound=Sized)


class Batch(NamedTuple):
    source: Tensor  # [batch, source length], ending in END
    target: Tensor  # [batch, target length], from START to END


class Batching(NamedTuple):
    """A run's way of making batches."""

    pieces: sentencepiece.SentencePieceProcessor
    vocabulary: Vocabulary
    max_tokens: int
    unknowns: bool

    def __call__(self, pairs: Sequence[Pair], count: int) -> list[Batch]:
        if self.unknowns or self.vocabulary.whole_words:
            return batches_with_unknowns(pairs, self.vocabulary, self.max_tokens, count)
        return make_batches(pairs, self.pieces, self.max_tokens, count)


def make_batches(
    pairs: Sequence[Pair],
    pieces: sentencepiece.SentencePieceProcessor,
    max_tokens: int,
    count: int,
) -> list[Batch]:
    """Up to `count` batches from the pairs that the model can hold and spell."""
    sources, targets = (
        pieces.encode([pair[side] for pair in pairs], num_threads=1) for side in (0, 1)
    )
    spelled = (pair for pair in zip(sources, targets, strict=True) if UNKNOWN not in pair[1])
    return [
        Batch(
            torch.from_numpy(padded([[*source, END] for source, _ in group])),
            torch.from_numpy(padded([[START, *target, END] for _, target in group])),
        )
        for group in _by_length(spelled, max_tokens, count)
    ]


def batches_with_unknowns(
    pairs: Sequence[Pair], vocabulary: Vocabulary, max_tokens: int, count: int
) -> list[Batch]:
    """Up to `count` batches from the pairs that the model can hold."""
    split = ((vocabulary.split(source), vocabulary.split(target)) for source, target in pairs)
    return [
        Batch(
            torch.from_numpy(vocabulary.source_numbers([source for source, _ in group])),
            torch.from_numpy(vocabulary.target_numbers([target for _, target in group])),
        )
        for group in _by_length(split, max_tokens, count)
    ]


def _by_length(
    pairs: Iterable[tuple[Tokens, Tokens]], max_tokens: int, count: int
) -> list[list[tuple[Tokens, Tokens]]]:
    held = [pair for pair in pairs if max(map(len, pair)) < max_tokens]
    held.sort(key=lambda pair: len(pair[0]) + len(pair[1]))
    size = max(-(-len(held) // count), 1)
    return [held[at : at + size] for at in range(0, len(held), size)]


class Pools(Dataset[list[Batch]]):
    """Pool n is always the same few batches, so a resumed run goes on where it stopped."""

    def __init__(
        self, examples: Examples, batching: Batching, batch_size: int, pretraining_pools: int = 0
    ) -> None:
        self._examples, self._pretraining_pools = examples, pretraining_pools
        self._batching = batching
        self._size = batch_size * BATCHES_PER_POOL

    def __getitem__(self, index: int) -> list[Batch]:
        pairs = self._examples.draw(self._size, index, pretraining=index < self._pretraining_pools)
        batches = self._batching(pairs, BATCHES_PER_POOL)
        Random(index).shuffle(batches)
        return batches
