"""Neural models that can also tell how likely they find it to leave a text as it is."""

from ...core.errors import InputError
from ...core.imported import ImportedModel
from ...core.models import ModelFolder
from ...core.neural import NeuralModel


class RespellingModel(NeuralModel):
    def unchanged_log_probability(self, text: str) -> float:
        """One text at a time, so that no score depends on a batch's padding."""
        source, target = self._as_pair(text)
        (scored,) = self._translator.score_batch([source], [target])
        return float(sum(scored.log_probs))

    def _as_pair(self, text: str) -> tuple[list[str], list[str]]:
        return self.encode(text), self.encode(text)


class _ImportedRespellingModel(RespellingModel, ImportedModel):
    def _as_pair(self, text: str) -> tuple[list[str], list[str]]:
        return self.source_tokens(text), [*self._conventions.target_prefix, *self.encode(text)]


def open_respelling(model: ModelFolder) -> RespellingModel:
    tokenization, conventions = model.manifest.tokenization, model.manifest.imported
    if tokenization is None:
        raise InputError(f"{model.path} is damaged: its manifest has no tokenization")
    if conventions:
        return _ImportedRespellingModel(model.path, tokenization, conventions)
    return RespellingModel(model.path, tokenization)
