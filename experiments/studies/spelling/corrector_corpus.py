"""Pairs of typed and right Spanish queries for a corrector to learn from."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import cycle, islice
from pathlib import Path
from random import Random

from pydantic import Field

from ....core.errors import InputError
from ....core.languages import language
from ....core.noise import misspell
from ....core.query import render, tokenize
from ....core.settings import Settings
from ....core.text import fold, normalise
from ....services.corrector.spans import spans
from ....training.examples import Pair
from ....training.sources import Sources
from ..runs import write_corpus
from ..workspace import Workspace

LANGUAGE = "es"
_OWN_KEY = "ñ"  # Spanish keyboards have it, and shoppers who leave out accents still type it
_QUERY_WEIGHT, _REAL_WEIGHT = 2, 4  # beside 1 for a term or a name
_LISTED_SHARE = 0.3  # of the typos in a text with a word that people are known to misspell


class Mixture(Settings):
    pairs: int = Field(ge=1)  # in the base set
    validation_pairs: int = Field(ge=1)
    typos: float = Field(ge=0, le=1)  # the share of pairs that get one
    augmentation: float = Field(gt=0, le=1)  # accent-stripped pairs added, as a share of `pairs`
    seed: int = 1


def lost_accents(pairs: Iterable[Pair]) -> float:
    """The share of pairs in which a word is typed without an accent that it should have."""
    lost = [_lacks_accent(typed, right) for typed, right in pairs]
    return sum(lost) / max(len(lost), 1)


class CorrectorCorpus:
    """The base set stands in for a store's traffic, and loses accents as real queries do."""

    def __init__(self, space: Workspace, mixture: Mixture) -> None:
        if not (space.written / "vocabulary").is_dir():
            raise InputError(f"{space.written} is not shopglot's data folder: give it as --written")
        self._space, self._mixture = space, mixture
        self.sources = Sources(LANGUAGE, space.input("train"), space.written)
        self.real, self.real_held_out = (
            [(normalise(typed), normalise(right)) for typed, right, _ in rows]
            for rows in self.sources.typed_queries
        )
        if not (self.real and self.real_held_out):
            raise InputError(f"this study needs rows in train/{LANGUAGE}-en/typed_queries.tsv")
        self._loss_rate = lost_accents(pair for pair in self.real if _accented(pair[1]))

    def folder(self, name: str, pairs: list[Pair]) -> Path:
        files = {"train": pairs, "validation": self._validation}
        return write_corpus(self._space, name, files)

    @cached_property
    def base(self) -> list[Pair]:
        rng = Random(self._mixture.seed)
        pool: list[Pair | str] = [*self._texts, *_span_pairs(self.real) * _REAL_WEIGHT]
        rng.shuffle(pool)
        drawn = islice(cycle(pool), self._mixture.pairs)
        return [self._typed(one, rng) if isinstance(one, str) else one for one in drawn]

    @cached_property
    def augmented(self) -> list[Pair]:
        """As in the paper: a sample of the targets that have diacritics, typed without any."""
        accented = [right for _, right in self.base if fold(right) != right]
        count = min(round(len(self.base) * self._mixture.augmentation), len(accented))
        sample = Random(self._mixture.seed).sample(accented, count)
        return self.base + [(fold(right), right) for right in sample]

    @cached_property
    def _validation(self) -> list[Pair]:
        rng = Random(self._mixture.seed)
        texts = _span_texts(source for source, _ in self.sources.queries[1])
        drawn = islice(cycle(texts), self._mixture.validation_pairs)
        return _span_pairs(self.real_held_out) + [self._typed(text, rng) for text in drawn]

    @cached_property
    def _texts(self) -> list[str]:
        sources = self.sources
        queries = _span_texts(source for source, _ in sources.queries[0])
        terms = [word for words, _ in sources.vocabulary() for word in words]
        terms += [source for source, _ in sources.pairs("shopify_categories")]
        return queries * _QUERY_WEIGHT + _span_texts(dict.fromkeys(terms + sources.names))

    @cached_property
    def _listed(self) -> dict[str, list[str]]:
        """People's misspellings of each word, but for lost accents and slips into another word."""
        words = {word for text in self._texts for word in fold(text).split()}
        listed = defaultdict(list)
        for row in self.sources.rows(f"misspellings/{LANGUAGE}_*", "wrong", "right"):
            wrong, right = map(normalise, row)
            if wrong.isalpha() and fold(wrong) not in words:
                listed[right].append(wrong)
        return dict(listed)

    def _typed(self, right: str, rng: Random) -> Pair:
        typed = right
        if rng.random() < self._mixture.typos:
            words = right.split(" ")
            places = [at for at, word in enumerate(words) if len(word) > 3 and word in self._listed]
            if places and rng.random() < _LISTED_SHARE:
                at = rng.choice(places)
                typed = " ".join(
                    [*words[:at], rng.choice(self._listed[words[at]]), *words[at + 1 :]]
                )
            else:
                typed = misspell(right, language(LANGUAGE), rng)
        return fold(typed, _OWN_KEY) if rng.random() < self._loss_rate else typed, right


def _accented(text: str) -> bool:
    return fold(text, _OWN_KEY) != text


def _lacks_accent(typed: str, right: str) -> bool:
    return sum(not letter.isascii() for letter in typed) < sum(not c.isascii() for c in right)


def _span_texts(texts: Iterable[str]) -> list[str]:
    """What the corrector service would show a model of each text."""
    parsed = map(tokenize, texts)
    return [render(tokens[span]) for tokens in parsed for span in spans(tokens, bool)]


def _span_pairs(pairs: Iterable[Pair]) -> list[Pair]:
    sides = ((_span_texts([typed]), _span_texts([right])) for typed, right in pairs)
    alike = ((typed, right) for typed, right in sides if len(typed) == len(right))
    return [pair for typed, right in alike for pair in zip(typed, right, strict=True)]
