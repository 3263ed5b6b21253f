"""Where a stage's engine reads its models and index, with any swaps that were made since."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..core.errors import InputError
from ..core.models import ModelFolder, ModelKind, ModelStore
from .security import SWAP_KEY, read_key

INDEX = "index"  # swapped by this name, as a model is by its own


@dataclass(frozen=True)
class Sources:
    find_models: Callable[[], ModelStore]
    find_index: Callable[[], Path]
    swap_folder: Path | None = None
    swapped: Mapping[str, Path] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.swap_folder and not read_key(SWAP_KEY):
            raise InputError(f"--swap-folder needs a key: set {SWAP_KEY}")
        if self.swap_folder and not self.swap_folder.is_dir():
            raise InputError(f"--swap-folder: {self.swap_folder} is not a folder")

    def models(self) -> ModelStore:
        store = self.find_models()
        return _SwappedStore(store, self.swapped) if self.swapped else store

    def index(self) -> Path:
        return self.swapped.get(INDEX) or self.find_index()

    def swapping(self, name: str, replacement: str) -> "Sources":
        if not self.swap_folder:
            raise InputError("swapping is off: start the stages with --swap-folder")
        folder = self.swap_folder.resolve()
        # Chosen from a listing, so that no name can lead outside; nor may a link.
        inside = {path.name: path.resolve() for path in folder.iterdir() if path.is_dir()}
        if replacement not in inside or not inside[replacement].is_relative_to(folder):
            raise InputError(f"the swap folder holds no folder named {replacement[:80]!r}")
        return replace(self, swapped={**self.swapped, name: inside[replacement]})


class _SwappedStore(ModelStore):
    def __init__(self, store: ModelStore, swapped: Mapping[str, Path]) -> None:
        self._store = store
        self._swapped = {
            name: _like(store.get(name), ModelFolder.open(path, name))
            for name, path in swapped.items()
            if name in store
        }

    def __contains__(self, name: str) -> bool:
        return name in self._store

    def __iter__(self) -> Iterator[ModelFolder]:
        return (self.get(model.name) for model in self._store)

    def get(self, name: str, kind: ModelKind | None = None) -> ModelFolder:
        return self._swapped.get(name, self._store.get(name, kind))


def _like(old: ModelFolder, new: ModelFolder) -> ModelFolder:
    was, now = (
        f"a {m.kind} model from {m.source_language} to {m.target_language}"
        for m in (old.manifest, new.manifest)
    )
    if was != now:
        raise InputError(f"{old.name} is {was}, but {new.path.name} is {now}")
    return new
