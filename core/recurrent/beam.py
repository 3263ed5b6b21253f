"""Beam search over a batch of sources."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..vocabulary import END, START, Numbers

Floats = NDArray[np.float32]
# From each row's last token, memory and state, to its log-probabilities, attention and state.
Step = Callable[[Numbers, Floats, Floats], Sequence[Floats]]


class Path(NamedTuple):
    tokens: list[int]  # ending in END, unless it was cut at the limit
    score: float  # the mean log-probability of a token
    attention: Floats  # [tokens, memory length]


def beam_search(
    step: Step, memory: Floats, state: Floats, beam: int, limit: int, banned: Sequence[int]
) -> list[list[Path]]:
    """Each source's paths, best first. `memory` and `state` have the sources on their second axis.

    A source leaves the batch once `beam` of its paths have ended and none that goes on scores
    higher. By the count alone, a sure model's unlikely paths would end before its best one.
    """
    sources = np.arange(memory.shape[1])
    found: list[list[Path]] = [[] for _ in sources]
    memory, state = memory.repeat(beam, axis=1), state.repeat(beam, axis=1)
    scores = np.full((len(sources), beam), -np.inf, np.float32)
    scores[:, 0] = 0
    tokens = np.full((scores.size, 1), START)
    attended = np.empty((scores.size, 0, memory.shape[2]), np.float32)
    for length in range(1, limit + 1):
        following, attention, state = step(tokens[:, -1], memory, state)
        following[:, banned] = -np.inf
        attended = np.concatenate([attended, attention[:, None]], axis=1)
        scores, parents, chosen = _extensions(scores, following)

        ending = (chosen[:, :beam] == END) | (length == limit)
        for at, rank in np.argwhere(ending & np.isfinite(scores[:, :beam])):
            parent = parents[at, rank]
            written = [*tokens[parent, 1:].tolist(), int(chosen[at, rank])]
            score = float(scores[at, rank]) / length
            found[sources[at]].append(Path(written, score, attended[parent].copy()))

        unended = np.argsort(chosen == END, axis=1, kind="stable")[:, :beam]
        leading = np.take_along_axis(scores, unended[:, :1], axis=1)[:, 0] / length
        going = np.array(
            [
                len(found[source]) < beam or all(path.score < score for path in found[source])
                for source, score in zip(sources, leading.tolist(), strict=True)
            ]
        )
        if not going.any():
            break
        if not going.all():
            sources, memory = sources[going], memory[:, going.repeat(beam)]
        scores, parents, chosen = (
            np.take_along_axis(table, unended, axis=1)[going] for table in (scores, parents, chosen)
        )
        rows = parents.ravel()
        tokens = np.column_stack([tokens[rows], chosen.ravel()])
        state, attended = state[:, rows], attended[rows]
    return [sorted(paths, key=lambda path: -path.score) for paths in found]


def _extensions(scores: Floats, following: Floats) -> tuple[Floats, Numbers, Numbers]:
    """Each source's best, in order: their scores, the rows that they extend, and their tokens.

    Twice the beam, because up to half of them may end.
    """
    (sources, beam), size = scores.shape, following.shape[1]
    costs = -(scores.reshape(-1, 1) + following).reshape(sources, -1)
    best = np.argpartition(costs, 2 * beam - 1, axis=1)[:, : 2 * beam]
    best = np.take_along_axis(best, np.take_along_axis(costs, best, axis=1).argsort(axis=1), axis=1)
    rows = best // size + beam * np.arange(sources)[:, None]
    return -np.take_along_axis(costs, best, axis=1), rows, best % size
