"""Ratings of how relevant products are to queries."""

import math
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from ..core.errors import InputError
from ..core.tables import read_table


@dataclass(frozen=True)
class Judgments:
    gains: dict[str, dict[str, float]]  # by query ID, then product ID

    @classmethod
    def read(cls, path: Path) -> "Judgments":
        """A gain is the rating less 1, or the rating itself on a scale that starts below 1."""
        columns = ("query_id", "product_id", "relevance")
        table = read_table(path, columns)
        ratings: dict[str, dict[str, float]] = defaultdict(dict)
        for line, (query, product, cell) in zip(table.lines, table.rows(*columns), strict=True):
            rating = _rating(cell)
            if not 0 <= rating < math.inf:
                raise InputError(f"{path}, line {line}: {cell[:20]!r} is no rating of 0 or more")
            if ratings[query].setdefault(product, rating) != rating:
                raise InputError(f"{path}, line {line}: this query and product have two ratings")
        scale = {rating for rated in ratings.values() for rating in rated.values()}
        floor = 1 if min(scale, default=1) >= 1 else 0
        if max(scale, default=0) <= floor:
            raise InputError(f"{path} has no rating above {floor}, so no product is relevant")
        return cls({q: {p: r - floor for p, r in rated.items()} for q, rated in ratings.items()})


def _rating(cell: str) -> float:
    try:
        return float(cell)
    except ValueError:
        return math.nan
