"""Word alignment by IBM Model 1, in both directions."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_ITERATIONS = 8
_NULL_WEIGHT = 0.02  # of a word's having no counterpart
_SAME_WORD_PRIOR = 1.0
_LEAST_LINK = 0.4


class Sentence(NamedTuple):
    source: Sequence[str]
    target: Sequence[str]
    weight: float


def align(sentences: Sequence[Sentence]) -> Iterator[list[tuple[int, int]]]:
    """Each sentence's links, as (source position, target position)."""
    ids: dict[str, int] = {}
    cells = []  # one row for each source word against each target word of a sentence
    source_at = target_at = 0
    for number, (source, target, _) in enumerate(sentences):
        source_ids = [ids.setdefault(word, len(ids)) for word in source]
        target_ids = [ids.setdefault(word, len(ids)) for word in target]
        cells += [
            (number, i, j, source_id, target_id, source_at + i, target_at + j)
            for i, source_id in enumerate(source_ids)
            for j, target_id in enumerate(target_ids)
        ]
        source_at, target_at = source_at + len(source), target_at + len(target)
    numbers, i, j, sources, targets, source_places, target_places = np.array(cells).T
    weights = np.array([sentence.weight for sentence in sentences])[numbers]
    forward = _posteriors(sources, targets, target_places, weights)
    backward = _posteriors(targets, sources, source_places, weights)
    linked = (forward + backward) / 2 > _LEAST_LINK
    links: list[list[tuple[int, int]]] = [[] for _ in sentences]
    for number, *link in np.stack([numbers, i, j], axis=1)[linked].tolist():
        links[number].append(tuple(link))
    return iter(links)


def _posteriors(
    given: NDArray[np.int64],
    produced: NDArray[np.int64],
    places: NDArray[np.int64],
    weights: NDArray[np.float64],
) -> NDArray[np.float64]:
    """For each cell, the probability that its given word made the produced word at its place."""
    _, first, pair = np.unique(given << 32 | produced, return_index=True, return_inverse=True)
    pair_given, prior = given[first], _SAME_WORD_PRIOR * (given == produced)[first]
    frequency = np.bincount(produced, weights)
    null = np.zeros(places.max() + 1)
    null[places] = _NULL_WEIGHT * np.sqrt(frequency / frequency.sum())[produced]
    table = 1 + prior
    for _ in range(_ITERATIONS):
        likelihoods = table[pair]
        posteriors = likelihoods / (np.bincount(places, likelihoods) + null)[places]
        counts = np.bincount(pair, posteriors * weights) + prior
        table = counts / (np.bincount(pair_given, counts)[pair_given] + 0.5)
    return np.asarray(posteriors)
