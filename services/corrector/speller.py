"""Choosing among the readings of a whole query, with a confidence for each change."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...core.languages import Language
from ...core.lexicon import NUMBER
from ...core.query import Kind, Token
from .candidates import Candidates, Reading
from .language_model import LanguageModel, Word
from .punctuation import Punctuation

LEAST_GUESS = 0.01
_LEAST_POSTERIOR = 0.002


class Arc(NamedTuple):
    """A reading of the tokens from `start` up to `end`."""

    start: int
    end: int
    reading: Reading

    @property
    def text(self) -> str:
        return self.reading.glue.join(word.text for word in self.reading.words)


class Speller:
    def __init__(self, language: Language, model: LanguageModel, candidates: Candidates) -> None:
        self.language, self._model, self._candidates = language, model, candidates
        self._punctuation = Punctuation(language, model)
        self._number = Reading((model.word(NUMBER),), 1.0)

    def correct(
        self, tokens: Sequence[Token], threshold: float, notes: list[str] | None = None
    ) -> tuple[Token, ...]:
        """Make the likeliest change to each word, if its confidence reaches `threshold`."""
        tokens = self._punctuation.separated(tokens, notes)
        arcs = list(self._arcs(tokens))
        confidences = self._confidences(arcs, len(tokens)) if len(arcs) > len(tokens) else {}
        chosen: dict[int, Arc] = {}
        taken: set[int] = set()
        for arc, confidence in confidences.items():
            places = range(arc.start, arc.end)
            if confidence >= threshold and taken.isdisjoint(places):
                taken.update(places)
                chosen[arc.start] = arc
        guesses = {
            arc.start: arc.text
            for arc, confidence in reversed(confidences.items())
            if confidence >= LEAST_GUESS
            and arc.end == arc.start + 1
            and arc.reading.reason != "accents"
        }
        corrected: list[Token] = []
        at = 0
        while at < len(tokens):
            token = tokens[at]
            if change := chosen.get(at):
                first, *rest = change.reading.words
                corrected += [Token(first.text, gap=token.gap)]
                corrected += [Token(word.text, gap=change.reading.glue) for word in rest]
            else:
                corrected.append(token._replace(guess=guesses[at]) if at in guesses else token)
            if notes is not None:
                notes.append(self._explain(tokens, at, change, confidences))
            at = change.end if change else at + 1
        return self._punctuation.rejoined(corrected, notes)

    def _arcs(self, tokens: Sequence[Token]) -> Iterator[Arc]:
        for at, token in enumerate(tokens):
            if token.kind is not Kind.WORD:
                yield Arc(at, at + 1, self._number if token.kind is Kind.CODE else Reading((), 1.0))
                continue
            for reading in self._candidates.of_word(token.text):
                yield Arc(at, at + 1, reading)
            if (
                at + 1 < len(tokens)
                and tokens[at + 1].kind is Kind.WORD
                and tokens[at + 1].gap == " "
            ):
                for reading in self._candidates.of_pair(token.text, tokens[at + 1].text):
                    yield Arc(at, at + 2, reading)

    def _confidences(self, arcs: Sequence[Arc], length: int) -> dict[Arc, float]:
        """The changes, likeliest first, each with its share of a contest with what was typed.

        So two good corrections do not cancel out and leave a plain typo standing.
        """
        scored = list(zip(arcs, self._posteriors(arcs, length), strict=True))
        kept = {arc.start: posterior for arc, posterior in scored if not arc.reading.reason}
        return {
            arc: posterior / (posterior + max(kept[arc.start], kept[arc.end - 1]))
            for arc, posterior in sorted(scored, key=lambda pair: -pair[1])
            if arc.reading.reason and posterior > _LEAST_POSTERIOR
        }

    def _posteriors(self, arcs: Sequence[Arc], length: int) -> list[float]:
        """Each arc's posterior probability, by the forward-backward algorithm in log space."""
        ending: defaultdict[int, list[int]] = defaultdict(list)
        steps: list[list[tuple[int, float]]] = []  # into each arc: from which, and how likely
        forward: list[float] = []
        for number, arc in enumerate(arcs):
            into = [
                (before, self._step(arcs[before].reading, arc.reading))
                for before in ending[arc.start]
            ]
            steps.append(into)
            paths = [forward[before] + step for before, step in into]
            forward.append(_log_sum(paths) if into else self._step(None, arc.reading))
            ending[arc.end].append(number)
        total = _log_sum([forward[number] for number in ending[length]])
        posteriors = [0.0] * len(arcs)
        for number in ending[length]:
            posteriors[number] = math.exp(forward[number] - total)
        for number in reversed(range(len(arcs))):
            for before, step in steps[number]:
                posteriors[before] += posteriors[number] * math.exp(
                    forward[before] + step - forward[number]
                )
        return posteriors

    def _step(self, before: Reading | None, reading: Reading) -> float:
        previous: Word | None = before.words[-1] if before and before.words else None
        score = math.log(reading.likelihood)
        for word in reading.words:
            score += math.log(self._model.after(previous, word))
            previous = word
        return score

    def _explain(
        self, tokens: Sequence[Token], at: int, change: Arc | None, confidences: dict[Arc, float]
    ) -> str:
        token = tokens[at]
        if change:
            typed = " ".join(token.text for token in tokens[at : change.end])
            reason = f"{change.reading.reason}, confidence {confidences[change]:.2f}"
            return f"{typed} → {change.text}: {reason}"
        if token.kind is not Kind.WORD:
            return f"{token.text}: kept, a {_KEPT_KINDS[token.kind]}"
        if token.text in self._model.lexicons[-1].brands:
            return f"{token.text}: kept, a brand in the catalog"
        known = "a known word" if self._model.word(token.text).listed else "unknown"
        rivals = [arc for arc in confidences if arc.start == at]
        rival = max(rivals, key=confidences.__getitem__, default=None)
        doubt = f"; {rival.text} has confidence {confidences[rival]:.2f}" if rival else ""
        return f"{token.text}: kept, {known}{doubt}"


_KEPT_KINDS = {Kind.CODE: "number or code", Kind.SYMBOL: "symbol", Kind.GLOSSARY: "glossary entry"}


def _log_sum(logs: Sequence[float]) -> float:
    top = max(logs)
    return top if len(logs) == 1 else top + math.log(sum(math.exp(log - top) for log in logs))
