"""The second paper's French-English translators, which three studies share."""

from functools import cached_property
from pathlib import Path
from typing import Any, Literal, get_args

from pydantic import Field, field_validator

from ....core.errors import InputError
from ....core.settings import Settings
from ....core.tables import read_table
from ....training.examples import Pair
from ....training.sources import held_out
from ..runs import Run, write_corpus
from ..workspace import Workspace

SENTENCES = "train/fr-en/tatoeba.tsv"
System = Literal["char2char", "charcnn", "bilstm", "transformer"]
_HELD_OUT = 1500  # two thirds to test on, and a third to validate on


class SystemsRecipe(Settings):
    training: dict[str, Any]
    systems: dict[str, dict[str, Any]]  # each is laid over `training`
    alphabets: tuple[int, ...] = Field(min_length=1)  # char2char is trained again with each cap
    longest_sentence: int = Field(64, ge=1)  # in characters, on either side

    @field_validator("systems")
    @classmethod
    def _all_four(cls, systems: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
        if set(systems) != set(get_args(System)):
            raise ValueError(f"must be {', '.join(get_args(System))}")
        return systems


class SentenceCorpus:
    """Everyday sentences with their case and punctuation, in place of the paper's subtitles."""

    def __init__(self, space: Workspace, recipe: SystemsRecipe) -> None:
        self._space, path = space, space.input(SENTENCES)
        rows = read_table(path, ("source", "target")).rows("source", "target")
        spaced = ((" ".join(french.split()), " ".join(english.split())) for french, english in rows)
        longest = recipe.longest_sentence
        pairs = [p for p in dict.fromkeys(spaced) if all(0 < len(side) <= longest for side in p)]
        # By the English side, so that a sentence's several translations stay together.
        one_in = max(len(pairs) // _HELD_OUT, 5)
        held = [pair for pair in pairs if held_out(pair[1], one_in)]
        unseen = {french for french, _ in held}
        self.train: list[Pair] = [pair for pair in pairs if pair[0] not in unseen]
        self.test: list[Pair] = [pair for pair in held if not held_out(pair[1], 3 * one_in)]
        self._validation = [pair for pair in held if held_out(pair[1], 3 * one_in)]
        if not (self.train and self.test and self._validation):
            raise InputError(f"{path} has too few sentences of up to {longest} characters")
        self.longest = max(len(french) for french, _ in self.train)

    @cached_property
    def folder(self) -> Path:
        """With train.tsv and validation.tsv."""
        files = {"train": self.train, "validation": self._validation}
        return write_corpus(self._space, "fr-en-sentences", files)


def architecture_runs(space: Workspace, recipe: SystemsRecipe) -> list[Run]:
    """A run for each system, under the system's name."""
    corpus = SentenceCorpus(space, recipe).folder
    return [Run.of(name, corpus, recipe.training, own) for name, own in recipe.systems.items()]


def alphabet_runs(space: Workspace, recipe: SystemsRecipe) -> dict[int, Run]:
    """char2char by the size of its alphabet, which does not count the space.

    The first has every character of the corpus, and is the run that `architecture_runs` gives.
    """
    corpus = SentenceCorpus(space, recipe)
    layers = recipe.training, recipe.systems["char2char"]
    full = Run.of("char2char", corpus.folder, *layers)
    characters = len(set("".join(map("".join, corpus.train))) - {" "})
    size = min(characters, full.recipe.tokenizer.max_characters)
    runs = {size: full}
    for cap in sorted({cap for cap in recipe.alphabets if cap < size}, reverse=True):
        capped = {"tokenizer": {"max_characters": cap}}
        runs[cap] = Run.of(f"char2char-{cap}", corpus.folder, *layers, capped)
    return runs
