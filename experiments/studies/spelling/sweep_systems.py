"""The translators of the BPE sweep, which the other studies of queries use too."""

from typing import Any, NamedTuple

from pydantic import Field, NonNegativeInt

from ....core.settings import Settings
from ..runs import Run
from ..workspace import Workspace
from .query_corpora import QueryCorpora


class Slate(Settings):
    """The models of one language pair."""

    merges: tuple[NonNegativeInt, ...] = Field(min_length=2)  # the baseline first
    seeds: tuple[int, ...] = Field((1,), min_length=1)  # the later ones for the two ends only
    training: dict[str, Any] = Field(default_factory=dict)  # laid over the shared recipe


class SweepRecipe(Settings):
    training: dict[str, Any]
    pairs: dict[str, Slate] = Field(min_length=1)
    timing_rounds: int = Field(3, ge=1)
    timing_seconds: float = Field(0.5, ge=0)  # for each model in a round


class SweepRun(NamedTuple):
    pair: str
    merges: int  # as asked for
    seed: int
    run: Run


def sweep_runs(space: Workspace, recipe: SweepRecipe, pair: str) -> list[SweepRun]:
    """By seed, each seed's baseline first."""
    slate, (source, _, target) = recipe.pairs[pair], pair.partition("-")
    corpus = QueryCorpora(space, source, target).folder
    runs = []
    for seed in slate.seeds:
        ends = slate.merges[0], slate.merges[-1]
        for merges in slate.merges if seed == slate.seeds[0] else ends:
            own = {
                "source_language": source,
                "target_language": target,
                "tokenizer": {"merges": merges},
                "schedule": {"seed": seed},
            }
            name = f"{pair}-{merges}-seed{seed}"
            run = Run.of(name, corpus, recipe.training, slate.training, own)
            runs.append(SweepRun(pair, merges, seed, run))
    return runs
