"""Cross-entropy of a batch. With a large vocabulary, the output layer is most of a step's work."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..core.vocabulary import PADDING
from .batches import Batch
from .networks import Network
from .transformer import Transformer

_CHUNKED = nn.LinearCrossEntropyOptions(batch_chunk_size=320)


def batch_loss(
    model: Network, batch: Batch, smoothing: float = 0, reduction: str = "mean", sampled: int = 0
) -> Tensor:
    """With `sampled`, so many random tokens stand for all that the batch's targets lack."""
    given, real = batch.target[:, :-1], batch.target[:, 1:] != PADDING
    wanted = batch.target[:, 1:][real]
    if not isinstance(model, Transformer):
        logits = model(batch.source, given)[real]
        return functional.cross_entropy(
            logits, wanted, label_smoothing=smoothing, reduction=reduction
        )
    weight, bias = model.embedding.weight, None
    if 0 < sampled < len(weight):
        weight, bias, wanted = _sampled_layer(weight, wanted, sampled)
    # The chunked kernel has no label smoothing, and would not take up autocast's bfloat16.
    plain = smoothing or torch.is_autocast_enabled(wanted.device.type)
    return functional.linear_cross_entropy(
        model.states(batch.source, given)[real],
        weight,
        wanted,
        linear_bias=bias,
        label_smoothing=smoothing,
        reduction=reduction,
        options=None if plain else _CHUNKED,
    )


def _sampled_layer(weight: Tensor, wanted: Tensor, count: int) -> tuple[Tensor, Tensor, Tensor]:
    """The weights and biases of a narrower output layer, and `wanted` in its numbering."""
    present, renumbered = torch.unique(wanted, return_inverse=True)
    order = torch.randperm(len(weight), device=weight.device)
    absent = order[~torch.isin(order, present)]
    drawn = absent[:count]
    bias = weight.new_zeros(len(present) + len(drawn))
    # Each counts for the tokens that were not drawn, so that the softmax's sum is right on average.
    bias[len(present) :] = math.log(max(len(absent) / count, 1))
    return functional.embedding(torch.cat([present, drawn]), weight), bias, renumbered
