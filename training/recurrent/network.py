"""A bidirectional encoder and an attentional decoder, of GRUs or LSTMs."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..recipe import Architecture
from .readers import CharacterReader, Segments, SpelledWords, Subwords


def _recurrence(shape: Architecture, inputs: int, width: int) -> nn.RNNBase:
    cell = nn.GRU if shape.kind == "char2char" else nn.LSTM
    return cell(inputs, width, batch_first=True)


class Bidirectional(nn.Module):
    """Each row is reversed within its own length, since packed sequences lose the fused kernels."""

    def __init__(self, shape: Architecture, inputs: int) -> None:
        super().__init__()
        self.forth = _recurrence(shape, inputs, shape.encoder_width)
        self.back = _recurrence(shape, inputs, shape.encoder_width)

    def forward(self, states: Tensor, real: Tensor) -> Tensor:
        places = real.long().cumsum(1)
        mirrored = (places[:, -1:] - places)[..., None]

        def turned(rows: Tensor) -> Tensor:
            return rows.gather(1, mirrored.expand_as(rows))

        return torch.cat([self.forth(states)[0], turned(self.back(turned(states))[0])], dim=2)


class Encoder(nn.Module):
    def __init__(self, shape: Architecture, reader: CharacterReader | Subwords) -> None:
        super().__init__()
        size, self.width = 2 * shape.encoder_width, shape.width
        self.reader = reader
        self.layers = nn.ModuleList(
            Bidirectional(shape, size if at else reader.size) for at in range(shape.encoder_layers)
        )
        self.norm = nn.LayerNorm(size)
        self.dropout = nn.Dropout(shape.dropout)
        self.memory = nn.ModuleList(
            nn.Linear(size, shape.width) for _ in range(2 * shape.decoder_layers)
        )
        parts = 1 if shape.kind == "char2char" else 2  # an LSTM's state has two
        self.bridge = nn.Linear(size, parts * shape.decoder_layers * shape.width)

    def forward(self, source: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The memory, the decoder's first state, and which of the memory is not padding.

        The memory is each decoder layer's keys and values: [2 * layers, batch, length, width].
        The state is [parts * layers, batch, width].
        """
        states, real = self.reader(source)
        for layer in self.layers:
            states = layer(self.dropout(states), real)
        states = self.dropout(self.norm(states))
        weights = real[..., None].to(states.dtype)
        mean = (states * weights).sum(1) / weights.sum(1)
        state = torch.stack(self.bridge(mean).tanh().split(self.width, dim=1))
        return torch.stack([project(states) for project in self.memory]), state, real


class Decoder(nn.Module):
    """Every layer is followed by attention, and the next layer reads what it found.

    Nothing is fed back to a lower layer, so each one takes a whole target in one call, and only
    its own recurrence is left inside the loop over time.
    """

    def __init__(self, shape: Architecture, embedding: nn.Embedding) -> None:
        super().__init__()
        self.embedding, self.width = embedding, shape.width
        self.layers = nn.ModuleList(
            _recurrence(shape, shape.width if at else shape.embedding, shape.width)
            for at in range(shape.decoder_layers)
        )
        self.readout = nn.Linear(shape.width, shape.embedding)
        self.norm = nn.LayerNorm(shape.embedding)
        self.dropout = nn.Dropout(shape.dropout)

    def forward(
        self, tokens: Tensor, memory: Tensor, state: Tensor, real: Tensor | None = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Logits for the token after each of `tokens`, the last attention, and the new state."""
        states = self.embedding(tokens) * self.embedding.embedding_dim**0.5
        # Unbound once: every index into a tensor costs a copy of all of it in the backward pass.
        memories, before, after = iter(memory.unbind()), iter(state[:, None].unbind()), []
        for layer in self.layers:
            if isinstance(layer, nn.LSTM):
                states, last = layer(self.dropout(states), (next(before), next(before)))
                after += last
            else:
                states, last = layer(self.dropout(states), next(before))
                after.append(last)
            keys, values = next(memories), next(memories)
            scores = states @ keys.transpose(1, 2) * self.width**-0.25
            if real is not None:
                scores = scores.masked_fill(~real[:, None], -torch.inf)
            attention = scores.softmax(-1)
            states = states + attention @ values
        output = self.norm(self.readout(self.dropout(states)).tanh())
        return functional.linear(output, self.embedding.weight), attention, torch.cat(after)


class Recurrent(nn.Module):
    def __init__(self, shape: Architecture, source_tokens: int, target_tokens: int) -> None:
        super().__init__()
        self.shape = shape
        embedding = nn.Embedding(target_tokens, shape.embedding)
        nn.init.normal_(embedding.weight, std=shape.embedding**-0.5)
        readers = {"char2char": Segments, "charcnn": SpelledWords}
        reader = readers.get(shape.kind)
        self.encoder = Encoder(
            shape, reader(shape, source_tokens) if reader else Subwords(embedding)
        )
        self.decoder = Decoder(shape, embedding)

    def forward(self, source: Tensor, target: Tensor) -> Tensor:
        """Logits [batch, target length, vocabulary] for the token after each of `target`."""
        logits: Tensor = self.decoder(target, *self.encoder(source))[0]
        return logits
