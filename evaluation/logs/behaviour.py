"""What shoppers do after a right query, less what they do after its misspelling."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ...core.errors import InputError
from ..bootstrap import percentile_interval, resampled_sums
from ..pairs import Pair
from .reader import Log
from .sampling import Estimate


@dataclass(frozen=True)
class Rates:
    """Means over the pairs, in percent."""

    typed: float
    right: float
    difference: Estimate


@dataclass(frozen=True)
class BehaviourTable:
    pairs: int
    rates: dict[str, Rates]  # for each behaviour that the log records


def behaviour_table(
    log: Log, pairs: Iterable[Pair], min_searches: int, min_pairs: int, seed: int
) -> BehaviourTable:
    if not log.behaviours:
        raise InputError(f"{log.path} records no clicks, adds to cart, reformulations or visits")
    distinct = {(pair.typed, pair.right) for pair in pairs if pair.misspelled}
    kept = sorted(p for p in distinct if min(log.counts[query] for query in p) >= min_searches)
    if len(kept) < min_pairs:
        raise InputError(
            f"only {len(kept):,} of {len(distinct):,} misspelled pairs have {min_searches} searches"
            f" of each query in {log.path}, and {min_pairs} are needed: use a longer log, or lower"
            " --min-pairs"
        )
    rates = np.array(  # pair, typed or right, behaviour
        [
            [
                [100 * led[query] / log.counts[query] for led in log.behaviours.values()]
                for query in pair
            ]
            for pair in kept
        ]
    )
    differences = rates[:, 1] - rates[:, 0]
    # Misspellings of one query share its rate, and so its error: they are resampled together.
    _, group = np.unique([right for _, right in kept], return_inverse=True)
    if not group.any():
        raise InputError("the pairs have one right query between them, too few for an interval")
    sums = np.zeros((group.max() + 1, len(log.behaviours) + 1))
    np.add.at(sums, group, np.column_stack([differences, np.ones(len(kept))]))
    resampled = resampled_sums(sums, seed)
    typed, right = rates.mean(axis=0).tolist()
    return BehaviourTable(
        len(kept),
        {
            name: Rates(
                typed[at],
                right[at],
                Estimate(
                    right[at] - typed[at], *percentile_interval(resampled[:, at] / resampled[:, -1])
                ),
            )
            for at, name in enumerate(log.behaviours)
        },
    )
