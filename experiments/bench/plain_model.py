"""A neural model's best output and nothing else, as `plain-bpe` and `plain-char` have it."""

from collections.abc import Sequence
from pathlib import Path

from ...core.errors import InputError
from ...core.imported.model import open_neural
from ...core.models import ModelFolder
from ...core.query import tokenize
from ...services.translator.masked import MaskedModel

BEAM = 4


class PlainModel:
    def __init__(self, folder: Path, device: str = "cpu", workers: int = 1) -> None:
        model = ModelFolder.open(folder)
        if model.manifest.kind != "neural":
            raise InputError(f"{folder} is not a neural model")
        self._model = MaskedModel(open_neural(model, device, workers))

    def translate(self, texts: Sequence[str]) -> list[str]:
        found = self._model.translate([(tokenize(t), lambda _: False) for t in texts], BEAM, 1)
        return [
            outputs.hypotheses[0].text if outputs.hypotheses else text
            for text, outputs in zip(texts, found, strict=True)
        ]
