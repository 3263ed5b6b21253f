"""Table 3: do character models translate noisy text better than BPE models?"""

from collections.abc import Iterator, Mapping, Sequence

from markupsafe import Markup

from ....core.models import ModelFolder
from ....core.reporting.charts import bar_chart
from ....core.vocabulary import read_vocabulary
from ....evaluation.bootstrap import Figure
from ....training.networks import build_network
from ..findings import Cell, Findings, Table
from ..runs import Run, trained
from ..workspace import Workspace
from . import published
from .corpus_statistics import statistics_tables
from .measures import BLEU, CONSISTENCY, QUALITY, cell, percent_lost
from .quality_tables import quality_table
from .systems import architecture_runs
from .translations import TITLES, Outputs, Testbed, TextSet, TranslationRecipe, both_sides
from .ugc import Contrast, read_contrasts

RECIPE = TranslationRecipe

_BASELINE = TITLES["transformer"]


def run(space: Workspace, recipe: TranslationRecipe) -> Findings:
    bed = Testbed(space, recipe)
    sets, contrasts = bed.test_sets(), read_contrasts(space)
    runs = architecture_runs(space, recipe)
    by_name = trained(space, runs)
    models = {title: by_name[name] for name, title in TITLES.items()}
    texts = *bed.batches(sets), both_sides(contrasts)
    systems = [bed.outputs(title, model, *texts) for title, model in models.items()]
    compared = systems, _BASELINE, sets, published.ARCHITECTURES
    spelling = [row for row in contrasts if row.same_reference]
    training = [source for source, _ in bed.corpus.train]
    return Findings(
        "Architectures",
        "Two character models, char2char and charCNN, against two BPE models, a bi-LSTM and a"
        f" Transformer. {bed.method}",
        [
            quality_table("bleu", "BLEU (table 3)", "BLEU", *compared),
            quality_table("chrf", "chrF", "chrF", *compared),
            _replacement_table(systems, sets),
            _robustness_table(systems, {"Same reference": spelling, "All": contrasts}),
            *statistics_tables(space, training, {n: s.sources for n, s in sets.items()}),
            _models_table(runs, models),
        ],
        dict(_charts(systems, sets, spelling)),
    )


def _replacement_table(systems: Sequence[Outputs], sets: Mapping[str, TextSet]) -> Table:
    rows: list[list[str | Cell]] = []
    for system in systems:
        shares, gains = [], []
        for texts in sets.values():
            outputs = [system.verbatim[source] for source in texts.sources]
            tokens = sum(output.tokens for output in outputs)
            unknowns = sum(output.unknowns for output in outputs)
            shares.append(Cell(100 * unknowns / tokens if tokens else None, 2))
            replaced, left = (own.score(BLEU, texts) for own in (system, system.unreplaced))
            gains.append(Cell(replaced.value - left.value, 1, cell(replaced, left).verdict))
        rows.append([system.system, *shares, *gains])
    return Table(
        "replacement",
        "What replacing unknown tokens gains",
        ["System", *(f"{name}: unknown %" for name in sets), *(f"{name}: BLEU" for name in sets)],
        rows,
        "The share of the tokens written that are unknown, and the BLEU gained by putting source"
        " text in their place. The baseline is the same system without replacement.",
    )


def _robustness_table(systems: Sequence[Outputs], parts: Mapping[str, Sequence[Contrast]]) -> Table:
    rows: list[list[str | Cell]] = []
    for part, contrasts in parts.items():
        scores = {
            system.system: [system.contrast(measure, contrasts) for measure in QUALITY.values()]
            for system in systems
        }
        losses = {name: [percent_lost(*pair) for pair in own] for name, own in scores.items()}
        alike = {system.system: _consistency(system, contrasts) for system in systems}
        for name, own in scores.items():
            row: list[str | Cell] = [f"{part} ({len(contrasts):,})", name]
            for (normalised, noisy), loss, usual in zip(
                own, losses[name], losses[_BASELINE], strict=True
            ):
                lost = cell(loss, usual, lower_is_better=True)
                row += [cell(normalised), cell(noisy, normalised), lost]
            rows.append([*row, cell(alike[name], alike[_BASELINE], 3)])
    columns = [f"{metric} {what}" for metric in QUALITY for what in ("normal", "noisy", "lost %")]
    return Table(
        "robustness",
        "From normalised to noisy text",
        ["Sentence pairs", "System", *columns, "Consistency"],
        rows,
        "Each PMUMT sentence with one kind of noise left in it, against its normalised form, with"
        " unknown tokens replaced. Where the reference is the same, only the source's spelling"
        " differs. In the other pairs the reference is normalised too (a name, a hashtag, its"
        " case), not always in the right place. Consistency is the likeness of the two"
        " translations. The baseline of a noisy score is the normal one, and that of a loss or of"
        f" Consistency is the {_BASELINE}'s. A sentence's variants are resampled together.",
    )


def _consistency(system: Outputs, contrasts: Sequence[Contrast]) -> Figure:
    normalised = [row.normalised[0] for row in contrasts]
    noisy_outputs = (system[row.noisy[0]] for row in contrasts)
    return CONSISTENCY.of(noisy_outputs, (system[source] for source in normalised), normalised)


def _models_table(runs: Sequence[Run], models: Mapping[str, ModelFolder]) -> Table:
    shapes = {TITLES[run.name]: run.recipe.architecture for run in runs}
    rows: list[list[str | Cell]] = []
    for title, model in models.items():
        network = build_network(shapes[title], read_vocabulary(model.path), max_tokens=1)
        parameters = sum(weight.numel() for weight in network.parameters())
        counts = model.manifest.scores["examples"], parameters, published.PARAMETERS[title]
        rows.append([title, *(Cell(count, 0) for count in counts)])
    header = ["System", "Examples seen", "Parameters", "Paper's parameters"]
    return Table("models", "The models", header, rows)


def _charts(
    systems: Sequence[Outputs], sets: Mapping[str, TextSet], spelling: Sequence[Contrast]
) -> Iterator[tuple[str, Markup]]:
    for metric, measure in QUALITY.items():
        bars = {s.system: [s.score(measure, t).value for t in sets.values()] for s in systems}
        chart = bar_chart(list(sets), bars, "test set", metric)
        yield f"{metric}, with unknown tokens replaced", chart
    losses = {
        s.system: [percent_lost(*s.contrast(m, spelling)).value for m in QUALITY.values()]
        for s in systems
    }
    yield "Loss to noisy spelling", bar_chart(list(QUALITY), losses, "metric", "% lost")
