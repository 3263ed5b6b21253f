"""An exported model as a Transformer again. CTranslate2 writes model.bin but offers no reader."""

import io
import re
import struct
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from ..core.errors import InputError
from ..core.folders import MANIFEST
from ..core.models import ModelFolder
from .recipe import Architecture
from .transformer import Transformer

_BINARY_VERSION = 6
_TYPES = ("float32", "int8", "int16", "int32", "float16")  # by CTranslate2's numbers
# From our name for a weight to CTranslate2's, in this order.
_RENAMINGS = (
    (r"^embedding", "decoder.embeddings"),
    (r"^(encoder|decoder)_norm", r"\1.norm"),
    (r"^(encoder|decoder)\.(\d+)", r"\1.layer_\2"),
    (r"norm\.weight", "layer_norm.gamma"),
    (r"norm\.bias", "layer_norm.beta"),
    (r"linear\.", "linear_"),
    ("cross_attention", "attention"),
    ("feed_forward", "ffn"),
    ("expand", "linear_0"),
    ("contract", "linear_1"),
    (r"\.", "/"),
)


def restore(folder: Path) -> Transformer:
    """What `export` wrote to `folder`, exact but for the rounding to int8."""
    kind = ModelFolder.open(folder).manifest.architecture if (folder / MANIFEST).exists() else None
    if kind not in (None, "transformer"):
        raise InputError(f"{folder} is a {kind} model, and only a Transformer can be fine-tuned")
    try:
        stored = _read_variables((folder / "model.bin").read_bytes())
        vocabulary_size, width = stored["decoder/embeddings/weight"].shape
        layers = [name[:7] for name in stored if name.endswith("ffn/linear_0/weight")]
        shape = Architecture(
            width=width,
            feed_forward=len(stored["encoder/layer_0/ffn/linear_0/weight"]),
            heads=int(stored["encoder/num_heads"]),
            encoder_layers=layers.count("encoder"),
            decoder_layers=layers.count("decoder"),
        )
        positions = len(stored["encoder/position_encodings/encodings"])
        model = Transformer(shape, vocabulary_size, positions - 2)
        model.load_state_dict({name: _weight(stored, name) for name in model.state_dict()})
    except (OSError, LookupError, ValueError, RuntimeError, struct.error) as error:
        raise InputError(f"{folder} is damaged, or not a model that shopglot trained") from error
    return model


def _weight(stored: dict[str, Tensor], name: str) -> Tensor:
    for ours, theirs in _RENAMINGS:
        name = re.sub(ours, theirs, name)
    scale = stored.get(f"{name}_scale")  # one for each row
    return stored[name].float() if scale is None else stored[name] / scale[:, None]


def _read_variables(data: bytes) -> dict[str, Tensor]:
    file = io.BytesIO(data)

    def number(code: str) -> int:
        return int(struct.unpack(code, file.read(struct.calcsize(code)))[0])

    def text() -> str:
        return file.read(number("H"))[:-1].decode()

    version, _kind, _revision = number("I"), text(), number("I")
    if version != _BINARY_VERSION:
        raise ValueError(f"binary version {version}")
    variables = {}
    for _ in range(number("I")):
        name, shape = text(), [number("I") for _ in range(number("B"))]
        dtype = _TYPES[number("B")]
        values = np.frombuffer(file.read(number("I")), dtype).reshape(shape)
        variables[name] = torch.tensor(values)
    for _ in range(number("I")):
        alias, original = text(), text()
        variables[alias] = variables[original]
    return variables
