"""Variants: named choices of corrector, translator and options."""

from collections.abc import Iterable
from pathlib import Path

from pydantic import Field

from ..assets import MODELS
from ..core.errors import InputError
from ..core.folders import MANIFEST
from ..core.models import ModelFolder, ModelStore
from ..core.settings import Settings, checked, read_toml

VARIANT_FILE = "variant.toml"
DEFAULT = "default"


class Variant(Settings):
    """Models go by name, in which {lang} stands for the query's language."""

    corrector: str = ""
    threshold: float = Field(0.6, ge=0, le=1)  # the confidence that a correction needs
    translator: str = ""
    beam: int = Field(4, ge=1, le=16)
    phrases: str = ""  # with a phrase table, search gets weighted alternatives
    detect_catalog_language: bool = False  # such a query is then not translated
    language: str = ""  # the only one served, if the models' names do not tell


class Variants:
    """The bundled variants, and the user's own.

    Each of `extra` is a bundled variant's name, a TOML file, a folder with a variant.toml and
    perhaps models, or a neural model's folder, which stands for that model alone.
    """

    def __init__(self, extra: Iterable[str | Path] = ()) -> None:
        bundled = Path(__file__).with_suffix(".toml")
        self.by_name = {n: checked(Variant, v, bundled) for n, v in read_toml(bundled).items()}
        self._paths: dict[str, Path] = {}
        self.names = [self._add(str(given)) for given in extra]

    def model_store(self, languages: Iterable[str] = ()) -> ModelStore:
        """The shipped models, of `languages` if any are named, and those in the user's folders."""
        return ModelStore(MODELS, filter(Path.is_dir, self._paths.values()), languages)

    def _add(self, given: str) -> str:
        if given in self.by_name and given not in self._paths:
            return given
        path = Path(given).resolve()
        if not (given and path.exists()):
            raise InputError(
                f"unknown variant {given!r}: give a folder or one of {', '.join(self.by_name)}"
            )
        name = path.name if path.is_dir() else path.stem
        if name in self.by_name and self._paths.get(name) != path:
            raise InputError(f"two variants are named {name!r}: rename {given}")
        self.by_name[name], self._paths[name] = _read_variant(path), path
        return name


def _read_variant(path: Path) -> Variant:
    if path.is_file():
        return checked(Variant, read_toml(path), path)
    if (path / VARIANT_FILE).exists():
        variant = checked(Variant, read_toml(path / VARIANT_FILE), path / VARIANT_FILE)
        own = {
            stage: f"{path.name}/{model}"
            for stage in ("corrector", "translator", "phrases")
            if (model := getattr(variant, stage)) and any(path.glob(model.replace("{lang}", "*")))
        }
        return variant.model_copy(update=own)
    if not (path / MANIFEST).exists():
        raise InputError(f"{path} is not a variant: it holds no {VARIANT_FILE} and no model")
    manifest = ModelFolder.open(path).manifest
    if manifest.kind != "neural":
        raise InputError(f"{path} is a {manifest.kind} model: name it in a {VARIANT_FILE}")
    return Variant(translator=f"{path.name}/.", language=manifest.source_language)
