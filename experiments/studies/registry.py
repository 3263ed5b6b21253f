"""The studies by name, and running one."""

import importlib
from collections.abc import Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

from ...core.errors import InputError
from ...core.folders import check_replaceable
from ...core.settings import Settings, checked
from ...training.recipe import overridden, read_extended
from .findings import KIND, Findings
from .workspace import Workspace

RECIPES = Path(__file__).with_name("recipes")
SCALES = ("small", "paper")
# Each module has `RECIPE`, the class of its settings, and `run(space, recipe) -> Findings`.
STUDIES = {
    "bpe-sweep": "spelling.bpe_sweep",
    "corrector": "spelling.corrector",
    "correlation": "spelling.correlation",
    "architectures": "characters.architectures",
    "copy-task": "characters.copy_task",
    "char-vocabulary": "characters.char_vocabulary",
    "noise-types": "characters.noise_types",
}


def study_recipe(
    name: str, recipe: str = SCALES[0], overrides: Mapping[str, object] | None = None
) -> Settings:
    """`recipe` is one of `SCALES`, or a TOML file."""
    kind: type[Settings] = _module(name).RECIPE
    path = RECIPES / recipe / f"{name}.toml" if recipe in SCALES else Path(recipe)
    return checked(kind, overridden(read_extended(path), overrides or {}), path)


def run_study(name: str, space: Workspace, recipe: Settings) -> Findings:
    """Train and measure what the workspace lacks, and write the findings to its folder `name`."""
    space.claim()
    check_replaceable(space.out / name, KIND)
    findings: Findings = _module(name).run(space, recipe)
    values: dict[str, Any] = recipe.model_dump(mode="json")
    findings.write(space.out / name, name, values)
    return findings


def _module(name: str) -> ModuleType:
    if name not in STUDIES:
        raise InputError(f"unknown study {name!r}; there are {', '.join(STUDIES)}")
    return importlib.import_module(f".{STUDIES[name]}", __package__)
