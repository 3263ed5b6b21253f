"""How an engine holds its models."""

import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Generic, TypeVar

from ..core.folders import code_fingerprint, fingerprint, fingerprint_files
from ..core.lexicon import LEXICON_FILE, Lexicon
from ..core.models import ModelKind, ModelStore
from ..core.stages import Snapshot

T = TypeVar("T")


class Loaded(Generic[T]):
    """Things by name, each loaded once, when first asked for."""

    def __init__(self, load: Callable[[str], T]) -> None:
        self._load = load
        self._loaded: dict[str, T] = {}
        self._lock = threading.Lock()

    def __getitem__(self, name: str) -> T:
        if name not in self._loaded:
            with self._lock:
                if name not in self._loaded:
                    self._loaded[name] = self._load(name)
        return self._loaded[name]


def snapshot_of(
    models: ModelStore,
    kinds: Sequence[ModelKind],
    index: Path,
    catalog: Lexicon,
    *options: object,
) -> Snapshot:
    """Of the catalog only the lexicon counts, so that a new price keeps the cached rewrites."""
    used = {model.name: model.fingerprint for model in models if model.manifest.kind in kinds}
    lexicon = fingerprint_files([index / LEXICON_FILE])
    return Snapshot(
        fingerprint(used, lexicon, options, code_fingerprint()), tuple(used), catalog.language
    )
