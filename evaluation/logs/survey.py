"""One pass over a log: its pairs, its share of misspelled traffic, and a sample to review."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from random import Random

from ...core.text import fold
from .likeness import Likeness
from .mining import Found, mine, most_searched_first
from .reader import Log
from .review import Drawn, draw_for_review
from .sampling import priority_sample

CORRECTED_QUERIES = 10_000  # bounds the corrector's time, whatever the log's size


@dataclass(frozen=True)
class Survey:
    mined: list[Found]
    proposed: list[Found]  # by the corrector alone
    shares: dict[str, float]  # of all searches
    sample: list[Drawn]


def survey(
    log: Log,
    likeness: Likeness,
    corrections: Callable[[Sequence[str]], Mapping[str, str]],
    review_rows: int,
    seed: int,
) -> Survey:
    rng = Random(seed)
    mined = mine(log, likeness)
    flagged = {pair.typed: pair for pair in mined}
    others = {query: count for query, count in log.counts.items() if query not in flagged}
    pool = priority_sample(others, max(CORRECTED_QUERIES, review_rows), rng)
    proposed = [
        Found(typed, right, "corrector", log.counts[typed], log.counts[right])
        for typed, right in corrections(list(pool)).items()
    ]
    flagged |= {pair.typed: pair for pair in proposed}
    weights = {pair.typed: float(pair.typed_searches) for pair in mined} | pool

    def share(pairs: list[Found]) -> float:
        return sum(weights[pair.typed] for pair in pairs) / log.counts.total()

    both = mined + proposed
    shares = {
        "misspelled_share": share(both),
        "beyond_accents_share": share([p for p in both if fold(p.typed) != fold(p.right)]),
        "mined_share": share(mined),
    }
    sample = draw_for_review(weights, log.counts, flagged, review_rows, rng)
    return Survey(mined, most_searched_first(proposed), shares, sample)
