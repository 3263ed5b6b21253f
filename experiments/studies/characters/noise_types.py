"""Figure 1: which kinds of noise are in a system's worst translations, and what each costs."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from markupsafe import Markup
from pydantic import Field
from rapidfuzz.distance import Levenshtein

from ....core.errors import InputError
from ....core.reporting.charts import bar_chart
from ....evaluation.bootstrap import Figure
from ....evaluation.formulas import ratio
from ..findings import Cell, Findings, Table
from ..runs import trained
from ..workspace import Workspace
from .measures import CHRF, FEWEST_ROWS, cell, combined, loss_cell, percent_lost, resampled
from .published import HASH_SIGNS
from .survival import Item, items_to_copy, percent_surviving
from .systems import architecture_runs
from .translations import TITLES, Outputs, Testbed, TextSet, TranslationRecipe, both_sides
from .ugc import KINDS, Annotated, Contrast, read_annotated, read_contrasts, read_spans

_COMPARED = ("char2char", "transformer")
_FIRST, _SECOND = (TITLES[name] for name in _COMPARED)


class NoiseTypesRecipe(TranslationRecipe):
    ranked: int = Field(100, ge=1)  # how many sentences are a system's best, and its worst


RECIPE = NoiseTypesRecipe


class Ends(NamedTuple):
    """Each figure of a system's best sentences and of its worst, by what it counts."""

    best: dict[str, Figure]
    worst: dict[str, Figure]


def run(space: Workspace, recipe: NoiseTypesRecipe) -> Findings:
    bed = Testbed(space, recipe)
    sentences, contrasts = read_annotated(space), read_contrasts(space)
    items, ranked = items_to_copy(bed.ugc.pairs, read_spans(space)), recipe.ranked
    if 2 * ranked > len(sentences):
        raise InputError(f"ranked: at most half of the {len(sentences)} annotated sentences")
    models = trained(space, [r for r in architecture_runs(space, recipe) if r.name in _COMPARED])
    texts = bed.ugc.sources, both_sides(contrasts)
    systems = [bed.outputs(TITLES[name], models[name], *texts) for name in _COMPARED]

    by_share, by_edits = (
        {system.system: ends_of(system, sentences, ranked, distance) for system in systems}
        for distance in (Levenshtein.normalized_distance, Levenshtein.distance)
    )
    by_kind = {title: [row for row in contrasts if row.kind == k] for k, title in KINDS.items()}
    losses = {
        system.system: [percent_lost(*system.contrast(CHRF, rows)) for rows in by_kind.values()]
        for system in systems
    }
    return Findings(
        "Kinds of noise",
        f"{_FIRST} against the {_SECOND}, on the {len(sentences):,} PMUMT sentences whose noise the"
        " paper's authors annotated: their 12 kinds, and interjections. Unknown tokens are replaced"
        f" unless a table says otherwise. {bed.method}",
        [
            _ends_table(
                "ends",
                f"Noise in the best and worst {ranked} translations (figure 1)",
                by_share,
                "Ranked by edit distance to the reference, in characters, divided by the length"
                " of the longer text. The paper finds more of every kind in the worst, but many"
                " names in both; names and casing hurting char2char most; and fewer missing"
                " diacritics and less stretching in its worst than in the Transformer's.",
            ),
            _ends_table(
                "ends-by-edits",
                "The same, by plain edit distance",
                by_edits,
                "The paper does not say that it divides by length. Without that, the worst"
                " sentences are mostly the longest, which have room for more of every kind.",
            ),
            _loss_table(by_kind, losses),
            _survival_table(systems, items),
            _hash_table(systems, bed.ugc),
        ],
        dict(_charts(by_share, losses, ranked)),
    )


def ends_of(
    system: Outputs,
    sentences: Sequence[Annotated],
    ranked: int,
    distance: Callable[[str, str], float],
) -> Ends:
    """A resample keeps each sentence's rank, and its counts are scaled to `ranked` sentences."""
    distances = [distance(system[sentence.source], sentence.reference) for sentence in sentences]
    ranks = np.argsort(np.argsort(distances, kind="stable"))
    counts = {title: [(ranked * s.kinds[k], 1) for s in sentences] for k, title in KINDS.items()}
    counts["All kinds"] = [(ranked * s.kinds.total(), 1) for s in sentences]
    counts["All kinds in 1,000 words"] = [
        (1000 * s.kinds.total(), len(s.source.split())) for s in sentences
    ]
    best, worst = (
        {name: resampled(own, ratio, counted=chosen.tolist()) for name, own in counts.items()}
        for chosen in (ranks < ranked, ranks >= len(sentences) - ranked)
    )
    return Ends(best, worst)


def _ends_table(name: str, title: str, ends: Mapping[str, Ends], note: str) -> Table:
    rows: list[list[str | Cell]] = []
    for kind, own in ends[_FIRST].worst.items():
        row: list[str | Cell] = [kind]
        for best, worst in ends.values():
            row += [cell(best[kind], digits=0), cell(worst[kind], best[kind], 0, True)]
        rows.append([*row, loss_cell(combined(own, ends[_SECOND].worst[kind], np.subtract), 0)])
    columns = [f"{system}: {end}" for system in ends for end in Ends._fields]
    return Table(
        name,
        title,
        ["Annotated spans", *columns, f"Worst: {_FIRST} less {_SECOND}"],
        rows,
        f"{note} More noise is marked as worse: the baseline of a system's worst is its best, and"
        " that of the last column is zero. Among so many tests, expect a few marks by chance.",
    )


def _loss_table(
    by_kind: Mapping[str, Sequence[Contrast]], losses: Mapping[str, Sequence[Figure]]
) -> Table:
    rows: list[list[str | Cell]] = [
        [
            kind,
            Cell(len(contrasts), 0),
            Cell(sum(row.same_reference for row in contrasts), 0),
            *map(loss_cell, (first, second, combined(first, second, np.subtract))),
        ]
        for (kind, contrasts), first, second in zip(by_kind.items(), *losses.values(), strict=True)
    ]
    return Table(
        "loss",
        "Percent of chrF lost to each kind",
        ["Kind", "Sentence pairs", "Same reference", *losses, f"{_FIRST} less {_SECOND}"],
        rows,
        "A sentence with only this kind of noise left in it, against its normalised form."
        " Normalising turns each word of a name into John and drops hashtags and emoji, in the"
        " reference too: where references differ, the figure compares two tasks as well as two"
        " spellings. The baseline is zero. A sentence's variants are resampled together.",
    )


def _survival_table(systems: Sequence[Outputs], items: Mapping[str, Sequence[Item]]) -> Table:
    columns = {f"{system.system}, left": system.unreplaced for system in systems}
    columns |= {f"{system.system}, replaced": system for system in systems}
    rows: list[list[str | Cell]] = []
    for sort, own in items.items():
        figures = [percent_surviving(outputs, own) for outputs in columns.values()]
        row: list[str | Cell] = [sort, Cell(len(own), 0), Cell(figures[0].rows, 0)]
        for first, second in (figures[:2], figures[2:]):
            row += [cell(first, second), cell(second)]
        rows.append(row)
    return Table(
        "survival",
        "Percent of hashtags and names that survive",
        ["Copied by the reference", "Occurrences", "Different", *columns],
        rows,
        "Found whole in the translation, in any case, with unknown tokens left or replaced. Names"
        " and emoji are those that are annotated. The occurrences of each are resampled together,"
        f" and a verdict needs {FEWEST_ROWS} different ones. The baseline is the {_SECOND}.",
    )


def _hash_table(systems: Sequence[Outputs], ugc: TextSet) -> Table:
    texts = {"Reference": ugc.references} | {s.system: [s[t] for t in ugc.sources] for s in systems}
    signs = {name: sum(text.count("#") for text in own) for name, own in texts.items()}
    rows: list[list[str | Cell]] = [
        [name, Cell(count, 0), Cell(HASH_SIGNS[name], 0)] for name, count in signs.items()
    ]
    return Table("hash-signs", "# signs written", ["In", "UGC", "Paper's PFSMB"], rows)


def _charts(
    ends: Mapping[str, Ends], losses: Mapping[str, Sequence[Figure]], ranked: int
) -> Iterator[tuple[str, Markup]]:
    kinds = list(KINDS.values())
    for at, end in enumerate(Ends._fields):
        bars = {system: [own[at][kind].value for kind in kinds] for system, own in ends.items()}
        yield f"Noise in the {end} {ranked} (figure 1)", bar_chart(kinds, bars, "kind", "spans")
    lost = {system: [loss.value for loss in own] for system, own in losses.items()}
    yield "Loss to each kind", bar_chart(kinds, lost, "kind", "% of chrF lost")
