"""The network that a recipe asks for."""

from ..core.vocabulary import Vocabulary
from .recipe import Architecture
from .recurrent.network import Recurrent
from .transformer import Transformer

Network = Transformer | Recurrent


def build_network(shape: Architecture, vocabulary: Vocabulary, max_tokens: int) -> Network:
    if shape.kind == "transformer":
        return Transformer(shape, len(vocabulary.sources), max_tokens)
    return Recurrent(shape, len(vocabulary.sources), len(vocabulary.targets))
