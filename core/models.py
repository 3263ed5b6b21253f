"""Model folders: their manifests, and finding them by name."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from .errors import InputError
from .folders import MANIFEST, check_whole, fingerprint_files, read_manifest, replacing
from .settings import Settings, checked

FORMAT_VERSION = 1
TOKENIZER_FILE = "sentencepiece.model"
ModelKind = Literal["neural", "phrases", "speller", "corrector"]
TokenizerKind = Literal["sentencepiece", "tokenizers", "bpe-codes", "words"]
ArchitectureKind = Literal["transformer", "char2char", "charcnn", "bilstm"]
QUERY_SLOT = "{query}"


class Tokenization(Settings):
    merges: int  # 0 for a character model
    alphabet: str  # a word with any other character is copied through
    keep_accents: str | None  # the accented letters that survive folding; None if all do
    masking: bool
    max_tokens: int
    output_ratio: float  # target tokens per source token that training rarely exceeded
    verbatim: bool = False  # it learned text with case and punctuation, not queries


class Conventions(Settings):
    """How a model that was trained elsewhere expects to be addressed."""

    origin: str
    tokenizer: TokenizerKind
    prompt: str = QUERY_SLOT
    source_prefix: tuple[str, ...] = ()  # tokens around the prompt, such as a language tag
    source_suffix: tuple[str, ...] = ()
    target_prefix: tuple[str, ...] = ()  # tokens that the output is made to start with
    end_token: str = "</s>"
    # Shown in place of our placeholders; none if the model copies none reliably.
    code_stand_ins: tuple[str, ...] = ()
    name_stand_ins: tuple[str, ...] = ()


class Credit(Settings):
    name: str
    licence: str


class Manifest(Settings):
    kind: ModelKind
    source_language: str
    target_language: str
    licence: str = ""
    training_data: tuple[Credit, ...] = ()
    architecture: ArchitectureKind = "transformer"
    tokenization: Tokenization | None = None
    imported: Conventions | None = None
    scores: dict[str, float] = {}  # noqa: RUF012 (pydantic copies defaults)
    files: dict[str, int] = {}  # noqa: RUF012


@dataclass(frozen=True, eq=False)
class ModelFolder:
    name: str
    path: Path
    manifest: Manifest

    @classmethod
    def open(cls, path: Path, name: str = "") -> "ModelFolder":
        manifest = checked(Manifest, read_manifest(path, "model", FORMAT_VERSION), path / MANIFEST)
        check_whole(path, manifest.files)
        return cls(name or path.name, path, manifest)

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint_files(self.path / name for name in (MANIFEST, *self.manifest.files))

    @property
    def size(self) -> int:
        return sum(self.manifest.files.values())


@contextmanager
def writing_model(path: Path, manifest: Manifest) -> Iterator[Path]:
    """A draft of a model folder. Scores added to `manifest.scores` meanwhile are saved."""
    # What most models leave at its default is not written, so that earlier releases read them.
    left_out: dict[str, Any] = {"files": True}
    if not manifest.imported:
        left_out["imported"] = True
    if manifest.architecture == "transformer":
        left_out["architecture"] = True
    if manifest.tokenization and not manifest.tokenization.verbatim:
        left_out["tokenization"] = {"verbatim"}
    fields = manifest.model_dump(mode="json", exclude=left_out) | {"scores": manifest.scores}
    with replacing(path, "model", FORMAT_VERSION, fields) as draft:
        yield draft


class ModelStore:
    """The models that a process may load, by name.

    Those in `library` go by their folder's name. A folder in `extra` is a model, named `folder/.`,
    or holds models, named `folder/model`, so that none can hide another. `languages`
    limits the library to theirs and English.
    """

    def __init__(
        self, library: Path, extra: Iterable[Path] = (), languages: Iterable[str] = ()
    ) -> None:
        self._paths = {path.parent.name: path.parent for path in library.glob(f"*/{MANIFEST}")}
        if wanted := set(languages):
            codes = {name: name.partition("-")[0] for name in self._paths}
            if unknown := wanted - set(codes.values()):
                raise InputError(f"no model is shipped for the language {min(unknown)!r}")
            self._paths = {n: p for n, p in self._paths.items() if codes[n] in {*wanted, "en"}}
        for folder in map(Path.resolve, extra):
            inside = {
                f"{folder.name}/{p.parent.name}": p.parent for p in folder.glob(f"*/{MANIFEST}")
            }
            if not inside and (folder / MANIFEST).exists():
                inside = {f"{folder.name}/.": folder}
            self._paths |= inside
        self._opened: dict[str, ModelFolder] = {}

    def __contains__(self, name: str) -> bool:
        return name in self._paths

    def __iter__(self) -> Iterator[ModelFolder]:
        return (self.get(name) for name in sorted(self._paths))

    def get(self, name: str, kind: ModelKind | None = None) -> ModelFolder:
        if name not in self._paths:
            raise InputError(f"unknown model {name!r}; there are {', '.join(sorted(self._paths))}")
        if name not in self._opened:
            self._opened[name] = ModelFolder.open(self._paths[name], name)
        model = self._opened[name]
        if kind and model.manifest.kind != kind:
            raise InputError(f"model {name!r} is a {model.manifest.kind} model, not a {kind} model")
        return model
