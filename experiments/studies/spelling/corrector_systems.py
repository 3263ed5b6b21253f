"""The correctors of the paper's section 6, each before the sweep's es-en baseline."""

import logging
import shutil
from collections.abc import Mapping
from functools import partial
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import NamedTuple

from ....assets import MODELS
from ....core.errors import InputError
from ....core.folders import MANIFEST, fingerprint, replacing
from ....core.models import ModelFolder
from ....core.settings import Settings
from ....pipeline.variants import Variant
from ....training.fairseq.corrector import CorrectorRun, CorrectorTraining
from ....training.fairseq.environment import SETUP_COMMAND, Environment
from ...adapt.folder import write_variant_file
from ..registry import study_recipe
from ..runs import Run, trained
from ..workspace import Workspace, alone_on
from .corrector_corpus import LANGUAGE, CorrectorCorpus, Mixture
from .sweep_systems import SweepRecipe, sweep_runs

log = logging.getLogger(__name__)

BASE, AUGMENTED, SPELLER = "bart", "bart-augmented", f"{LANGUAGE}-speller"
NO_THRESHOLD = 0.0  # as in the paper, whatever the model proposes is taken
_PAIR = f"{LANGUAGE}-en"


class CorrectorRecipe(Settings):
    sweep: str  # the recipe of the bpe-sweep study: small, paper or a file
    mixture: Mixture
    training: CorrectorTraining
    environment: Path | None = None  # fairseq's, if not where its setup puts it


class Systems(NamedTuple):
    corpus: CorrectorCorpus
    translator: ModelFolder
    correctors: Mapping[str, ModelFolder]

    def variant(self, space: Workspace, name: str, threshold: float | None = None) -> Path:
        """A folder that stands alone. Without a `threshold`: the paper's, or the speller's own."""
        if threshold is None:
            threshold = Variant().threshold if name == SPELLER else NO_THRESHOLD
        parts = {"corrector": self.correctors[name], "translator": self.translator}
        key = fingerprint([model.fingerprint for model in parts.values()], threshold)
        folder = space.place("variants", f"{name}-{threshold:g}-{key[:8]}")
        variant = Variant(
            corrector="corrector", translator="translator", threshold=threshold, language=LANGUAGE
        )
        with alone_on(folder):
            if not (folder / MANIFEST).exists():
                with replacing(folder, "variant", 1, {}) as draft:
                    for stage, model in parts.items():
                        shutil.copytree(model.path, draft / stage)
                    write_variant_file(draft, variant)
        return folder


def corrector_variants(space: Workspace, recipe: CorrectorRecipe) -> dict[str, Path]:
    """A variant folder for each corrector. Models that are missing are trained."""
    systems = trained_systems(space, recipe)
    return {name: systems.variant(space, name) for name in systems.correctors}


def trained_systems(space: Workspace, recipe: CorrectorRecipe) -> Systems:
    environment = Environment.find(recipe.environment)
    if recipe.training.fairseq.get("fp16") and (space.device == "cpu" or not environment.has_gpu()):
        raise InputError(
            f"fp16 needs a GPU and `{SETUP_COMMAND} --cuda`; or --set training.fairseq.fp16=false"
        )
    baseline = _baseline(space, recipe)
    corpus = CorrectorCorpus(space, recipe.mixture)
    sets = {BASE: corpus.base, AUGMENTED: corpus.augmented}
    folders = {name: corpus.folder(name, pairs) for name, pairs in sets.items()}
    train = partial(_trained_corrector, space, recipe.training, environment, corpus)
    with ThreadPool(space.jobs) as pool:  # whose threads do not hold up an interrupted process
        correctors = dict(zip(sets, pool.starmap(train, folders.items(), 1), strict=True))
    correctors[SPELLER] = ModelFolder.open(MODELS / SPELLER)
    return Systems(corpus, trained(space, [baseline])[baseline.name], correctors)


def _baseline(space: Workspace, recipe: CorrectorRecipe) -> Run:
    sweep = study_recipe("bpe-sweep", recipe.sweep)
    assert isinstance(sweep, SweepRecipe)
    if _PAIR not in sweep.pairs:
        raise InputError(f"the sweep's recipe {recipe.sweep} has no pairs.{_PAIR}")
    return sweep_runs(space, sweep, _PAIR)[0].run


def _trained_corrector(
    space: Workspace,
    training: CorrectorTraining,
    environment: Environment,
    corpus: CorrectorCorpus,
    name: str,
    pairs: Path,
) -> ModelFolder:
    folder = space.place(
        "models", f"{name}-{fingerprint(training.model_dump_json(), pairs.name)[:8]}"
    )
    with alone_on(folder):
        if not (folder / MANIFEST).exists():
            run = CorrectorRun(environment, training, space.place("fairseq", folder.name))
            log.info("training %s with fairseq, which writes to %s", name, run.log)
            run.finish(pairs, corpus.sources.manifest("corrector", LANGUAGE), folder, space.device)
    return ModelFolder.open(folder, name)
