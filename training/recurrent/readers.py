"""What each architecture makes of a source before its recurrent layers.

Each returns vectors [batch, length, size], and which of them are not padding [batch, length].
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ...core.vocabulary import PADDING
from ..recipe import Architecture


class Convolutions(nn.Module):
    """Character embeddings under filters of each width, which are centred on their character."""

    def __init__(self, shape: Architecture, characters: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(characters, shape.character_embedding, PADDING)
        self.count = sum(shape.filters)
        self.widths = [width for width, count in enumerate(shape.filters, 1) if count]
        self.filters = nn.ModuleList(
            nn.Linear(width * shape.character_embedding, shape.filters[width - 1])
            for width in self.widths
        )

    def forward(self, characters: Tensor) -> Tensor:
        """[batch, length] to [batch, filters, 1, length], before any activation."""
        widest, size = self.widths[-1], self.embedding.embedding_dim
        kernels = []
        for width, filters in zip(self.widths, self.filters, strict=True):
            before = (widest - 1) // 2 - (width - 1) // 2
            # One wide convolution with zeros in it is quicker than several narrow ones.
            margins = before * size, (widest - width - before) * size
            kernels.append(functional.pad(filters.get_parameter("weight"), margins))
        kernel = torch.cat(kernels).view(self.count, 1, widest, size).permute(0, 3, 1, 2)
        bias = torch.cat([filters.get_parameter("bias") for filters in self.filters])
        embedded = self.embedding(characters) * (characters != PADDING)[..., None]
        embedded = functional.pad(embedded, (0, 0, (widest - 1) // 2, widest // 2))
        # As images with their channels last, which PyTorch pools many times faster on a CPU.
        return functional.conv2d(embedded[:, None].permute(0, 3, 1, 2), kernel, bias)


class Highway(nn.Module):
    def __init__(self, size: int) -> None:
        super().__init__()
        self.transform, self.gate = nn.Linear(size, size), nn.Linear(size, size)
        nn.init.constant_(self.gate.bias, -2)  # it begins by carrying its input through

    def forward(self, states: Tensor) -> Tensor:
        output: Tensor = states + self.gate(states).sigmoid() * (
            self.transform(states).relu() - states
        )
        return output


class CharacterReader(nn.Module):
    def __init__(self, shape: Architecture, characters: int) -> None:
        super().__init__()
        self.size, self.stride = sum(shape.filters), shape.pool_stride
        self.convolutions = Convolutions(shape, characters)
        self.highways = nn.Sequential(*(Highway(self.size) for _ in range(shape.highway_layers)))
        # Maxima are large and all positive, and would saturate the gates that read them.
        self.norm = nn.LayerNorm(self.size)

    def features(self, characters: Tensor) -> Tensor:
        """[batch, filters, 1, length], with 0 at padding, which then never wins a pooling."""
        masked: Tensor = self.convolutions(characters) * (characters != PADDING)[:, None, None]
        return masked


class Segments(CharacterReader):
    """char2char (Lee et al., 2017): a vector for every few characters, whatever the words."""

    def forward(self, source: Tensor) -> tuple[Tensor, Tensor]:
        window = (1, self.stride)
        pooled = functional.max_pool2d(self.features(source), window, window, ceil_mode=True)
        segments = pooled[:, :, 0].transpose(1, 2).relu()
        return self.norm(self.highways(segments)), source[:, :: self.stride] != PADDING


class SpelledWords(CharacterReader):
    """charCNN (Kim et al., 2016): a vector for each word, from its characters."""

    def forward(self, source: Tensor) -> tuple[Tensor, Tensor]:
        strongest = self.features(source.flatten(0, 1))[:, :, 0].max(dim=2).values.relu()
        words = strongest.view(source.shape[0], source.shape[1], self.size)
        return self.norm(self.highways(words)), source[:, :, 0] != PADDING


class Subwords(nn.Module):
    """The bi-LSTM: the embeddings that the decoder has too."""

    def __init__(self, embedding: nn.Embedding) -> None:
        super().__init__()
        self.embedding, self.size = embedding, embedding.embedding_dim

    def forward(self, source: Tensor) -> tuple[Tensor, Tensor]:
        return self.embedding(source) * self.size**0.5, source != PADDING
