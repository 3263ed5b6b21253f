"""Limits that every challenger must keep, so that a comparison can gate a release."""

import difflib
import math
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from ...core.errors import InputError
from ...evaluation.metrics import FIGURES
from .comparison import Comparison, Contender
from .cost import COSTS

Rule = Literal["min", "max", "no-worse"]


class Threshold(NamedTuple):
    rule: Rule
    figure: str
    limit: float = math.nan


class Check(NamedTuple):
    variant: str
    passed: bool
    finding: str


def read_thresholds(
    minima: Sequence[str] = (), maxima: Sequence[str] = (), no_worse: Sequence[str] = ()
) -> list[Threshold]:
    return [
        *(_limit("min", given) for given in minima),
        *(_limit("max", given) for given in maxima),
        *(Threshold("no-worse", _known(name, list(FIGURES), "no-worse")) for name in no_worse),
    ]


def check(comparison: Comparison, thresholds: Sequence[Threshold]) -> Iterator[Check]:
    """A figure that was not measured fails."""
    for contender in comparison.challengers:
        for threshold in thresholds:
            yield Check(contender.name, *_judge(threshold, contender, comparison.baseline))


def _judge(threshold: Threshold, contender: Contender, baseline: Contender) -> tuple[bool, str]:
    rule, name, limit = threshold
    value = contender.value(name)
    if value is None or (rule == "no-worse" and baseline.value(name) is None):
        return False, f"{name} was not measured"
    if rule == "no-worse":
        outcome = contender.against(baseline)[name].outcome
        return outcome != "worse", f"{name} is {outcome} against {baseline.name}"
    if rule == "min":
        return value >= limit, f"{name} is {value:.6g}; the minimum is {limit:g}"
    return value <= limit, f"{name} is {value:.6g}; the maximum is {limit:g}"


def _limit(rule: Rule, given: str) -> Threshold:
    name, _, number = given.partition("=")
    try:
        limit = float(number)
    except ValueError:
        limit = math.nan
    if not math.isfinite(limit):
        raise InputError(f"--{rule} takes FIGURE=NUMBER, such as ndcg=0.8, not {given!r}")
    return Threshold(rule, _known(name.strip(), [*FIGURES, *COSTS], rule), limit)


def _known(name: str, names: Sequence[str], rule: Rule) -> str:
    if name not in names:
        near = difflib.get_close_matches(name, names) or names
        raise InputError(f"--{rule} knows no figure {name!r}; try {', '.join(near)}")
    return name
