"""Running an exported model: text in, its best outputs out."""

import math
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import ctranslate2
import sentencepiece

from .errors import InputError
from .models import TOKENIZER_FILE, Tokenization

if TYPE_CHECKING:
    from .unknowns import Verbatim

_END = "</s>"
_SPARE_TOKENS = 6  # a one-token word may still need several in the output
# In tokens, so that a character model's batches take no more memory than a BPE model's.
_BATCH_SIZES = {"cpu": 192, "cuda": 16_384}
_COMPUTE_TYPES = {"cpu": "int8", "cuda": "float16"}


class Hypothesis(NamedTuple):
    text: str
    log_probability: float


class NeuralModel:
    def __init__(
        self, folder: Path, tokenization: Tokenization, device: str = "cpu", workers: int = 1
    ) -> None:
        self.tokenization = tokenization
        self._batch_size = _BATCH_SIZES[device]
        try:
            self._load_tokenizer(folder)
            self._translator = ctranslate2.Translator(
                str(folder),
                device=device,
                compute_type=_COMPUTE_TYPES[device],
                inter_threads=workers,
                intra_threads=1,
            )
        except (RuntimeError, OSError, ValueError) as error:
            raise InputError(f"cannot load the model in {folder}: {error}") from error

    def encode(self, text: str) -> list[str]:
        pieces: list[str] = self._pieces.encode(text, out_type=str)
        return pieces

    def translate(self, texts: Sequence[str], beam: int, count: int = 1) -> list[list[Hypothesis]]:
        """Up to `count` outputs a text, best first; none for a text past the length limit.

        Only texts of one length share a batch on a CPU. Padding changes the last bits of a sum,
        which int8 rounding magnifies until a query's translation depends on its batch mates.
        """
        encoded = [self.encode(text) for text in texts]
        batches = defaultdict(list)
        for at, pieces in enumerate(encoded):
            if len(pieces) < self.tokenization.max_tokens:
                batches[len(pieces) if self._translator.device == "cpu" else 0].append(at)
        outputs: list[list[Hypothesis]] = [[] for _ in texts]
        for places in batches.values():
            limits = [self._output_limit(len(encoded[at])) for at in places]
            results = self._search([encoded[at] for at in places], beam, count, max(limits))
            for at, limit, result in zip(places, limits, results, strict=True):
                outputs[at] = [
                    # CTranslate2 ranks by, and returns, the mean over tokens.
                    Hypothesis("".join(pieces[:-1]).replace("▁", " ").strip(), score * len(pieces))
                    for pieces, score in zip(result.hypotheses, result.scores, strict=True)
                    if pieces[-1] == _END and len(pieces) <= limit
                ]
        return outputs

    def translate_verbatim(self, texts: Sequence[str], beam: int) -> list["Verbatim"]:
        """Each text's best output, with any unknown tokens; cut short if it overruns."""
        raise NotImplementedError

    def _load_tokenizer(self, folder: Path) -> None:
        self._pieces = sentencepiece.SentencePieceProcessor(str(folder / TOKENIZER_FILE))

    def _search(
        self,
        sources: list[list[str]],
        beam: int,
        count: int,
        limit: int,
        prefixes: list[list[str]] | None = None,
    ) -> Any:
        return self._translator.translate_batch(
            sources,
            prefixes,
            max_batch_size=self._batch_size,
            batch_type="tokens",
            beam_size=beam,
            num_hypotheses=min(count, beam),
            max_decoding_length=limit,
            disable_unk=True,
            return_scores=True,
            return_end_token=True,
        )

    def _output_limit(self, source_tokens: int) -> int:
        spare = _SPARE_TOKENS * (1 if self.tokenization.merges else 3)
        likely = math.ceil(source_tokens * self.tokenization.output_ratio) + spare
        return min(likely, self.tokenization.max_tokens)
