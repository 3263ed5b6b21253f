"""Making one translation of the phrase table's spans and the neural model's n best.

The table knows the words but not their context or order; the model knows those, but drops and
invents words. So each checks the other.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import Stemmer

from ...core.languages import language
from ...core.neural import Hypothesis
from ...core.query import GUESS_WEIGHT, words_of
from ...core.stages import Alternative, Group
from ...core.text import fold
from ...core.units import UNITS
from .spans import Span

# In choosing the readable translation, against a hypothesis's log-probability.
DROPPED_SPAN = 2.5
INVENTED_WORD = 0.7
# In weighting alternatives.
UNSUPPORTED = 0.25  # what a table entry keeps when no hypothesis uses it
NEURAL_ONLY = 0.6  # the weight of words that only the model proposes
WORD_BY_WORD = 0.25  # of a phrase's literal translation
_TEMPERATURE = 1.5
_MOST_ALTERNATIVES = 6
_LEAST_WEIGHT = 0.03
BRAND_WEIGHT = 0.1  # at least, for reading a word as the catalog's brand
_DENIALS = frozenset({"free", "no", "non", "without"})


class Reading(NamedTuple):
    """A hypothesis as the table sees it."""

    text: str
    stems: frozenset[str]
    score: float
    dropped: list[int]  # the spans with no translation in it
    invented: list[str]  # its words that translate no span


class Fusion:
    def __init__(self, target_language: str) -> None:
        self._language = language(target_language)
        self._ignored = self._language.function_words | self._language.negations | {"s"}
        self._stemmer = Stemmer.Stemmer(target_language, 0)
        self._stems = lru_cache(maxsize=1 << 15)(self._stem)

    def fuse(
        self, spans: Sequence[Span], hypotheses: Sequence[Hypothesis]
    ) -> tuple[str, list[Group]]:
        options = [self._options(span) for span in spans]
        readings = [self._read(hypothesis, spans, options) for hypothesis in hypotheses]
        readings.sort(key=lambda reading: -reading.score)
        # Where the model lost every span that the table is sure of, it is making things up.
        sure = {at for at, span in enumerate(spans) if span.evidence >= 4}
        readings = [
            r
            for r in readings
            if not (sure and sure.issubset(r.dropped) and len(r.dropped) == len(spans))
        ]
        total = sum(math.exp((r.score - readings[0].score) / _TEMPERATURE) for r in readings)
        shares = [math.exp((r.score - readings[0].score) / _TEMPERATURE) / total for r in readings]
        groups = [
            self._named_thing(at, span, readings)
            or Group(
                span.source, self._weighed(at, span, options[at], readings, shares), span.negated
            )
            for at, span in enumerate(spans)
        ]
        text = self._completed(readings[0], groups) if readings else self._composed(groups)
        return text, _with_units(groups)

    def _named_thing(self, at: int, span: Span, readings: Sequence[Reading]) -> Group | None:
        """`ohne kabel` excludes nothing if the model makes it `cordless`."""
        if not (span.negated and readings and at in readings[0].dropped and readings[0].invented):
            return None
        if not _DENIALS.isdisjoint(readings[0].text.split()):
            return None
        return Group(span.source, (Alternative(" ".join(readings[0].invented), 1),))

    def _completed(self, reading: Reading, groups: Sequence[Group]) -> str:
        """With the spans that the model left out or left untranslated, not just put otherwise."""
        lost = [groups[at] for at in reading.dropped]
        if reading.invented:
            meant = {fold(group.source): group.alternatives[0].text for group in lost}
            return " ".join(meant.get(fold(word), word) for word in reading.text.split())
        before = self._composed([group for group in lost if not group.negated])
        after = self._composed([group for group in lost if group.negated])
        return f"{before} {reading.text} {after}".strip()

    def _options(self, span: Span) -> dict[str, float]:
        options = dict(span.translations)
        if span.within:
            literal = WORD_BY_WORD * 4 / (3 + span.evidence)
            for parts in product(
                *(word.translations[: 2 if len(span.within) < 3 else 1] for word in span.within)
            ):
                text = " ".join(text for text, _ in reversed(parts))
                if all(self._stems(text) != self._stems(known) for known in options):
                    options[text] = literal * math.prod(share for _, share in parts)
        return options

    def _read(
        self, hypothesis: Hypothesis, spans: Sequence[Span], options: Sequence[dict[str, float]]
    ) -> Reading:
        words = hypothesis.text.split()
        stems = frozenset().union(*map(self._stems, words))
        explained: set[str] = set()
        dropped = []
        score = hypothesis.log_probability
        for at, span in enumerate(spans):
            used = list(filter(stems.issuperset, map(self._stems, options[at])))
            explained.update(*used)
            if not used:
                dropped.append(at)
                score -= DROPPED_SPAN * min(1, 0.4 + span.evidence / 5)
        invented = [word for word in words if not self._stems(word) <= explained]
        return Reading(
            hypothesis.text, stems, score - INVENTED_WORD * len(invented), dropped, invented
        )

    def _weighed(
        self,
        at: int,
        span: Span,
        options: dict[str, float],
        readings: Sequence[Reading],
        shares: Sequence[float],
    ) -> tuple[Alternative, ...]:
        weights = dict.fromkeys(options, UNSUPPORTED)
        proposed: dict[str, float] = {}
        for reading, share in zip(readings, shares, strict=True):
            for text in options:
                if self._stems(text) <= reading.stems:
                    weights[text] += share
            if at in reading.dropped and reading.invented and not (span.copied or span.negated):
                text = " ".join(reading.invented)
                proposed[text] = proposed.get(text, 0) + share / len(reading.dropped) ** 2
        weights = {text: weight * options[text] for text, weight in weights.items()}
        for text, share in proposed.items():
            weights[text] = max(weights.get(text, 0), NEURAL_ONLY * UNSUPPORTED * share)
        top = max(weights.values())
        for text, share in span.guess[:2]:
            weights.setdefault(text, top * GUESS_WEIGHT * share)
        if span.brand:
            weights[span.brand] = max(weights.get(span.brand, 0), BRAND_WEIGHT * top)
        ranked = sorted(weights.items(), key=lambda item: -item[1])[:_MOST_ALTERNATIVES]
        # Rounded, so that float noise from a query's batch mates cannot reorder its results.
        return tuple(
            Alternative(text, round(weight / top, 2))
            for text, weight in ranked
            if weight >= _LEAST_WEIGHT * top
        )

    def _composed(self, groups: Sequence[Group]) -> str:
        without = min(self._language.negations, default="-") + " "
        return " ".join(without * group.negated + group.alternatives[0].text for group in groups)

    def _stem(self, text: str) -> frozenset[str]:
        plain = text.isascii() and text.replace(" ", "").isalpha()
        words = text.lower().split() if plain else words_of(text)
        return frozenset(
            self._stemmer.stemWords([fold(w) for w in words if w not in self._ignored])
        )


def _with_units(groups: Sequence[Group]) -> list[Group]:
    """`24` and `pulgadas` as one group, because a unit means nothing without its number."""
    merged: list[Group] = []
    for group in groups:
        number = merged[-1].alternatives[0].text if merged else ""
        if (
            number[-1:].isdigit()
            and len(merged[-1].alternatives) == 1
            and group.alternatives[0].text in UNITS
        ):
            sized = (Alternative(f"{number} {group.alternatives[0].text}", 1),)
            merged[-1] = merged[-1]._replace(
                source=f"{merged[-1].source} {group.source}", alternatives=sized
            )
        else:
            merged.append(group)
    return merged
