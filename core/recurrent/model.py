"""A recurrent model, run by ONNX Runtime, behind the interface of a Transformer."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import InputError
from ..models import Tokenization
from ..neural import NeuralModel
from ..vocabulary import PADDING, START, UNKNOWN, Numbers, read_vocabulary
from . import DECODER_FILE, ENCODER_FILE, need_packages
from .beam import Floats, beam_search

_BATCH_SIZE = 32  # texts


class Result(NamedTuple):
    """As CTranslate2 gives one."""

    hypotheses: list[list[str]]
    scores: list[float]
    attention: list[Floats]  # [output token, source token]


class RecurrentModel(NeuralModel):
    """On the CPU. Each thread that calls it uses one core."""

    def __init__(self, folder: Path, tokenization: Tokenization) -> None:
        need_packages("onnxruntime")
        super().__init__(folder, tokenization)

    def encode(self, text: str) -> list[str]:
        return self._vocabulary.split(text)

    def _load_tokenizer(self, folder: Path) -> None:
        self._vocabulary = read_vocabulary(folder)

    def _load_network(self, folder: Path, workers: int) -> None:
        # Its official builds report their use to Microsoft, unless this is set before the import.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4  # its errors are raised too
        try:
            self._encoder, self._decoder = (
                onnxruntime.InferenceSession(folder / name, options, ["CPUExecutionProvider"])
                for name in (ENCODER_FILE, DECODER_FILE)
            )
            self._stride = int(self._encoder.get_modelmeta().custom_metadata_map["stride"])
        except Exception as error:  # onnxruntime raises nothing narrower
            raise InputError(f"cannot load the model in {folder}: {error}") from error

    def _search(
        self, sources: list[list[str]], beam: int, count: int, limit: int, unknowns: bool
    ) -> list[Any]:
        """The sources are of one length, so the encoder sees no padding."""
        banned = [START, PADDING] if unknowns else [START, PADDING, UNKNOWN]
        tokens, results = self._vocabulary.targets, []
        for at in range(0, len(sources), _BATCH_SIZE):
            numbers = self._vocabulary.source_numbers(sources[at : at + _BATCH_SIZE])
            memory, state = self._encoder.run(None, {"source": numbers})
            for paths in beam_search(self._step, memory, state, beam, limit, banned):
                best = paths[:count]
                results.append(
                    Result(
                        [[tokens[number] for number in path.tokens] for path in best],
                        [path.score for path in best],
                        [path.attention.repeat(self._stride, axis=1) for path in best],
                    )
                )
        return results

    def _step(self, tokens: Numbers, memory: Floats, state: Floats) -> Sequence[Floats]:
        feed = {"tokens": tokens, "memory": memory, "state": state}
        outputs: Sequence[Floats] = self._decoder.run(None, feed)
        return outputs
