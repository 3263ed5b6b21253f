"""Running a comparison, and what it found."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ...assets import DEMO_CATALOG
from ...core.errors import InputError
from ...core.folders import code_fingerprint, fingerprint_files
from ...core.models import ModelFolder
from ...core.reporting.hardware import Hardware, describe_hardware, usable_cores
from ...evaluation import Judgments, Scores, Scoring, read_pairs, replay, score
from ...evaluation.bootstrap import Verdict
from ...pipeline import Pipeline
from ...pipeline.variants import Variant
from ...services.search.index_cache import index_of
from ...services.translator.device import choose_device
from .cost import measure_rounds, summarise
from .probe import Job, Reading

if TYPE_CHECKING:
    from ...services.search.engine import BackendName


@dataclass(frozen=True)
class Plan:
    pairs: Path
    variants: Sequence[str]  # the baseline first
    lang: str = "es"
    catalog: Path | None = None
    glossary: Path | None = None
    qrels: Path | None = None
    misspelled_share: float = Scoring.misspelled_share
    seed: int = Scoring.seed
    rounds: int = 3
    cost_queries: int = 600  # in a round, at most
    device: str = "auto"
    backend: "BackendName" = "kernel"


@dataclass(frozen=True, eq=False)
class Contender:
    name: str
    variant: Variant
    models: Sequence[ModelFolder]
    scores: Scores
    readings: Sequence[Reading]

    @property
    def disk_bytes(self) -> int:
        return sum(model.size for model in self.models)

    @cached_property
    def cost(self) -> dict[str, float]:
        return summarise(self.readings, self.disk_bytes)

    def value(self, name: str) -> float | None:
        """Of a quality figure or of a cost."""
        return self.scores[name] if name in self.scores.figures else self.cost.get(name)

    def against(self, other: "Contender", kind: str = "") -> dict[str, Verdict]:
        return self.scores.against(other.scores, kind)


@dataclass(frozen=True)
class Comparison:
    plan: Plan
    contenders: Sequence[Contender]
    device: str
    hashes: dict[str, str]
    hardware: Hardware

    @property
    def baseline(self) -> Contender:
        return self.contenders[0]

    @property
    def challengers(self) -> Sequence[Contender]:
        return self.contenders[1:]


class Harness:
    """A plan with its inputs read and checked, so that a mistake shows before the work starts."""

    def __init__(self, plan: Plan) -> None:
        if len(plan.variants) < 2:
            raise InputError("give --variant at least twice: the baseline, then its challengers")
        self._plan = plan
        self._pairs = read_pairs(plan.pairs, plan.lang)
        judgments = Judgments.read(plan.qrels) if plan.qrels else None
        self._scoring = Scoring(judgments, plan.misspelled_share, plan.seed)
        self._scoring.check(self._pairs)
        self._device = choose_device(plan.device)
        self._index = index_of(plan.catalog or DEMO_CATALOG)
        self._pipeline = Pipeline.open(
            self._index,
            lang=plan.lang,
            variants=plan.variants,
            glossary=plan.glossary,
            device=self._device,
            backend=plan.backend,
            workers=usable_cores(),
        )
        self._names = self._pipeline.variants.names
        self._models = [_models_of(self._pipeline, name, plan.lang) for name in self._names]
        self._hashes = _hashes(plan, self._pipeline)

    def run(self, progress: Callable[[int, int], None] = lambda done, total: None) -> Comparison:
        done, planned = itertools.count(1), len(self._names) * (1 + self._plan.rounds)

        def step() -> None:
            progress(next(done), planned)

        scores = []
        for name in self._names:
            scores.append(self._quality(name))
            step()
        readings, variants = self._costs(scores, step), self._pipeline.variants.by_name
        contenders = [
            Contender(
                _label(self._names, at), variants[name], self._models[at], scores[at], readings[at]
            )
            for at, name in enumerate(self._names)
        ]
        return Comparison(self._plan, contenders, self._device, self._hashes, describe_hardware())

    def _quality(self, name: str) -> Scores:
        lang, threads = self._plan.lang, usable_cores() + 1
        rows = replay(self._pipeline, self._pairs, lang, name, threads=threads, titles=True)
        return score(rows, self._scoring)

    def _costs(self, scores: Sequence[Scores], step: Callable[[], None]) -> list[list[Reading]]:
        plan = self._plan
        refused = {row.pair.typed for found in scores for row in found.rows if row.typed.refused}
        texts = sorted({pair.typed for pair in self._pairs} - refused)
        if not texts:
            raise InputError("every typed query was refused, so there is nothing to time")
        glossary = str(plan.glossary) if plan.glossary else None
        jobs = [
            Job(str(self._index), given, plan.lang, glossary, self._device, plan.backend)
            for given in plan.variants
        ]
        return measure_rounds(jobs, texts, plan.rounds, plan.cost_queries, plan.seed, step)


def _label(names: Sequence[str], at: int) -> str:
    """A variant may be given twice, to see how much the costs vary by chance."""
    earlier = names[:at].count(names[at])
    return f"{names[at]} ({earlier + 1})" if earlier else names[at]


def _models_of(pipeline: Pipeline, variant: str, lang: str) -> list[ModelFolder]:
    route, store = pipeline.routes.find(variant, lang), pipeline.variants.model_store()
    languages = pipeline.routes.languages if lang == "auto" else [route.language]
    translating = (
        model
        for code in languages
        if code != pipeline.routes.catalog_language
        for model in route.models(code)
    )
    return [store.get(name) for name in sorted({*route.spellers, *translating}) if name in store]


def _hashes(plan: Plan, pipeline: Pipeline) -> dict[str, str]:
    files = {"pairs": plan.pairs, "qrels": plan.qrels, "glossary": plan.glossary}
    return {
        **{name: fingerprint_files([path]) for name, path in files.items() if path},
        "index": pipeline.snapshots["search"].fingerprint,
        "code": code_fingerprint(),
    }
