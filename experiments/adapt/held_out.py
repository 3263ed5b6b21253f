"""How a variant does on the rows that fitting never saw. None of it needs judgments."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from ...core.chrf import corpus_chrf
from ...pipeline import Pipeline
from ...pipeline.answers import Answer, Query
from .rows import Rows
from .titles import Titles


class Meaning(NamedTuple):
    text: str
    lower_is_better: bool = False


MEANINGS = {
    "covered": Meaning("log queries whose top product has a sense of every word"),
    "catalog_wording": Meaning("word pairs of a translation that some title has"),
    "no_results": Meaning("log queries that find nothing", lower_is_better=True),
    "fixed": Meaning("misspelled pairs corrected exactly"),
    "damaged": Meaning("right queries that the corrector changes", lower_is_better=True),
    "chrf": Meaning("likeness of translations to your references"),
}


class Figure(NamedTuple):
    value: float  # from 0 to 1
    rows: int


def measure(pipeline: Pipeline, variant: str, rows: Rows, titles: Titles) -> dict[str, Figure]:
    """Those figures of `MEANINGS` that there are rows for."""

    def answers(texts: Sequence[str]) -> list[Answer]:
        return pipeline.search_batch([Query(t, variant=variant, details=True) for t in texts])

    logged = [answer for answer in answers(list(rows.searches)) if not answer.error]
    typed = list(zip(rows.pairs, answers([pair.typed for pair in rows.pairs]), strict=True))
    right = list(zip(rows.pairs, answers([pair.right for pair in rows.pairs]), strict=True))
    shares: dict[str, Sequence[float]] = {
        "covered": [_is_covered(answer, titles) for answer in logged],
        "catalog_wording": [_wording(answer.translation, titles) for answer in logged],
        "no_results": [not answer.product_ids for answer in logged],
        "fixed": [answer.corrected == pair.right for pair, answer in typed if pair.misspelled],
        "damaged": [answer.corrected != pair.right for pair, answer in right],
    }
    figures = {name: Figure(fmean(each), len(each)) for name, each in shares.items() if each}
    if translated := [(a.translation, pair.reference) for pair, a in typed if pair.reference]:
        figures["chrf"] = Figure(corpus_chrf(*zip(*translated, strict=True)), len(translated))
    return figures


def worsened(before: dict[str, Figure], after: dict[str, Figure]) -> list[str]:
    return [
        name
        for name, (value, _) in before.items()
        if (after[name].value - value) * (-1 if MEANINGS[name].lower_is_better else 1) < 0
    ]


def _is_covered(answer: Answer, titles: Titles) -> bool:
    if not answer.titles:
        return False
    title = set(titles.stems(answer.titles[0]))
    senses = [[text for text, _ in g.alternatives] for g in answer.groups if not g.negated]
    return all(
        any(title.issuperset(titles.stems(text)) for text in texts)
        for texts in senses or [[answer.translation]]
    )


def _wording(translation: str, titles: Titles) -> float:
    pairs = list(pairwise(titles.stems(translation)))
    if not pairs:
        return float(titles.support(translation) > 0)
    return fmean(pair in titles.neighbours for pair in pairs)
