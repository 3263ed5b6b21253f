"""Table 2: does a smaller vocabulary make translation more robust to misspellings?"""

import logging
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup

from ....core.models import ModelFolder
from ....core.reporting.charts import bar_chart, scatter_chart
from ....evaluation import Scores
from ....evaluation.metrics import FIGURES
from ...bench import model_probe
from ...bench.rounds import Figures, medians
from ...bench.stopwatch import run_module
from ..findings import Cell, Findings, Table
from ..runs import trained
from ..workspace import Workspace
from .published import SWEEP
from .sweep_systems import SweepRecipe, SweepRun, sweep_runs
from .trials import Trial, trial_of

log = logging.getLogger(__name__)
RECIPE = SweepRecipe

_SHOWN = {"right_chrf": "chrF", "equal": "Equal", "consistency": "Consistency"}


class _System(NamedTuple):
    planned: SweepRun
    model: ModelFolder
    scores: Scores
    cost: Figures

    @property
    def merges(self) -> str:
        """As many as the corpus allowed."""
        shape = self.model.manifest.tokenization
        return f"{shape.merges if shape else self.planned.merges:,}"


def run(space: Workspace, recipe: SweepRecipe) -> Findings:
    trials = {pair: trial_of(space, pair) for pair in recipe.pairs}
    planned = [one for pair in recipe.pairs for one in sweep_runs(space, recipe, pair)]
    models = trained(space, [one.run for one in planned])
    slates: dict[tuple[str, int], list[_System]] = {}  # by pair and seed, the baseline first
    for pair, trial in trials.items():
        own = {one.run.name: one for one in planned if one.pair == pair}
        costs = _costs(recipe, trial, {name: models[name] for name in own})
        for name, one in own.items():
            system = _System(one, models[name], trial.scores(space, models[name].path), costs[name])
            slates.setdefault((pair, one.seed), []).append(system)
    return Findings(
        "BPE sweep",
        "Transformers that differ only in their number of BPE merges, pre-trained on general text"
        " and fine-tuned on shop text. Within a language pair, all see the same examples.",
        [_quality_table(slates), _cost_table(slates, recipe), _data_table(slates, trials)],
        dict(_charts(slates)),
    )


def _costs(
    recipe: SweepRecipe, trial: Trial, models: Mapping[str, ModelFolder]
) -> dict[str, Figures]:
    log.info("timing the %s-%s models", trial.source, trial.target)
    with tempfile.TemporaryDirectory() as scratch:
        queries = Path(scratch, "queries.txt")
        queries.write_text("\n".join(pair.typed for pair in trial.pairs), encoding="utf-8")

        def probe(model: ModelFolder, turn: int) -> Figures:
            options = ("--seconds", recipe.timing_seconds, "--batch", 1)
            return dict(run_module(model_probe.__name__, model.path, queries, *options))

        probes = {name: partial(probe, model) for name, model in models.items()}
        return medians(probes, recipe.timing_rounds)


def _quality_table(slates: Mapping[tuple[str, int], Sequence[_System]]) -> Table:
    rows: list[list[str | Cell]] = []
    for (pair, seed), systems in slates.items():
        for system in systems:
            verdicts = {} if system is systems[0] else system.scores.against(systems[0].scores)
            figures = system.scores.figures
            ours = [
                Cell(figures[n].value if n in figures else None, FIGURES[n].digits, verdicts.get(n))
                for n in _SHOWN
            ]
            published = SWEEP.get(pair, {}).get(system.planned.merges, (None,) * len(_SHOWN))
            theirs = [Cell(v, FIGURES[n].digits) for n, v in zip(_SHOWN, published, strict=True)]
            rows.append([pair, str(seed), system.merges, *ours, *theirs])
    return Table(
        "quality",
        "Quality and robustness (table 2)",
        ["Pair", "Seed", "Merges", *_SHOWN.values(), *(f"Paper's {n}" for n in _SHOWN.values())],
        rows,
        "chrF is on rightly spelled queries, the others on misspelled ones. The baseline is the"
        " first row of each pair and seed.",
    )


def _cost_table(slates: Mapping[tuple[str, int], Sequence[_System]], recipe: SweepRecipe) -> Table:
    rows: list[list[str | Cell]] = [
        [
            pair,
            system.merges,
            Cell(system.cost["p50_ms@1"], 2),
            Cell(system.cost["ram_mib@1"], 0),
            Cell(system.model.size / 2**20),
        ]
        for (pair, seed), systems in slates.items()
        if seed == recipe.pairs[pair].seeds[0]
        for system in systems
    ]
    return Table(
        "cost",
        "Latency and memory",
        ["Pair", "Merges", "p50 ms", "RAM MiB", "Disk MiB"],
        rows,
        "One query at a time on one core, at beam 4. RAM is the whole process, with the model"
        f" alone in it. Medians of {recipe.timing_rounds} interleaved rounds.",
    )


def _data_table(
    slates: Mapping[tuple[str, int], Sequence[_System]], trials: Mapping[str, Trial]
) -> Table:
    baselines = {pair: systems[0] for (pair, _), systems in slates.items()}
    rows: list[list[str | Cell]] = [
        [
            pair,
            "real" if trial.real_typos else "synthetic",
            Cell(baselines[pair].scores.misspelled, 0),
            Cell(sum(bool(row.reference) for row in trial.pairs), 0),
            Cell(baselines[pair].model.manifest.scores["examples"], 0),
        ]
        for pair, trial in trials.items()
    ]
    header = ["Pair", "Typos", "Misspelled queries", "Queries with a reference", "Examples seen"]
    return Table("data", "Test sets and training", header, rows)


def _charts(slates: Mapping[tuple[str, int], Sequence[_System]]) -> Iterator[tuple[str, Markup]]:
    (pair, seed), widest = max(slates.items(), key=lambda slate: len(slate[1]))
    firsts: dict[str, Sequence[_System]] = {}  # each pair's first seed
    for (languages, _), systems in slates.items():
        firsts.setdefault(languages, systems)
    for name, label in _SHOWN.items():
        by_merges = {f"seed {seed}": [_value(system, name) for system in widest]}
        merges = [system.merges for system in widest]
        yield f"{label} by merges, {pair}", bar_chart(merges, by_merges, "merges", label)
        ends = {
            end: [_value(systems[at], name) for systems in firsts.values()]
            for end, at in (("most merges", 0), ("fewest merges", -1))
        }
        yield f"{label} at the two ends", bar_chart(list(firsts), ends, "language pair", label)
    points = {f"{s.merges} merges": (s.cost["p50_ms@1"], _value(s, "consistency")) for s in widest}
    yield f"Robustness against latency, {pair}", scatter_chart(points, "p50 ms", "Consistency")


def _value(system: _System, name: str) -> float:
    return system.scores[name] if name in system.scores.figures else float("nan")
