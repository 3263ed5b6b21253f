"""The review sheet: half of it flagged as misspelled, with no sign of which half."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

from ...core.errors import InputError
from ...core.folders import fingerprint
from ...core.reporting.spreadsheet import write_csv
from ...core.tables import read_table
from ...core.text import normalise
from .mining import Found
from .sampling import Estimate, Observation, priority_sample, stratified_share

_VERDICTS = {"ok": "ok", "misspelled": "misspelled", "unclear": "unclear"}
_VERDICTS |= {verdict[0]: verdict for verdict in _VERDICTS}


class Drawn(NamedTuple):
    typed: str
    searches: int
    weight: float  # the searches that it stands for
    source: str = ""  # what flagged it, if anything did
    proposal: str = ""

    @property
    def id(self) -> str:
        """A spreadsheet may turn the query 007 into 7, but leaves this alone."""
        return "q" + fingerprint(self.typed)[:10]


class Reviewed(NamedTuple):
    drawn: Drawn
    right: str  # empty if the query is unclear
    reference: str

    @property
    def misspelled(self) -> bool:
        return self.right not in ("", self.drawn.typed)


def draw_for_review(
    weights: Mapping[str, float],
    counts: Mapping[str, int],
    flagged: Mapping[str, Found],
    rows: int,
    rng: Random,
) -> list[Drawn]:
    """If either half runs short, the other fills the sheet."""
    suspect = {query: weight for query, weight in weights.items() if query in flagged}
    others = {query: weight for query, weight in weights.items() if query not in flagged}
    suspect = priority_sample(suspect, max(rows // 2, rows - len(others)), rng)
    others = priority_sample(others, rows - len(suspect), rng)
    sample = [Drawn(query, counts[query], weight) for query, weight in others.items()]
    sample += [
        Drawn(query, counts[query], weight, flagged[query].source, flagged[query].right)
        for query, weight in suspect.items()
    ]
    rng.shuffle(sample)
    return sample


def write_sheet(path: Path, sample: Sequence[Drawn]) -> None:
    rows = ((drawn.id, drawn.typed, "", "", "") for drawn in sample)
    write_csv(path, ("id", "typed", "verdict", "right", "reference"), rows)


def read_sheet(path: Path, sample: Sequence[Drawn]) -> list[Reviewed]:
    """The rows that have been filled in."""
    table = read_table(path, ("id", "verdict", "right"))
    waiting = {drawn.id: drawn for drawn in sample}
    references = table.columns.get("reference", [""] * len(table))
    reviewed = []
    for line, (key, verdict, right), reference in zip(
        table.lines, table.rows("id", "verdict", "right"), references, strict=True
    ):
        try:
            if (drawn := waiting.pop(key, None)) is None:
                raise InputError(f"the id {key[:20]!r} is there twice, or is of another sample")
            if verdict or right:
                reviewed.append(Reviewed(drawn, _right(drawn.typed, verdict, right), reference))
        except InputError as error:
            raise InputError(f"{path}, line {line}: {error}") from None
    if not any(row.right for row in reviewed):
        raise InputError(f"{path} has no row marked ok or misspelled yet")
    return reviewed


def _right(typed: str, verdict: str, right: str) -> str:
    right = normalise(right)
    if not typed[0].isalnum() and right.startswith("'" + typed[0]):
        right = right[1:]  # copied with the apostrophe that kept it from being a formula
    meaning = _VERDICTS.get(verdict.lower())
    if verdict and not meaning:
        raise InputError(f"the verdict is {verdict[:20]!r}, not ok, misspelled or unclear")
    if meaning == "misspelled" and right in ("", typed):
        raise InputError("the query is marked misspelled, but right has no other spelling")
    if meaning == "ok" and right not in ("", typed):
        raise InputError("the query is marked ok, but right has another spelling")
    return "" if meaning == "unclear" else right or typed


def misspelled_share(sample: Sequence[Drawn], reviewed: Sequence[Reviewed]) -> Estimate | None:
    """Of all searches, with the bias towards flagged queries undone. It takes both halves."""
    strata = []
    for is_flagged in (True, False):
        searches = sum(drawn.weight for drawn in sample if bool(drawn.source) == is_flagged)
        seen = [
            Observation(row.drawn.searches, row.drawn.weight, row.misspelled)
            for row in reviewed
            if bool(row.drawn.source) == is_flagged
        ]
        if searches and not seen:
            return None
        strata.append((searches, seen))
    return stratified_share(strata)
