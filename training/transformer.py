"""A pre-norm Transformer with tied embeddings, laid out as CTranslate2 stores one."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

from ..core.vocabulary import PADDING
from .recipe import Architecture

# Not cuDNN's, whose tiles are made for long texts: on queries it takes four times as long.
_SHORT_SEQUENCE_KERNELS = [
    SDPBackend.FLASH_ATTENTION,
    SDPBackend.EFFICIENT_ATTENTION,
    SDPBackend.MATH,
]


def _attend(
    queries: Tensor, keys: Tensor, values: Tensor, heads: int, mask: Tensor | None
) -> Tensor:
    """[batch, length, width] in and out. Without a mask, attention is causal."""
    queries, keys, values = (
        torch.unflatten(part, -1, (heads, -1)).transpose(1, 2) for part in (queries, keys, values)
    )
    with sdpa_kernel(_SHORT_SEQUENCE_KERNELS):
        mixed = functional.scaled_dot_product_attention(
            queries, keys, values, attn_mask=mask, is_causal=mask is None
        )
    return mixed.transpose(1, 2).flatten(2)


class SelfAttention(nn.Module):
    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        self.heads = shape.heads
        self.norm = nn.LayerNorm(shape.width)
        self.linear = nn.ModuleList(
            [nn.Linear(shape.width, 3 * shape.width), nn.Linear(shape.width, shape.width)]
        )

    def forward(self, states: Tensor, mask: Tensor | None) -> Tensor:
        queries, keys, values = self.linear[0](self.norm(states)).chunk(3, dim=-1)
        output: Tensor = self.linear[1](_attend(queries, keys, values, self.heads, mask))
        return output


class CrossAttention(nn.Module):
    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        self.heads = shape.heads
        self.norm = nn.LayerNorm(shape.width)
        self.linear = nn.ModuleList(nn.Linear(shape.width, n * shape.width) for n in (1, 2, 1))

    def forward(self, states: Tensor, memory: Tensor, mask: Tensor) -> Tensor:
        queries = self.linear[0](self.norm(states))
        keys, values = self.linear[1](memory).chunk(2, dim=-1)
        output: Tensor = self.linear[2](_attend(queries, keys, values, self.heads, mask))
        return output


class FeedForward(nn.Module):
    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(shape.width)
        self.expand = nn.Linear(shape.width, shape.feed_forward)
        self.contract = nn.Linear(shape.feed_forward, shape.width)

    def forward(self, states: Tensor) -> Tensor:
        output: Tensor = self.contract(self.expand(self.norm(states)).relu())
        return output


class Layer(nn.Module):
    def __init__(self, shape: Architecture, attends_to_source: bool) -> None:
        super().__init__()
        self.self_attention = SelfAttention(shape)
        self.cross_attention = CrossAttention(shape) if attends_to_source else None
        self.feed_forward = FeedForward(shape)
        self.dropout = nn.Dropout(shape.dropout)

    def forward(self, states: Tensor, source_mask: Tensor, memory: Tensor | None = None) -> Tensor:
        if self.cross_attention is None:
            states = states + self.dropout(self.self_attention(states, source_mask))
        else:
            states = states + self.dropout(self.self_attention(states, None))
            states = states + self.dropout(self.cross_attention(states, memory, source_mask))
        output: Tensor = states + self.dropout(self.feed_forward(states))
        return output


class Transformer(nn.Module):
    positions: Tensor

    def __init__(self, shape: Architecture, vocabulary_size: int, max_tokens: int) -> None:
        super().__init__()
        self.shape = shape
        self.embedding = nn.Embedding(vocabulary_size, shape.width)
        nn.init.normal_(self.embedding.weight, std=shape.width**-0.5)
        self.register_buffer("positions", _sinusoids(max_tokens + 2, shape.width), persistent=False)
        self.encoder = nn.ModuleList(Layer(shape, False) for _ in range(shape.encoder_layers))
        self.decoder = nn.ModuleList(Layer(shape, True) for _ in range(shape.decoder_layers))
        self.encoder_norm = nn.LayerNorm(shape.width)
        self.decoder_norm = nn.LayerNorm(shape.width)
        self.dropout = nn.Dropout(shape.dropout)

    def forward(self, source: Tensor, target: Tensor) -> Tensor:
        """Logits [batch, target length, vocabulary] for the token after each of `target`."""
        return functional.linear(self.states(source, target), self.embedding.weight)

    def states(self, source: Tensor, target: Tensor) -> Tensor:
        """What the output layer reads: [batch, target length, width]."""
        source_mask = (source != PADDING)[:, None, None, :]
        memory = self._embed(source)
        for layer in self.encoder:
            memory = layer(memory, source_mask)
        memory = self.encoder_norm(memory)
        states = self._embed(target)
        for layer in self.decoder:
            states = layer(states, source_mask, memory)
        output: Tensor = self.decoder_norm(states)
        return output

    def _embed(self, tokens: Tensor) -> Tensor:
        scaled = self.embedding(tokens) * math.sqrt(self.shape.width)
        output: Tensor = self.dropout(scaled + self.positions[: tokens.shape[1]])
        return output


def _sinusoids(length: int, width: int) -> Tensor:
    rates = torch.exp(torch.arange(0, width, 2) * -math.log(10_000) / width)
    angles = torch.arange(length)[:, None] * rates
    return torch.cat([angles.sin(), angles.cos()], dim=1)
