"""Which query is sent next."""

import random
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from ..core.errors import InputError
from ..core.tables import read_lines, read_table

_PAIRS_HEADER = re.compile(r'(^|[\t,;|])[" ]*typed[" ]*($|[\t,;|])', re.IGNORECASE)
_HEADER_LINES = 20


class Request(NamedTuple):
    text: str
    variant: str = "default"


def read_queries(path: Path) -> list[str]:
    """A list with one query a line, or the `typed` column of a table."""
    texts = read_lines(path)
    if any(map(_PAIRS_HEADER.search, texts[:_HEADER_LINES])):
        texts = [text for text in read_table(path, ["typed"]).columns["typed"] if text]
    if not texts:
        raise InputError(f"{path} holds no queries")
    return texts


def zipf(texts: Sequence[str], exponent: float, seed: int) -> Iterator[str]:
    """Endless draws, rank r in proportion to r ** -exponent. Ranks go by count, then by place."""
    ranked = [text for text, _ in Counter(texts).most_common()]
    bounds = list(accumulate(rank**-exponent for rank in range(1, len(ranked) + 1)))
    draws = random.Random(seed)
    return iter(lambda: draws.choices(ranked, cum_weights=bounds)[0], None)


def for_each_variant(texts: Iterable[str], variants: Sequence[str]) -> Iterator[Request]:
    """All variants get the same queries, and take turns to go first."""
    for turn, text in enumerate(texts):
        for at in range(turn, turn + len(variants)):
            yield Request(text, variants[at % len(variants)])
