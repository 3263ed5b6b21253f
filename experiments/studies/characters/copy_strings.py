"""The copy task's random strings."""

import sys
import unicodedata
from itertools import islice
from random import Random
from typing import Self

from pydantic import Field, model_validator

from ....core.settings import Settings
from ....core.unknowns import UNKNOWN_MARK

IN_TEST, OUT_TEST, UNIFORM_OUT_TEST = "in-test", "out-test", "uniform out-test"
# A table's quote, SentencePiece's space, and what stands for an unknown character.
_RESERVED = f'"▁{UNKNOWN_MARK}'


class Strings(Settings):
    characters: int = Field(164, ge=10)  # in training, all equally common
    out_characters: int = Field(705, le=10_000)  # those, and more that training never shows
    unseen_share: float = Field(0.09, gt=0, le=1)  # of the out-test's characters
    shortest: int = Field(5, ge=1)
    longest: int = Field(15, le=100)
    training: int = Field(1_000_000, ge=1)
    validation: int = Field(500, ge=1)
    test: int = Field(3000, ge=1)

    @model_validator(mode="after")
    def _ranges_hold(self) -> Self:
        if self.longest < self.shortest or self.out_characters <= self.characters:
            raise ValueError("longest must reach shortest, and out_characters exceed characters")
        return self

    def corpus(self) -> dict[str, list[tuple[str, str]]]:
        """Without any of the strings that are tested."""
        tested = {text for texts in self.tests().values() for text in texts}
        return {
            name: [(text, text) for text in self._draw(name, count, 0) if text not in tested]
            for name, count in (("train", self.training), ("validation", self.validation))
        }

    def tests(self) -> dict[str, list[str]]:
        shares = {
            IN_TEST: 0,
            OUT_TEST: self.unseen_share,
            UNIFORM_OUT_TEST: 1 - self.characters / self.out_characters,
        }
        return {name: self._draw(name, self.test, share) for name, share in shares.items()}

    def _draw(self, seed: str, count: int, unseen_share: float) -> list[str]:
        rng, alphabet = Random(seed), _alphabet(self.out_characters)
        seen, unseen = alphabet[: self.characters], alphabet[self.characters :]
        return [
            "".join(
                rng.choice(unseen if rng.random() < unseen_share else seen)
                for _ in range(rng.randint(self.shortest, self.longest))
            )
            for _ in range(count)
        ]


def _alphabet(size: int) -> str:
    """The first letters, digits, signs and symbols of Unicode."""
    visible = (
        character
        for character in map(chr, range(sys.maxunicode))
        if unicodedata.category(character)[0] in "LNPS" and character not in _RESERVED
    )
    return "".join(islice(visible, size))
