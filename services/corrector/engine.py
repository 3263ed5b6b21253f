"""The corrector stage."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from ...core.languages import language
from ...core.lexicon import LEXICON_FILE, Lexicon
from ...core.models import ModelStore
from ...core.query import Kind, Token, tokenize
from ...core.spelling import SPELLING_FILE, SpellingModel
from ...core.stages import Correction, CorrectionTask, Reply, Snapshot
from ...core.text import fold
from ..loading import Loaded, snapshot_of
from .candidates import Candidates
from .language_model import LanguageModel
from .neighbours import Neighbours
from .speller import Speller

if TYPE_CHECKING:
    from .neural import NeuralCorrector

# The weights of where words come from: their language, English, the catalog, and none of these.
FOREIGN_SHARES = (0.92, 0.04, 0.04, 0.4)
# In the catalog's own language, the catalog has most names, and a word it lacks finds nothing.
NATIVE_SHARES = (0.4, 0.6, 0.01)
# By how much a query must be likelier in the catalog's language to be left untranslated.
NATIVE_MARGIN = 5.0


class _Words:
    """A lexicon with what it takes to search it."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.lexicon = Lexicon(folder / LEXICON_FILE)
        self.neighbours = Neighbours(self.lexicon)
        self.log_probability = lru_cache(maxsize=1 << 14)(self._log_probability)

    @cached_property
    def spelling(self) -> SpellingModel:
        return SpellingModel(self._folder / SPELLING_FILE)

    def _log_probability(self, word: str) -> float:
        """Of a word as typed in this language alone, accents aside."""
        count = sum(map(self.lexicon.count, {word, *self.neighbours.accented(fold(word))}))
        unlisted = 0.05 * math.exp(max(self.spelling.log_probability(word), -100))
        return math.log(count / self.lexicon.total + unlisted)


class CorrectorEngine:
    def __init__(self, models: ModelStore, index: Path) -> None:
        self._models = models
        self._catalog = _Words(index)
        self._words = Loaded(lambda name: _Words(models.get(name, "speller").path))
        self._spellers = Loaded(self._load_speller)
        self._neural = Loaded(self._load_neural)
        self._neural_languages = {
            model.name: model.manifest.source_language
            for model in models
            if model.manifest.kind == "corrector"
        }
        self._snapshot = snapshot_of(models, ["speller", "corrector"], index, self._catalog.lexicon)

    def snapshot(self) -> Snapshot:
        return self._snapshot

    def warm_up(self) -> None:
        self.run(
            [CorrectionTask(tokenize("warm upp"), (name,), 0.5) for name in self._snapshot.models]
        )

    def run(
        self, tasks: Sequence[CorrectionTask], deadline: float | None = None
    ) -> Reply[Correction]:
        corrections = []
        waiting = defaultdict(list)  # a neural corrector takes its tasks as one batch
        for at, task in enumerate(tasks):
            name = task.models[0]
            if len(task.models) > 1:
                name = max(task.models, key=lambda name: self._fit(name, task.tokens))
            if name not in self._neural_languages:
                corrections.append(self._spell(name, task))
                continue
            code = self._neural_languages[name]
            corrections.append(Correction(task.tokens, code, self._language_notes(code, task)))
            if task.threshold <= 1:
                waiting[name].append(at)
        for name, places in waiting.items():
            found = self._neural[name].correct([tasks[at] for at in places])
            for at, correction in zip(places, found, strict=True):
                corrections[at] = correction._replace(
                    notes=corrections[at].notes + correction.notes
                )
        return Reply(corrections, self._snapshot.fingerprint)

    def _spell(self, name: str, task: CorrectionTask) -> Correction:
        speller = self._spellers[name]
        notes = list(self._language_notes(speller.language.code, task)) if task.explain else None
        tokens = (
            speller.correct(task.tokens, task.threshold, notes)
            if task.threshold <= 1
            else task.tokens
        )
        return Correction(tokens, speller.language.code, tuple(notes or ()))

    @staticmethod
    def _language_notes(code: str, task: CorrectionTask) -> tuple[str, ...]:
        chosen = task.explain and len(task.models) > 1
        return (f"language: {code} fits the words best",) if chosen else ()

    def _fit(self, name: str, tokens: Sequence[Token]) -> float:
        if name in self._neural_languages:
            # It lists no words, so its language's speller stands in. Without one, it is trusted.
            name = f"{self._neural_languages[name]}-speller"
            if name not in self._models:
                return math.inf
        words = self._words[name]
        native = words.lexicon.language == self._catalog.lexicon.language
        known = [token.text for token in tokens if token.kind is Kind.WORD]
        # An unknown word says little, and may be a typo that only its own speller can mend.
        if native and not all(words.lexicon.count(word) for word in known):
            return sum(map(words.log_probability, known)) - 2 * NATIVE_MARGIN
        return sum(map(words.log_probability, known)) - NATIVE_MARGIN * native

    def _load_neural(self, name: str) -> "NeuralCorrector":
        from .neural import NeuralCorrector  # late: spellers need no CTranslate2

        return NeuralCorrector(self._models.get(name, "corrector"))

    def _load_speller(self, name: str) -> Speller:
        own, catalog = self._words[name], self._catalog
        native = f"{catalog.lexicon.language}-speller"
        is_foreign = own.lexicon.language != catalog.lexicon.language
        sources = [own, catalog]
        if is_foreign:
            sources.insert(1, self._words[native] if native in self._models else catalog)
        *shares, unlisted = FOREIGN_SHARES if is_foreign else NATIVE_SHARES
        facts = language(own.lexicon.language)
        mixture = [(words.lexicon, share) for words, share in zip(sources, shares, strict=True)]
        model = LanguageModel(facts, mixture, own.spelling, unlisted)
        finders = [words.neighbours for words in sources]
        return Speller(facts, model, Candidates(facts, model, finders, catalog.lexicon.brands))
