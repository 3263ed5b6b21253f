"""A training run's settings, from a TOML file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, NonNegativeInt, model_validator

from ..core.models import ArchitectureKind, Credit
from ..core.settings import Settings, checked, read_toml

# The settings of an architecture that not every kind has.
_ONLY_FOR = {
    **dict.fromkeys(("feed_forward", "heads"), ("transformer",)),
    **dict.fromkeys(("embedding", "encoder_width"), ("char2char", "charcnn", "bilstm")),
    **dict.fromkeys(("character_embedding", "filters", "highway_layers"), ("char2char", "charcnn")),
    "pool_stride": ("char2char",),
}


class Corpus(Settings):
    path: Path  # columns source and target; relative to the data folder
    share: float = Field(1, gt=0)  # of the examples seen, relative to the other corpora
    fillers: Path | None = None  # columns slot, source and target, for {slot1} in the rows


class Tokenizer(Settings):
    merges: int = Field(4000, ge=0)  # 0 for characters
    max_characters: int = Field(100, ge=10)  # rarer ones are copied through, not modelled
    fold_accents: bool = True
    masking: bool = True
    max_words: int = Field(12, ge=1)  # the limit in tokens is scaled from this
    verbatim: bool = False  # case, punctuation and even the rarest characters are kept
    unknowns: bool = False  # a character past the cap is an unknown token, in targets too
    words: int = Field(50_000, ge=1)  # the target words that a charcnn knows

    @model_validator(mode="after")
    def _verbatim_is_unchanged(self) -> Self:
        if self.verbatim and (self.masking or self.fold_accents):
            raise ValueError("verbatim needs masking = false and fold_accents = false")
        return self


class Architecture(Settings):
    kind: ArchitectureKind = "transformer"
    width: int = Field(192, ge=8)  # in a recurrent model, the decoder's
    feed_forward: int = Field(768, ge=8)
    heads: int = Field(4, ge=1)
    encoder_layers: int = Field(3, ge=1)
    decoder_layers: int = Field(1, ge=1)
    dropout: float = Field(0.1, ge=0, lt=1)
    embedding: int = Field(128, ge=1)
    encoder_width: int = Field(128, ge=1)  # in each direction
    character_embedding: int = Field(32, ge=1)
    filters: tuple[NonNegativeInt, ...] = (32, 32, 40, 40, 48, 48, 48, 48)  # of width 1, 2, ...
    highway_layers: int = Field(2, ge=0)
    pool_stride: int = Field(5, ge=1)

    @model_validator(mode="after")
    def _can_be_built(self) -> Self:
        if foreign := sorted(
            name
            for name, kinds in _ONLY_FOR.items()
            if self.kind not in kinds
            and getattr(self, name) != type(self).model_fields[name].default
        ):
            raise ValueError(f"a {self.kind} has no {foreign[0]}")
        if self.kind == "transformer" and self.width % (2 * self.heads):
            raise ValueError("width must be a multiple of twice the number of heads")
        if not any(self.filters):
            raise ValueError("filters must hold a number above 0")
        return self


class Noise(Settings):
    """The share of examples whose source gets each kind of noise."""

    typos: float = Field(0.15, ge=0, le=1)
    lost_accents: float = Field(0.15, ge=0, le=1)
    lost_function_words: float = Field(0.2, ge=0, le=1)


class Plateau(Settings):
    checkpoints: int = Field(8, ge=1)  # without a better validation loss
    factor: float = Field(0.9, gt=0, le=1)  # 1 keeps the rate constant


class Schedule(Settings):
    examples: int = Field(500_000, ge=1)
    batch_size: int = Field(128, ge=1)
    optimizer: Literal["muon", "adam"] = "muon"
    learning_rate: float = Field(4e-3, gt=0)
    plateau: Plateau | None = None  # the rate then falls on a plateau, and not steadily to nothing
    clip: float = Field(1, ge=0)  # the gradient's greatest norm; 0 for none
    warmup: float = Field(0.04, ge=0, lt=1)  # share of the steps
    weight_decay: float = Field(0.05, ge=0)
    label_smoothing: float = Field(0.1, ge=0, lt=1)
    sampled_tokens: int = Field(0, ge=0)  # for a sampled softmax; 0 for the whole vocabulary
    checkpoints: int = Field(20, ge=1)  # evenly spaced; each is validated and can be resumed
    patience: int = Field(8, ge=1)  # checkpoints without a better validation loss
    average: int = Field(3, ge=1)  # how many of the best checkpoints make the model
    seed: int = 1


class Pretraining(Settings):
    """What a run learns from first. The recipe's own corpora then fine-tune it."""

    corpora: tuple[Corpus, ...] = Field(min_length=1)
    share: float = Field(0.4, gt=0, lt=1)  # of the examples


class Recipe(Settings):
    source_language: str
    target_language: str
    corpora: tuple[Corpus, ...] = Field(min_length=1)
    pretraining: Pretraining | None = None
    validation: Path
    tokenizer: Tokenizer = Tokenizer()
    architecture: Architecture = Architecture()
    noise: Noise = Noise()
    schedule: Schedule = Schedule()
    licence: str = ""
    credits: tuple[Credit, ...] = ()

    @model_validator(mode="after")
    def _tokens_suit_the_architecture(self) -> Self:
        if (kind := self.architecture.kind) in ("char2char", "charcnn") and self.tokenizer.merges:
            raise ValueError(f"a {kind} reads characters: set tokenizer.merges = 0")
        if self.schedule.sampled_tokens and (
            kind != "transformer" or self.schedule.label_smoothing
        ):
            raise ValueError("schedule.sampled_tokens needs a transformer, and label_smoothing = 0")
        return self


def load_recipe(path: Path, overrides: Mapping[str, object] | None = None) -> Recipe:
    """The recipe at `path`, with `overrides` such as `{"schedule.examples": 1000}`."""
    return checked(Recipe, overridden(read_extended(path), overrides or {}), path)


def read_extended(path: Path) -> dict[str, Any]:
    """A TOML file's values, laid over those of the file that it `extends`."""
    values = read_toml(path)
    base = read_extended(path.parent / values.pop("extends")) if "extends" in values else {}
    return merged(base, values)


def overridden(values: Mapping[str, Any], overrides: Mapping[str, object]) -> dict[str, Any]:
    """With each dotted key of `overrides` set."""
    result = dict(values)
    for key, value in overrides.items():
        *sections, name = key.split(".")
        change: dict[str, object] = {name: value}
        for section in reversed(sections):
            change = {section: change}
        result = merged(result, change)
    return result


def merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Tables are merged at every depth. Any other value is replaced."""
    result = dict(base)
    for key, value in changes.items():
        both_tables = isinstance(value, Mapping) and isinstance(result.get(key), Mapping)
        result[key] = merged(result[key], value) if both_tables else value
    return result
