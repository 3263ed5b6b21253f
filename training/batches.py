"""Padded batches of like length."""

from collections.abc import Sequence
from itertools import chain
from random import Random
from typing import NamedTuple

import numpy as np
import sentencepiece
import torch
from torch import Tensor
from torch.nn import functional
from torch.utils.data import Dataset

from .examples import Examples, Pair
from .transformer import Transformer
from .vocabulary import END, PADDING, START, UNKNOWN

BATCHES_PER_POOL = 8


class Batch(NamedTuple):
    source: Tensor  # [batch, source length], ending in END
    target: Tensor  # [batch, target length], from START to END


def make_batches(
    pairs: Sequence[Pair],
    pieces: sentencepiece.SentencePieceProcessor,
    max_tokens: int,
    count: int,
) -> list[Batch]:
    """Up to `count` batches from the pairs that the model can hold."""
    sources, targets = (
        pieces.encode([pair[side] for pair in pairs], num_threads=1) for side in (0, 1)
    )
    encoded = [
        ([*source, END], [START, *target, END])
        for source, target in zip(sources, targets, strict=True)
        if max(len(source), len(target)) < max_tokens and UNKNOWN not in target
    ]
    encoded.sort(key=lambda pair: len(pair[0]) + len(pair[1]))
    size = max(-(-len(encoded) // count), 1)
    return [
        Batch(*(_padded(side) for side in zip(*encoded[at : at + size], strict=True)))
        for at in range(0, len(encoded), size)
    ]


def batch_loss(
    model: Transformer, batch: Batch, smoothing: float = 0, reduction: str = "mean"
) -> Tensor:
    return functional.cross_entropy(
        model(batch.source, batch.target[:, :-1]).flatten(0, 1),
        batch.target[:, 1:].flatten(),
        ignore_index=PADDING,
        label_smoothing=smoothing,
        reduction=reduction,
    )


def _padded(rows: Sequence[list[int]]) -> Tensor:
    lengths = np.fromiter(map(len, rows), np.int64)
    padded = np.full((len(rows), lengths.max()), PADDING)
    padded[np.arange(lengths.max()) < lengths[:, None]] = np.fromiter(chain(*rows), np.int64)
    return torch.from_numpy(padded)


class Pools(Dataset[list[Batch]]):
    """Pool n is always the same few batches, so a resumed run goes on where it stopped."""

    def __init__(
        self,
        examples: Examples,
        vocabulary: bytes,
        max_tokens: int,
        batch_size: int,
        pretraining_pools: int = 0,
    ) -> None:
        self._examples, self._pretraining_pools = examples, pretraining_pools
        self._pieces = sentencepiece.SentencePieceProcessor(model_proto=vocabulary)
        self._max_tokens = max_tokens
        self._size = batch_size * BATCHES_PER_POOL

    def __getitem__(self, index: int) -> list[Batch]:
        pairs = self._examples.draw(self._size, index, pretraining=index < self._pretraining_pools)
        batches = make_batches(pairs, self._pieces, self._max_tokens, BATCHES_PER_POOL)
        Random(index).shuffle(batches)
        return batches
