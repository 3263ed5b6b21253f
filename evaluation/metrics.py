"""Every figure that is reported: what it counts in one row, and how counts become a score."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from ..core.chrf import chrf_counts
from . import formulas
from .bootstrap import Figure
from .formulas import Floats
from .outputs import Output, Row
from .ranking import judged_ndcg, overlap_ndcg

Counts = Sequence[float] | None  # None for a row that the figure leaves out

# Several figures, and several variants, count the same two texts.
_chrf_counts = lru_cache(maxsize=2**15)(chrf_counts)
_bleu_counts = lru_cache(maxsize=2**15)(formulas.bleu_counts)


class Case(NamedTuple):
    """One half of a row: a query, its output, and what those are held against."""

    query: str
    output: Output
    standard: Output | None
    right: str
    reference: str
    gains: Mapping[str, float]


def typed_case(row: Row, gains: Mapping[str, float]) -> Case:
    return Case(row.pair.typed, row.typed, row.right, row.pair.right, row.pair.reference, gains)


def right_case(row: Row, gains: Mapping[str, float]) -> Case:
    right = row.pair.right
    return Case(right, row.right, row.uncorrected, right, row.pair.reference, gains)


def _mean(value: float | None) -> Counts:
    return None if value is None else (value, 1)


def _equal(case: Case) -> Counts:
    if case.standard is None:
        return None
    return _mean(case.output.translation == case.standard.translation and not case.output.refused)


def _translations(case: Case) -> Counts:
    if case.standard is None:
        return None
    return _chrf_counts(case.output.translation, case.standard.translation)


def _translations_and_queries(case: Case) -> Counts:
    translations = _translations(case)
    return translations and [*translations, *chrf_counts(case.query, case.right)]


def _overlap(case: Case) -> Counts:
    if case.standard is None or case.output.product_ids is None:
        return None
    return _mean(overlap_ndcg(case.output.product_ids, case.standard.product_ids or ()))


def _fixed(case: Case) -> Counts:
    return None if case.output.corrected is None else _mean(case.output.corrected == case.right)


def _damaged(case: Case) -> Counts:
    if case.output.corrected is None:
        return None
    return _mean(case.output.corrected != case.right and not case.output.refused)


def _empty(case: Case) -> Counts:
    return None if case.output.product_ids is None else _mean(not case.output.product_ids)


def _chrf(case: Case) -> Counts:
    return _chrf_counts(case.output.translation, case.reference) if case.reference else None


def _bleu(case: Case) -> Counts:
    return _bleu_counts(case.output.translation, case.reference) if case.reference else None


def _judged(case: Case) -> Counts:
    found = case.output.product_ids
    return None if found is None else _mean(judged_ndcg(found, case.gains))


def _judged_share(case: Case) -> Counts:
    found = case.output.product_ids
    return (sum(p in case.gains for p in found), len(found)) if found and case.gains else None


@dataclass(frozen=True)
class Metric:
    meaning: str
    count: Callable[[Case], Counts]
    formula: Callable[[Floats], Floats] = formulas.ratio
    case: Callable[[Row, Mapping[str, float]], Case] = typed_case
    misspelled_only: bool = False
    lower_is_better: bool = False
    binary: bool = False  # each row counts 0 or 1
    digits: int = 3


@dataclass(frozen=True)
class Net:
    """A figure on misspelled queries and one on right queries, mixed as in the traffic."""

    meaning: str
    misspelled: str
    right: str
    sign: int = 1  # of the right queries' part
    lower_is_better: bool = False
    digits: int = 3


MISSPELLED = {
    "equal": Metric(
        "same translation as the right query", _equal, misspelled_only=True, binary=True
    ),
    "consistency": Metric(
        "likeness of the two translations",
        _translations,
        formulas.consistency,
        misspelled_only=True,
    ),
    "pseudo_success": Metric(
        "above 1, translation worsens a typo",
        _translations_and_queries,
        formulas.pseudo_success,
        misspelled_only=True,
        lower_is_better=True,
    ),
    "ndcg": Metric("same products as the right query", _overlap, misspelled_only=True),
    "fixed": Metric("corrected exactly", _fixed, misspelled_only=True, binary=True),
}
TYPED = {
    "chrf": Metric("translation against the reference", _chrf, formulas.chrf, digits=1),
    "bleu": Metric("the same, by words", _bleu, formulas.bleu, digits=1),
    "judged_ndcg": Metric("relevance by the judgments", _judged),
    "judged_share": Metric("results that have a judgment", _judged_share),
    "empty_rate": Metric("no product found", _empty, lower_is_better=True, binary=True),
}


def _on_right(metric: Metric, meaning: str = "") -> Metric:
    meaning = meaning or metric.meaning
    return replace(metric, meaning=meaning, case=right_case, misspelled_only=False)


RIGHT = {
    "damaged": Metric(
        "changed by the corrector", _damaged, case=right_case, lower_is_better=True, binary=True
    ),
    "right_equal": _on_right(MISSPELLED["equal"], "same translation as uncorrected"),
    "right_consistency": _on_right(MISSPELLED["consistency"]),
    "right_ndcg": _on_right(MISSPELLED["ndcg"], "same products as uncorrected"),
    **{f"right_{n}": _on_right(TYPED[n]) for n in ("chrf", "bleu", "judged_ndcg", "empty_rate")},
}
NET = {
    "net_fixed": Net("queries fixed less queries damaged", "fixed", "damaged", sign=-1),
    "net_equal": Net("translation unharmed by spelling", "equal", "right_equal"),
    "net_ndcg": Net("products unharmed by spelling", "ndcg", "right_ndcg"),
    "net_chrf": Net(TYPED["chrf"].meaning, "chrf", "right_chrf", digits=1),
    "net_judged_ndcg": Net(TYPED["judged_ndcg"].meaning, "judged_ndcg", "right_judged_ndcg"),
    "net_empty_rate": Net(
        TYPED["empty_rate"].meaning, "empty_rate", "right_empty_rate", lower_is_better=True
    ),
}
METRICS = MISSPELLED | TYPED | RIGHT
FIGURES: dict[str, Metric | Net] = {**METRICS, **NET}


def sections(misspelled_share: float) -> dict[str, list[str]]:
    """The figures' names under the headings that they are shown with."""
    return {
        "Wrongly spelled queries": list(MISSPELLED),
        "All queries, as typed": list(TYPED),
        "Rightly spelled queries": list(RIGHT),
        f"Net, if {100 * misspelled_share:g}% of traffic is misspelled": list(NET),
    }


def shown(name: str, value: float | None) -> str:
    return "–" if value is None else f"{value:.{FIGURES[name].digits}f}"


def shown_interval(name: str, figure: Figure) -> str:
    return f"{shown(name, figure.low)}–{shown(name, figure.high)}"
