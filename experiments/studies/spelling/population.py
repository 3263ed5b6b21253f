"""Every system that translates queries: the studies' own, the shipped ones and imported ones."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from ....assets import MODELS
from ....core.errors import InputError
from ....core.folders import MANIFEST, fingerprint
from ....core.models import ModelFolder, ModelStore
from ....core.settings import Settings
from ....training.importing.importer import import_model
from ....training.importing.request import Request
from ....training.importing.samples import sample_queries
from ..characters.systems import SystemsRecipe, alphabet_runs, architecture_runs
from ..registry import study_recipe
from ..runs import Run, trained
from ..workspace import Workspace, alone_on
from .corrector_systems import CorrectorRecipe, corrector_variants
from .sweep_systems import SweepRecipe, sweep_runs

Study = Literal["bpe-sweep", "corrector", "architectures", "char-vocabulary"]


class PopulationRecipe(Settings):
    studies: dict[Study, str]  # each one's recipe; empty to leave the study out
    imported: dict[str, tuple[str, ...]]  # a model as `models import` takes it, and its languages
    shipped: tuple[str, ...]


class Member(NamedTuple):
    name: str
    pair: str
    family: str
    variant: Path


def population(space: Workspace, recipe: PopulationRecipe) -> list[Member]:
    """What may fail for lack of a download or an environment comes before the long training."""
    recipes = {name: study_recipe(name, given) for name, given in recipe.studies.items() if given}
    shipped = [_member(ModelStore(MODELS).get(n, "neural"), "shipped") for n in recipe.shipped]
    imported = [
        Member(Path(source).name, f"{code}-en", "imported", _imported(space, source, code))
        for source, codes in recipe.imported.items()
        for code in codes
    ]
    corrected = [
        Member(name, "es-en", "corrector", variant)
        for settings in recipes.values()
        if isinstance(settings, CorrectorRecipe)
        for name, variant in corrector_variants(space, settings).items()
    ]
    runs: dict[str, tuple[str, Run]] = {}  # by name, as two studies share the full char2char
    for study, settings in recipes.items():
        for run in _runs(space, study, settings):
            runs.setdefault(run.name, (study, run))
    models = trained(space, [run for _, run in runs.values()])
    own = [_member(models[name], study) for name, (study, _) in runs.items()]
    if not (members := own + corrected + shipped + imported):
        raise InputError("the recipe names no system")
    return members


def _runs(space: Workspace, study: Study, recipe: Settings) -> Iterator[Run]:
    if isinstance(recipe, SweepRecipe):
        yield from (one.run for pair in recipe.pairs for one in sweep_runs(space, recipe, pair))
    elif isinstance(recipe, SystemsRecipe) and study == "architectures":
        yield from architecture_runs(space, recipe)
    elif isinstance(recipe, SystemsRecipe):
        yield from alphabet_runs(space, recipe).values()


def _member(model: ModelFolder, family: str) -> Member:
    pair = f"{model.manifest.source_language}-{model.manifest.target_language}"
    return Member(model.name, pair, family, model.path)


def _imported(space: Workspace, source: str, code: str) -> Path:
    folder = space.place("variants", f"{Path(source).name}-{code}-{fingerprint(source)[:8]}")
    with alone_on(folder):
        if not (folder / MANIFEST).exists():
            import_model(Request(source, code, alone=True), folder, sample_queries(code))
    return folder
