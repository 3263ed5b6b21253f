"""An imported model behind the interface of our own: masked text in, masked query text out."""

from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from ..errors import InputError
from ..models import QUERY_SLOT, Conventions, Manifest, ModelFolder, Tokenization
from ..neural import Hypothesis, NeuralModel, as_query
from .stand_ins import Disguised
from .subwords import FORMATS, load_subwords, without_control_tokens


class ImportedModel(NeuralModel):
    def __init__(
        self,
        folder: Path,
        tokenization: Tokenization,
        conventions: Conventions,
        device: str = "cpu",
        workers: int = 1,
    ) -> None:
        self._conventions, self._end_token = conventions, conventions.end_token
        super().__init__(folder, tokenization, device, workers)

    def encode(self, text: str) -> list[str]:
        return self._subwords.encode(self._disguised(text).text)

    def source_tokens(self, text: str) -> list[str]:
        """All that the model reads for `text`."""
        rules = self._conventions
        prompted = self._subwords.encode(rules.prompt.replace(QUERY_SLOT, text))
        return [*rules.source_prefix, *prompted, *rules.source_suffix]

    def translate(self, texts: Sequence[str], beam: int, count: int = 1) -> list[list[Hypothesis]]:
        """A text whose every output spoils a stand-in is translated again without them.

        So no spoiled stand-in reaches a search, and the spans come back as lost ones do.
        """
        disguised = [self._disguised(text) for text in texts]
        outputs = self.translate_disguised(disguised, beam, count)
        failed = [at for at, text in enumerate(disguised) if text.placeholders and not outputs[at]]
        again = self.translate_disguised([Disguised(texts[at]) for at in failed], beam, count)
        for at, hypotheses in zip(failed, again, strict=True):
            outputs[at] = hypotheses
        return outputs

    def translate_disguised(
        self, texts: Sequence[Disguised], beam: int, count: int = 1
    ) -> list[list[Hypothesis]]:
        """The distinct outputs that keep every stand-in."""
        sources = [self.source_tokens(text.text) if text.text else [] for text in texts]
        distinct: list[dict[str, float]] = [{} for _ in texts]
        for at, tokens, log_probability in self._ended(sources, beam, count):
            own = without_control_tokens(tokens[len(self._conventions.target_prefix) :])
            if text := texts[at].restore(as_query(self._subwords.decode(own))):
                distinct[at].setdefault(text, log_probability)
        return [[Hypothesis(*found) for found in outputs.items()] for outputs in distinct]

    def translate_verbatim(self, texts: Sequence[str], beam: int) -> NoReturn:
        raise InputError("only a model that shopglot trained can translate verbatim")

    def _load_tokenizer(self, folder: Path) -> None:
        kind = self._conventions.tokenizer
        self._subwords = load_subwords(kind, folder / FORMATS[kind].file)
        self._prompt_tokens = len(self.source_tokens(""))

    def _fits(self, source: Sequence[str]) -> bool:
        return 0 < len(source) < self.tokenization.max_tokens + self._prompt_tokens

    def _output_prefixes(self, count: int) -> list[list[str]] | None:
        prefix = list(self._conventions.target_prefix)
        return [prefix] * count if prefix else None

    def _output_limit(self, source_tokens: int) -> int:
        own = super()._output_limit(max(source_tokens - self._prompt_tokens, 1))
        return own + len(self._conventions.target_prefix)

    def _disguised(self, text: str) -> Disguised:
        return Disguised(text, self._conventions.code_stand_ins, self._conventions.name_stand_ins)


def open_neural(model: ModelFolder, device: str = "cpu", workers: int = 1) -> NeuralModel:
    """Any neural model, ours or imported."""
    return open_files(model.path, model.manifest, device, workers)


def open_files(
    folder: Path, manifest: Manifest, device: str = "cpu", workers: int = 1
) -> NeuralModel:
    """The same for a folder whose manifest may be still to write."""
    if manifest.tokenization is None:
        raise InputError(f"{folder} is damaged: its manifest has no tokenization")
    if manifest.imported:
        return ImportedModel(folder, manifest.tokenization, manifest.imported, device, workers)
    if manifest.architecture == "transformer":
        return NeuralModel(folder, manifest.tokenization, device, workers)
    from ..recurrent.model import RecurrentModel

    return RecurrentModel(folder, manifest.tokenization)
