"""Table 3: does a corrector before the translator protect translation and search?"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from markupsafe import Markup

from ....core.reporting.charts import line_chart
from ....evaluation import Scores, read_pairs
from ....evaluation.metrics import FIGURES
from ..findings import Cell, Findings, Table
from ..workspace import Workspace
from .corrector_corpus import LANGUAGE, lost_accents
from .corrector_systems import (
    AUGMENTED,
    BASE,
    NO_THRESHOLD,
    SPELLER,
    CorrectorRecipe,
    Systems,
    trained_systems,
)
from .corrector_thresholds import Point, best_threshold, curve
from .replaying import replayed

RECIPE = CorrectorRecipe

_NONE = "none"
_WRONG = {"fixed": "Accuracy", "equal": "Equal", "consistency": "Consistency", "ndcg": "NDCG"}
_RIGHT = {"right_equal": "Equal", "right_consistency": "Consistency", "right_ndcg": "NDCG"}
# Section 6.2 and table 3, in the order of the figures above.
_PUBLISHED = {
    _NONE: (None, 0.211, 0.724, 0.401, 1.000, 1.000, 1.000),
    BASE: (0.394, 0.563, 0.859, 0.746, 0.776, 0.939, 0.992),
    AUGMENTED: (0.412, 0.575, 0.864, 0.759, 0.780, 0.941, 1.000),
}


class _System(NamedTuple):
    name: str
    threshold: str  # as shown
    scores: Scores
    as_in_paper: bool

    def cells(self, names: Sequence[str], baseline: "_System") -> list[Cell]:
        verdicts = {} if self is baseline else self.scores.against(baseline.scores)
        figures = self.scores.figures
        return [
            Cell(figures[n].value if n in figures else None, FIGURES[n].digits, verdicts.get(n))
            for n in names
        ]

    def published(self, names: Sequence[str]) -> list[Cell]:
        figures = _PUBLISHED[self.name] if self.as_in_paper else ()
        by_name = dict(zip(_WRONG | _RIGHT, figures, strict=False))
        return [Cell(by_name.get(name), 3) for name in names]


def run(space: Workspace, recipe: CorrectorRecipe) -> Findings:
    pairs = read_pairs(space.input(f"pairs/{LANGUAGE}.tsv"))
    catalog = space.input("catalog/general.tsv")
    systems = trained_systems(space, recipe)

    def scored(name: str, shown: str, threshold: float | None = None) -> _System:
        variant = (
            systems.translator.path if name == _NONE else systems.variant(space, name, threshold)
        )
        scores = replayed(space, variant, LANGUAGE, catalog, pairs)
        return _System(name, shown, scores, name in _PUBLISHED and not threshold)

    def curve_of(name: str, rows: Sequence[tuple[str, str]]) -> list[Point]:
        return curve(space, systems.variant(space, name), catalog, rows)

    barts = (BASE, AUGMENTED)
    chosen = {name: best_threshold(curve_of(name, systems.corpus.real_held_out)) for name in barts}
    plain = [scored(name, "none", NO_THRESHOLD) for name in barts]
    tuned = [scored(name, f"{threshold:g}", threshold) for name, threshold in chosen.items()]
    every = [scored(_NONE, "–"), *plain, *tuned, scored(SPELLER, "its default")]
    rows = [(pair.typed, pair.right) for pair in pairs]
    curves = {name: curve_of(name, rows) for name in systems.correctors}
    return Findings(
        "Spelling correction",
        "Two BART correctors that fairseq trained alike, one with added accent-stripped pairs, and"
        " the default speller. Each stands before the BPE sweep's es-en baseline, on"
        f" {len(pairs):,} Spanish queries, of which {every[0].scores.misspelled:,} are misspelled.",
        [
            _wrong_table(every),
            _right_table(every),
            _augmentation_table(*plain),
            _kind_table(every),
            _threshold_table(curves),
            _data_table(systems),
        ],
        {"Fixed against damaged, as the threshold falls from 0.999 to none": _chart(curves)},
    )


def _half(
    every: Sequence[_System], before: Mapping[str, str], papers: Mapping[str, str], chrf: str
) -> tuple[list[str], list[list[str | Cell]]]:
    ours = {**before, **papers, chrf: "chrF"}
    header = ["Corrector", "Threshold", *ours.values(), *(f"Paper's {n}" for n in papers.values())]
    return header, [
        [one.name, one.threshold, *one.cells([*ours], every[0]), *one.published([*papers])]
        for one in every
    ]


def _wrong_table(every: Sequence[_System]) -> Table:
    return Table(
        "wrongly-spelled",
        "Wrongly spelled queries (table 3, top)",
        *_half(every, {}, _WRONG, "chrf"),
        "Accuracy is the share corrected exactly. chrF is on all queries as typed. The paper uses"
        " no threshold; ours are chosen on held-out real queries. The baseline is no corrector.",
    )


def _right_table(every: Sequence[_System]) -> Table:
    return Table(
        "rightly-spelled",
        "Rightly spelled queries (table 3, bottom)",
        *_half(every, {"damaged": "Damaged"}, _RIGHT, "right_chrf"),
        "Damaged is the share that the corrector changes. The baseline is no corrector.",
    )


def _augmentation_table(base: _System, augmented: _System) -> Table:
    shown = _WRONG | {"chrf": "chrF", "damaged": "Damaged"}
    shown |= {name: f"Right: {label}" for name, label in _RIGHT.items()}
    return Table(
        "augmentation",
        "Augmented against base",
        ["Corrector", *shown.values()],
        [[one.name, *one.cells([*shown], base)] for one in (base, augmented)],
        "Without a threshold. Resampling the queries does not cover the chance differences between"
        " two training runs.",
    )


def _kind_table(every: Sequence[_System]) -> Table:
    scores = every[0].scores
    kinds = [kind for kind, figures in scores.by_kind.items() if "fixed" in figures]
    return Table(
        "kinds",
        "Accuracy by kind of error",
        ["Corrector", "Threshold", *(f"{kind} ({scores.kinds.count(kind)})" for kind in kinds)],
        [
            [
                one.name,
                one.threshold,
                *(Cell(one.scores.by_kind[k]["fixed"].value, 3) for k in kinds),
            ]
            for one in every[1:]
        ],
        "The number of queries is in brackets.",
    )


def _threshold_table(curves: Mapping[str, Sequence[Point]]) -> Table:
    return Table(
        "thresholds",
        "Fixed and damaged by threshold",
        ["Threshold", *(f"{name}: {figure}" for name in curves for figure in ("fixed", "damaged"))],
        [
            [f"{points[0].threshold:g}", *(Cell(value, 3) for p in points for value in p[1:])]
            for points in zip(*curves.values(), strict=True)
        ],
    )


def _data_table(systems: Systems) -> Table:
    corpus = systems.corpus
    sets = {"real queries": corpus.real, BASE: corpus.base, AUGMENTED: corpus.augmented}
    rows: list[list[str | Cell]] = []
    for name, pairs in sets.items():
        unchanged = sum(typed == right for typed, right in pairs) / len(pairs)
        scores = systems.correctors[name].manifest.scores if name in systems.correctors else {}
        checks = (scores.get(check) for check in ("same_as_fairseq", "same_as_fairseq_in_int8"))
        shares = (unchanged, lost_accents(pairs), *checks)
        rows.append([name, Cell(len(pairs), 0), *(Cell(share, 3) for share in shares)])
    return Table(
        "data",
        "Training pairs and conversion",
        ["Set", "Pairs", "Unchanged", "Lost accents", "Same as fairseq", "The same in int8"],
        rows,
        "The base set loses accents as often as the real training queries do. The last columns are"
        " the shares of validation queries for which CTranslate2 gives fairseq-generate's output.",
    )


def _chart(curves: Mapping[str, Sequence[Point]]) -> Markup:
    lines = {
        name: ([100 * p.damaged for p in points], [100 * p.fixed for p in points])
        for name, points in curves.items()
    }
    return line_chart(lines, "% of right queries damaged", "% of misspelled queries fixed")
