"""What a translator of queries is tested on, for each language pair."""

from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

from ....core.languages import language
from ....core.noise import slip
from ....core.tables import read_table
from ....core.text import normalise
from ....evaluation import Pair, Scores, read_pairs
from ..workspace import Workspace
from .query_corpora import QueryCorpora
from .replaying import replayed, translated


class Trial(NamedTuple):
    source: str
    target: str
    pairs: Sequence[Pair]  # some misspelled, some with a reference
    real_typos: bool
    catalog: Path | None  # the data has only English ones

    def scores(self, space: Workspace, variant: Path) -> Scores:
        if self.catalog is None:
            return translated(space, variant, self.pairs)
        return replayed(space, variant, self.source, self.catalog, self.pairs)


def trial_of(space: Workspace, languages: str) -> Trial:
    """Real misspelled queries if pairs/ has the source language; else one letter slips."""
    source, _, target = languages.partition("-")
    catalog = space.input("catalog/general.tsv") if target == "en" else None
    real = space.input("pairs") / f"{source}.tsv"
    if target == "en" and real.exists():
        return Trial(source, target, read_pairs(real), True, catalog)
    referenced = [
        Pair(query, query, reference)
        for query, reference in QueryCorpora(space, source, target).test
        or _judged(space, source, target)
    ]
    if real.exists():  # whose references, if any, are English
        misspelled = [Pair(pair.typed, pair.right) for pair in read_pairs(real)]
        return Trial(source, target, misspelled + referenced, True, catalog)
    rng, facts = Random(1), language(source)
    slipped = [pair._replace(typed=slip(pair.right, facts, rng)) for pair in referenced]
    return Trial(source, target, slipped, False, catalog)


def _judged(space: Workspace, source: str, target: str) -> list[tuple[str, str]]:
    rows = read_table(space.input("judged/queries.tsv"), (source, target)).rows(source, target)
    return [(normalise(query), normalise(reference)) for query, reference in rows]
