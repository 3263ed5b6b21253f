"""CTranslate2 folders: the form that every import passes through."""

import json
import shutil
from pathlib import Path
from typing import Any, NamedTuple

from ...core.errors import InputError
from ...core.models import TokenizerKind
from .request import Converted

WEIGHTS = "model.bin"
_CONFIG = "config.json"
_TOKENIZER_PATTERNS = ("source.spm", "tokenizer.json", "*.spm", "*.model", "*.codes", "bpecodes")
_KINDS: dict[str, TokenizerKind] = {
    ".json": "tokenizers",
    ".model": "sentencepiece",
    ".spm": "sentencepiece",
}


class Contents(NamedTuple):
    source_tokens: frozenset[str]
    target_tokens: frozenset[str]
    config: dict[str, Any]


def copy_folder(source: Path, folder: Path) -> Converted:
    for pattern in (WEIGHTS, _CONFIG, "*_vocabulary.json", "*_vocabulary.txt"):
        for path in source.glob(pattern):
            shutil.copyfile(path, folder / path.name)
    return Converted(source.resolve().name, find_tokenizer(source))


def find_tokenizer(folder: Path) -> Path | None:
    """The source side's tokenizer, unless there is none or it is unclear which."""
    found = next(filter(None, (list(folder.glob(p)) for p in _TOKENIZER_PATTERNS)), [])
    return found[0] if len(found) == 1 else None


def tokenizer_kind(path: Path) -> TokenizerKind:
    return _KINDS.get(path.suffix, "bpe-codes")


def read_contents(folder: Path) -> Contents:
    try:
        config = json.loads((folder / _CONFIG).read_bytes()) if (folder / _CONFIG).exists() else {}
        return Contents(_vocabulary(folder, "source"), _vocabulary(folder, "target"), dict(config))
    except (ValueError, TypeError) as error:
        raise InputError(f"the model's {_CONFIG} or vocabulary is damaged: {error}") from error


def _vocabulary(folder: Path, side: str) -> frozenset[str]:
    for path in (*folder.glob("shared_vocabulary.*"), *folder.glob(f"{side}_vocabulary.*")):
        text = path.read_text(encoding="utf-8")
        return frozenset(json.loads(text) if path.suffix == ".json" else text.split("\n"))
    raise InputError(f"the model has no {side} vocabulary: it must be an encoder-decoder for text")
