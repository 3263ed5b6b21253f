"""The sets that quality is measured on, read from one folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Literal

from ...core.errors import InputError
from ...core.languages import language
from ...core.noise import slip
from ...core.tables import read_table
from ...evaluation import Judgments, Pair, read_pairs
from ...evaluation.pairs import pairs_of

Rows = Literal["all", "odd", "even"]
FOREIGN = ("es", "fr", "de")

_SLICES = {"all": slice(None), "odd": slice(0, None, 2), "even": slice(1, None, 2)}


@dataclass(frozen=True)
class MeasuringSets:
    """The pairs are by language."""

    typed: dict[str, list[Pair]]  # real queries: es, fr, en
    slipped: dict[str, list[Pair]]  # es, fr, de
    judged: dict[str, list[Pair]]  # en, es, fr, de
    german_words: list[Pair]
    judgments: Judgments
    general_catalog: Path
    judged_catalog: Path

    @classmethod
    def read(cls, folder: Path, rows: Rows, seed: int) -> "MeasuringSets":
        """Letters slip before rows are chosen, so the odd and even rows add up to the whole."""
        typed = {code: read_pairs(folder / f"pairs/{code}.tsv") for code in ("es", "fr", "en")}
        judged = {c: read_pairs(folder / "judged/queries.tsv", c) for c in ("en", *FOREIGN)}
        slipped = {code: _slipped((judged | typed)[code], code, seed) for code in FOREIGN}
        words = pairs_of(read_table(folder / "pairs/de_words.tsv", ("wrong", "right")), "wrong")
        catalogs = folder / "catalog/general.tsv", folder / "judged/products.tsv"
        for catalog in catalogs:
            if not catalog.is_file():
                raise InputError(f"{catalog} is missing")
        chosen = _SLICES[rows]
        typed, slipped, judged = (
            {code: pairs[chosen] for code, pairs in by_language.items()}
            for by_language in (typed, slipped, judged)
        )
        judgments = Judgments.read(folder / "judged/qrels.tsv")
        return cls(typed, slipped, judged, words[chosen], judgments, *catalogs)


def _slipped(pairs: Sequence[Pair], code: str, seed: int) -> list[Pair]:
    rng, facts = Random(seed), language(code)
    return [Pair(slip(pair.right, facts, rng), pair.right) for pair in pairs]
