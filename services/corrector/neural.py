"""Correcting with a sequence-to-sequence model, whose proposals are checked before use."""

import math
from collections.abc import Sequence
from itertools import pairwise

from ...core.models import ModelFolder
from ...core.neural import Hypothesis
from ...core.query import Kind, Token, render, tokenize
from ...core.stages import Correction, CorrectionTask
from .respelling import open_respelling
from .spans import spans

_BEAM = 4
_FILL = 0.8  # of the model's length limit: a correction may be longer than what was typed
# By how many characters, and what share of its length, a correction may grow or shrink.
_SPARE_LETTERS, _SPARE_SHARE = 3, 0.1
_PASSED = {
    Kind.WORD: "it has an unknown character, is too long, or touches a code or symbol",
    Kind.CODE: "a number or code",
    Kind.SYMBOL: "a symbol",
    Kind.GLOSSARY: "a glossary entry",
}


class NeuralCorrector:
    """A proposal's confidence is its share of a contest with what was typed, as in a speller."""

    def __init__(self, folder: ModelFolder) -> None:
        self.language = folder.manifest.source_language
        self._model = open_respelling(folder)
        self._letters = {*self._model.tokenization.alphabet, " "}
        self._most_tokens = _FILL * self._model.tokenization.max_tokens

    def correct(self, tasks: Sequence[CorrectionTask]) -> list[Correction]:
        """The model gets the spans of all tasks as one batch."""
        places = [list(spans(task.tokens, self._readable)) for task in tasks]
        texts = {
            render(task.tokens[span])
            for task, own in zip(tasks, places, strict=True)
            for span in own
        }
        batch = sorted(texts)
        proposals = dict(zip(batch, self._model.translate(batch, _BEAM), strict=True))
        return [self._apply(task, own, proposals) for task, own in zip(tasks, places, strict=True)]

    def _readable(self, text: str) -> bool:
        return self._letters.issuperset(text) and len(self._model.encode(text)) < self._most_tokens

    def _apply(
        self, task: CorrectionTask, places: list[slice], proposals: dict[str, list[Hypothesis]]
    ) -> Correction:
        corrected: list[Token] = []
        notes: list[str] = []
        done = 0
        for span in places:
            passed, typed = task.tokens[done : span.start], task.tokens[span]
            chosen, note = self._choose(typed, proposals[render(typed)], task.threshold)
            corrected += [*passed, *chosen]
            notes += [*map(_why_passed, passed), note]
            done = span.stop
        corrected += task.tokens[done:]
        notes += map(_why_passed, task.tokens[done:])
        return Correction(tuple(corrected), self.language, tuple(notes) if task.explain else ())

    def _choose(
        self, typed: Sequence[Token], found: Sequence[Hypothesis], threshold: float
    ) -> tuple[Sequence[Token], str]:
        """The tokens to go on with, and why."""
        text = render(typed)
        if not found:
            return typed, f"{text}: kept, the model's output did not end"
        proposed = tokenize(found[0].text)
        new = render(proposed)
        if new == text:
            return typed, f"{text}: kept, the model proposes no change"
        if fault := _fault(typed, proposed):
            return typed, f"{text}: kept, the model's “{new}” {fault}"
        lead = found[0].log_probability - self._model.unchanged_log_probability(text)
        confidence = (1 + math.tanh(lead / 2)) / 2  # the logistic function, without overflow
        if confidence < threshold:
            return typed, f"{text}: kept; {new} has confidence {confidence:.3f}"
        first, *rest = proposed
        note = f"{text} → {new}: confidence {confidence:.3f}"
        return [first._replace(gap=typed[0].gap), *rest], note


def _fault(typed: Sequence[Token], proposed: Sequence[Token]) -> str:
    """What shows that an output is no respelling, however sure the model is."""
    if not proposed:
        return "is empty"
    if any(token.kind is not Kind.WORD for token in proposed):
        return "adds a number or symbol"
    if _repeats(proposed) > _repeats(typed):
        return "repeats a word"
    length = len(render(typed))
    growth = len(render(proposed)) - length
    if abs(growth) > _SPARE_LETTERS + _SPARE_SHARE * length:
        return "is too long" if growth > 0 else "is too short"
    return ""


def _repeats(tokens: Sequence[Token]) -> int:
    return sum(one.text == other.text for one, other in pairwise(tokens))


def _why_passed(token: Token) -> str:
    return f"{token.text}: kept, not shown to the model: {_PASSED[token.kind]}"
