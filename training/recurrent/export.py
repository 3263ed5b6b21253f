"""A trained recurrent model as ONNX files: the encoder, and one step of the decoder."""

import io
import json
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from ...core.models import TOKENIZER_FILE
from ...core.recurrent import DECODER_FILE, ENCODER_FILE
from ...core.vocabulary import END, WORDS_FILE
from .network import Recurrent

_OPSET = 17
# Of each input and output, the axes whose size may vary.
_MEMORY, _STATE, _ROWS = {1: "batch", 2: "segments"}, {1: "batch"}, {0: "batch"}
_Axes = Mapping[str, Mapping[int, str]]


class _Encoding(nn.Module):
    def __init__(self, model: Recurrent) -> None:
        super().__init__()
        self.encoder = model.encoder

    def forward(self, source: Tensor) -> tuple[Tensor, Tensor]:
        memory, state, _ = self.encoder(source)
        return memory, state


class _Step(nn.Module):
    def __init__(self, model: Recurrent) -> None:
        super().__init__()
        self.decoder = model.decoder

    def forward(self, tokens: Tensor, memory: Tensor, state: Tensor) -> tuple[Tensor, ...]:
        logits, attention, state = self.decoder(tokens[:, None], memory, state)
        return logits[:, 0].log_softmax(-1), attention[:, 0], state


def export_recurrent(
    model: Recurrent, vocabulary: bytes, words: Sequence[str], folder: Path
) -> None:
    """`model` is left on the CPU."""
    model.cpu().eval()
    axes = ("batch", "length", "characters") if words else ("batch", "length")
    source = torch.full((2, 11, 7)[: len(axes)], END)
    encoding = _Encoding(model).eval()
    encoder = _graph(
        encoding, (source,), {"source": dict(enumerate(axes))}, {"memory": _MEMORY, "state": _STATE}
    )
    # How many source tokens share a place in the memory.
    stride = model.shape.pool_stride if model.shape.kind == "char2char" else 1
    onnx.helper.set_model_props(encoder, {"stride": str(stride)})
    decoder = _graph(
        _Step(model).eval(),
        (torch.full((2,), END), *encoding(source)),
        {"tokens": _ROWS, "memory": _MEMORY, "state": _STATE},
        {"following": _ROWS, "attention": {0: "batch", 1: "segments"}, "next_state": _STATE},
    )
    (folder / ENCODER_FILE).write_bytes(encoder.SerializeToString())
    (folder / DECODER_FILE).write_bytes(decoder.SerializeToString())
    (folder / TOKENIZER_FILE).write_bytes(vocabulary)
    if words:
        (folder / WORDS_FILE).write_text(json.dumps(words, ensure_ascii=False), encoding="utf-8")


def _graph(
    module: nn.Module, example: tuple[Tensor, ...], inputs: _Axes, outputs: _Axes
) -> onnx.ModelProto:
    file = io.BytesIO()
    with warnings.catch_warnings():
        # Tracing, which is deprecated, writes a recurrent layer as one operator of any length.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            module,
            example,
            file,  # type: ignore[arg-type]
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_axes={**inputs, **outputs},
            opset_version=_OPSET,
            dynamo=False,
        )
    return onnx.load_from_string(file.getvalue())
