"""A trained Transformer as CTranslate2 files."""

from pathlib import Path
from typing import Any

import ctranslate2
import sentencepiece
from torch import Tensor, nn

from ..core.models import TOKENIZER_FILE
from .transformer import Layer, Transformer


def export(model: Transformer, vocabulary: bytes, folder: Path, quantization: str = "int8") -> None:
    spec = ctranslate2.specs.TransformerSpec.from_config(
        (len(model.encoder), len(model.decoder)), model.shape.heads
    )
    embeddings = _array(model.embedding.weight)
    spec.encoder.embeddings[0].weight = embeddings
    spec.decoder.embeddings.weight = embeddings
    spec.decoder.projection.weight = embeddings
    for stack, layers, norm in (
        (spec.encoder, model.encoder, model.encoder_norm),
        (spec.decoder, model.decoder, model.decoder_norm),
    ):
        # CTranslate2's own table starts at position 1, which would shift every score.
        stack.position_encodings.encodings = _array(model.positions)
        _copy_norm(stack.layer_norm, norm)
        for layer_spec, layer in zip(stack.layer, layers, strict=True):
            assert isinstance(layer, Layer)
            _copy_layer(layer_spec, layer)

    pieces = sentencepiece.SentencePieceProcessor(model_proto=vocabulary)
    tokens = pieces.id_to_piece(list(range(len(pieces))))
    spec.register_source_vocabulary(tokens)
    spec.register_target_vocabulary(tokens)
    spec.config.add_source_eos = True
    spec.validate()
    spec.optimize(quantization=quantization)
    spec.save(str(folder))
    (folder / TOKENIZER_FILE).write_bytes(vocabulary)


def _copy_layer(spec: Any, layer: Layer) -> None:
    attentions: list[tuple[Any, Any]] = [(spec.self_attention, layer.self_attention)]
    if layer.cross_attention:
        attentions.append((spec.attention, layer.cross_attention))
    for attention_spec, attention in attentions:
        _copy_norm(attention_spec.layer_norm, attention.norm)
        for linear_spec, linear in zip(attention_spec.linear, attention.linear, strict=True):
            _copy_linear(linear_spec, linear)
    _copy_norm(spec.ffn.layer_norm, layer.feed_forward.norm)
    _copy_linear(spec.ffn.linear_0, layer.feed_forward.expand)
    _copy_linear(spec.ffn.linear_1, layer.feed_forward.contract)


def _copy_norm(spec: Any, norm: nn.LayerNorm) -> None:
    spec.gamma, spec.beta = _array(norm.weight), _array(norm.bias)


def _copy_linear(spec: Any, linear: nn.Linear) -> None:
    spec.weight, spec.bias = _array(linear.weight), _array(linear.bias)


def _array(tensor: Tensor) -> Any:
    """A copy, because CTranslate2 quantises in place."""
    return tensor.detach().cpu().numpy().copy()
