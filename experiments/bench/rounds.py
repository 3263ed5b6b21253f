"""Taking turns, so that a drifting machine slows every contender alike."""

import statistics
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

Figures = Mapping[str, float]
Trial = Callable[[int], Figures]  # of the round's number
Progress = Callable[[str], None]
T = TypeVar("T")


def medians(trials: Mapping[T, Trial], rounds: int) -> dict[T, Figures]:
    """Each trial's median of each figure. In each round a different one goes first."""
    names = list(trials)
    readings: dict[T, list[Figures]] = {name: [] for name in names}
    for turn in range(rounds):
        for place in range(len(names)):
            name = names[(place + turn) % len(names)]
            readings[name].append(trials[name](turn))
    return {
        name: {figure: statistics.median(r[figure] for r in found) for figure in found[0]}
        for name, found in readings.items()
    }


def dealt(items: Sequence[T], hands: int) -> list[Sequence[T]]:
    """Parts of like size with nothing in common."""
    return [items[hand::hands] for hand in range(hands)]
