"""A training run's settings, from a TOML file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from pydantic import Field, model_validator

from ..core.models import Credit
from ..core.settings import Settings, checked, read_toml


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


class Architecture(Settings):
    width: int = Field(192, ge=8)
    feed_forward: int = Field(768, ge=8)
    heads: int = Field(4, ge=1)
    encoder_layers: int = Field(3, ge=1)
    decoder_layers: int = Field(1, ge=1)
    dropout: float = Field(0.1, ge=0, lt=1)

    @model_validator(mode="after")
    def _heads_divide_width(self) -> Self:
        if self.width % (2 * self.heads):
            raise ValueError("width must be a multiple of twice the number of heads")
        return self


class Noise(Settings):
    """The share of examples whose source gets each kind of noise."""

    typos: float = Field(0.15, ge=0, le=1)
    lost_accents: float = Field(0.15, ge=0, le=1)
    lost_function_words: float = Field(0.2, ge=0, le=1)


class Schedule(Settings):
    examples: int = Field(500_000, ge=1)
    batch_size: int = Field(128, ge=1)
    learning_rate: float = Field(4e-3, gt=0)
    warmup: float = Field(0.04, ge=0, lt=1)  # share of the steps
    weight_decay: float = Field(0.05, ge=0)
    label_smoothing: float = Field(0.1, ge=0, lt=1)
    checkpoints: int = Field(20, ge=1)  # evenly spaced; each is validated and can be resumed
    patience: int = Field(8, ge=1)  # checkpoints without a better validation loss
    average: int = Field(3, ge=1)  # how many of the best checkpoints make the model
    seed: int = 1


class Recipe(Settings):
    source_language: str
    target_language: str
    corpora: tuple[Corpus, ...] = Field(min_length=1)
    validation: Path
    tokenizer: Tokenizer = Tokenizer()
    architecture: Architecture = Architecture()
    noise: Noise = Noise()
    schedule: Schedule = Schedule()
    licence: str = ""
    credits: tuple[Credit, ...] = ()


def load_recipe(path: Path, overrides: Mapping[str, object] | None = None) -> Recipe:
    """The recipe at `path`, with `overrides` such as `{"schedule.examples": 1000}`."""
    values = _with_base(path)
    for key, value in (overrides or {}).items():
        section, _, name = key.rpartition(".")
        (values.setdefault(section, {}) if section else values)[name] = value
    return checked(Recipe, values, path)


def _with_base(path: Path) -> dict[str, Any]:
    values = read_toml(path)
    base = _with_base(path.parent / values.pop("extends")) if "extends" in values else {}
    for key, value in values.items():
        base[key] = base.get(key, {}) | value if isinstance(value, dict) else value
    return base
