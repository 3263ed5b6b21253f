"""An imported model behind the interface of our own: masked text in, masked query text out."""

from collections.abc import Sequence
from pathlib import Path

import regex

from ..errors import InputError
from ..models import QUERY_SLOT, Conventions, ModelFolder, Tokenization
from ..neural import Hypothesis, NeuralModel
from ..text import normalise
from .stand_ins import Disguised
from .subwords import FORMATS, load_subwords, without_control_tokens

# These models learned from prose and subtitles, and make a sentence of a query.
_SENTENCE_MARKS = regex.compile(r"^[-–—] |[.,;:!?…。]+(?= |$)")


class ImportedModel(NeuralModel):
    def __init__(
        self,
        folder: Path,
        tokenization: Tokenization,
        conventions: Conventions,
        device: str = "cpu",
        workers: int = 1,
    ) -> None:
        self._conventions = conventions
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
        outputs: list[list[Hypothesis]] = [[] for _ in texts]
        lengths = (len(self._subwords.encode(text.text)) for text in texts)
        prefix = list(self._conventions.target_prefix)
        limits = {
            at: self._output_limit(length) + len(prefix)
            for at, length in enumerate(lengths)
            if 0 < length < self.tokenization.max_tokens
        }
        if not limits:
            return outputs
        sources = [self.source_tokens(texts[at].text) for at in limits]
        prefixes = [prefix] * len(sources) if prefix else None
        results = self._search(sources, beam, count, max(limits.values()), prefixes)
        for (at, limit), result in zip(limits.items(), results, strict=True):
            distinct: dict[str, float] = {}
            for tokens, score in zip(result.hypotheses, result.scores, strict=True):
                ended = tokens[-1:] == [self._conventions.end_token] and len(tokens) <= limit
                if ended and (text := texts[at].restore(self._as_query(tokens[len(prefix) : -1]))):
                    distinct.setdefault(text, score * len(tokens))
            outputs[at] = [Hypothesis(*found) for found in distinct.items()]
        return outputs

    def _load_tokenizer(self, folder: Path) -> None:
        kind = self._conventions.tokenizer
        self._subwords = load_subwords(kind, folder / FORMATS[kind].file)

    def _disguised(self, text: str) -> Disguised:
        return Disguised(text, self._conventions.code_stand_ins, self._conventions.name_stand_ins)

    def _as_query(self, tokens: Sequence[str]) -> str:
        text = normalise(self._subwords.decode(without_control_tokens(tokens)))
        return " ".join(_SENTENCE_MARKS.sub("", text).split())


def open_neural(model: ModelFolder, device: str = "cpu", workers: int = 1) -> NeuralModel:
    """Any neural model, ours or imported."""
    tokenization, conventions = model.manifest.tokenization, model.manifest.imported
    if tokenization is None:
        raise InputError(f"{model.path} is damaged: its manifest has no tokenization")
    if conventions:
        return ImportedModel(model.path, tokenization, conventions, device, workers)
    return NeuralModel(model.path, tokenization, device, workers)
