"""What a back end scores: groups of alternatives, each a sum of weighted terms."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

Allowed = NDArray[np.bool_]  # by product, whether it passes the filters
Member = tuple[tuple[int, float], ...]  # (term number, weight with its idf)
Ranking = tuple[list[int], list[float]]  # product numbers, best first, and their scores


class Exclusion(NamedTuple):
    """Drops a product that has all of `terms`, unless it has `excuse`: says that it lacks them."""

    terms: tuple[int, ...]
    excuse: int  # -1 if no product says so


class Plan(NamedTuple):
    groups: list[list[Member]]  # a product's score is the sum of each group's best member
    exclusions: list[Exclusion]


class Backend(Protocol):
    def top(
        self, plans: Sequence[Plan], count: int, allowed: Allowed | None = None
    ) -> list[Ranking]:
        """Each plan's best products, matches only; ties go to the lower number."""
