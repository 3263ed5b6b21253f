"""The translator stage."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from ...core.errors import InputError
from ...core.imported import open_neural
from ...core.languages import language
from ...core.lexicon import LEXICON_FILE, Lexicon
from ...core.models import ModelStore
from ...core.neural import Hypothesis
from ...core.phrases import PHRASES_FILE, PhraseTable
from ...core.query import Token, render, tokenize
from ...core.stages import Reply, Snapshot, Translation, TranslationTask
from ..loading import Loaded, snapshot_of
from .device import choose_device
from .evident import evident_translation
from .fusion import Fusion
from .masked import MaskedModel, Outputs, copy_of, is_punctuation
from .spans import Segmenter, Span

MAX_BEAM = 16


class TranslatorEngine:
    def __init__(
        self, models: ModelStore, index: Path, device: str = "auto", workers: int = 1
    ) -> None:
        self._models, self._workers = models, workers
        self.device = choose_device(device)
        self._catalog = Lexicon(index / LEXICON_FILE)
        self._neural = Loaded(self._load_neural)
        self._segmenters = Loaded(self._load_segmenter)
        self._fusion = Fusion(self._catalog.language)
        self._snapshot = snapshot_of(
            models, ("neural", "phrases"), index, self._catalog, self.device
        )

    def snapshot(self) -> Snapshot:
        return self._snapshot

    def warm_up(self) -> None:
        for name in self._snapshot.models:
            model = self._models.get(name).manifest
            text = model.tokenization.alphabet[-8:] if model.tokenization else "warm up"
            names = (name, "") if model.kind == "neural" else ("", name)
            self.run([TranslationTask(tokenize(text), *names)])

    def run(
        self, tasks: Sequence[TranslationTask], deadline: float | None = None
    ) -> Reply[Translation]:
        alike = defaultdict(list)
        for at, task in enumerate(tasks):
            alike[task.model, task.phrases, task.beam].append(at)
        done: dict[int, Translation] = {}
        for (model, phrases, beam), places in alike.items():
            if not 1 <= beam <= MAX_BEAM:
                raise InputError(f"the beam must be from 1 to {MAX_BEAM}, not {beam}")
            batch = [tasks[at] for at in places]
            translated = (
                self._fused(batch, model, phrases, beam)
                if phrases
                else self._plain(batch, model, beam)
            )
            done.update(zip(places, translated, strict=True))
        return Reply([done[at] for at in range(len(tasks))], self._snapshot.fingerprint)

    def _plain(
        self, tasks: Sequence[TranslationTask], model: str, beam: int
    ) -> Iterator[Translation]:
        queries = [(task.tokens, _never) for task in tasks]
        for task, outputs in zip(
            tasks, self._neural[model].translate(queries, beam, 1), strict=True
        ):
            text = outputs.hypotheses[0].text if outputs.hypotheses else _copied(task.tokens)
            notes = _model_notes(model, outputs) if task.explain else ()
            yield Translation(text or render(task.tokens), (), outputs.model_tokens, tuple(notes))

    def _fused(
        self, tasks: Sequence[TranslationTask], model: str, phrases: str, beam: int
    ) -> Iterator[Translation]:
        segmenter = self._segmenters[phrases]
        prepared = [segmenter.prepared(task.tokens) for task in tasks]
        spanned = [segmenter.spans(tokens) for tokens in prepared]
        evident = [
            evident_translation(*query, segmenter.language)
            for query in zip(prepared, spanned, strict=True)
        ]
        hard = [
            (tokens, segmenter.is_name)
            for tokens, text in zip(prepared, evident, strict=True)
            if not text
        ]
        translated = iter(self._neural[model].translate(hard, beam, beam) if model and hard else ())
        for task, spans, text in zip(tasks, spanned, evident, strict=True):
            outputs = (
                Outputs([Hypothesis(text, 0)], 0) if text else next(translated, Outputs([], 0))
            )
            text, groups = self._fusion.fuse(spans, outputs.hypotheses)
            notes = (*map(_span_note, spans), *_model_notes(model, outputs)) if task.explain else ()
            yield Translation(
                text or render(task.tokens), tuple(groups), outputs.model_tokens, notes
            )

    def _load_neural(self, name: str) -> MaskedModel:
        model = self._models.get(name, "neural")
        return MaskedModel(open_neural(model, self.device, self._workers))

    def _load_segmenter(self, name: str) -> Segmenter:
        model = self._models.get(name, "phrases")
        table = PhraseTable(model.path / PHRASES_FILE)
        return Segmenter(table, language(model.manifest.source_language), self._catalog)


def _never(word: str) -> bool:
    return False


def _copied(tokens: Sequence[Token]) -> str:
    return " ".join(copy_of(token) for token in tokens if not is_punctuation(token))


_COPY_REASONS = {
    "code": "copied, a number or code",
    "unknown": "copied, no translation is known",
    "glossary": "from the glossary",
}


def _span_note(span: Span) -> str:
    senses = ", ".join(f"{text} {share:.2f}" for text, share in span.translations)
    reason = _COPY_REASONS.get(span.origin, f"a {span.origin} in the phrase table")
    return f"{span.source} → {senses}: {reason}{', negated' * span.negated}"


def _model_notes(model: str, outputs: Outputs) -> Iterator[str]:
    for text, log_probability in outputs.hypotheses if outputs.model_tokens else ():
        yield f"{model} proposes “{text}”, log-probability {log_probability:.1f}"
    if outputs.model_tokens and not outputs.hypotheses:
        yield f"{model} looped or overran, and is ignored"
