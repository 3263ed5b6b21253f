"""The paper's authors' French user-generated content (UGC), and their annotations of its noise."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from ....core.errors import InputError
from ....core.tables import Table, read_table
from ....training.examples import Pair
from ..workspace import Workspace

# The paper's table 4. The data has one more code, which marks interjections.
KINDS = {
    1: "Letter lost or added",
    2: "Missing diacritic",
    3: "Phonetic writing",
    4: "Tokenisation",
    5: "Verb tense",
    6: "#, @ or URL",
    7: "Gender or number",
    8: "Casing",
    9: "Emoji",
    10: "Name",
    11: "Contraction",
    12: "Stretching",
    13: "Interjection",
}
EMOJI, NAME = 9, 10
FILES = {"PFSMB subset": "ugc/pfsmb_subset.tsv", "PMUMT": "ugc/pmumt.tsv"}
# As in 4e1-2:3[right spelling]: codes joined by e, a word or a range, and the normal form.
_ANNOTATION = re.compile(r"(\d+(?:e\d+)*)-(\d+(?::\d+)?)\[[^\]]*\]")


class Annotated(NamedTuple):
    source: str
    reference: str
    kinds: Counter[int]  # how many spans of each


class Span(NamedTuple):
    sentence: Pair
    kind: int
    text: str


class Contrast(NamedTuple):
    """A sentence with one kind of noise left in it, and the same with none."""

    noisy: Pair
    normalised: Pair
    kind: int

    @property
    def same_reference(self) -> bool:
        """Not so where the noise is in the reference too, as a name or a hashtag is."""
        return self.noisy[1] == self.normalised[1]


def kinds_in(annotation: str) -> Counter[int]:
    """A span may have several codes. One that is annotated twice over counts once."""
    if re.search(r"[\d\[\]]", _ANNOTATION.sub("", annotation)):
        raise ValueError("an annotation is not written as CODE-WORD[TEXT]")
    found = _ANNOTATION.findall(annotation)
    marks = {(_kind(code), place) for codes, place in found for code in codes.split("e")}
    return Counter(kind for kind, _ in marks)


def read_sentences(space: Workspace, name: str) -> list[Pair]:
    """One of `FILES`, with the first reference of each sentence."""
    references: dict[str, str] = {}
    for source, reference in _table(space.input(FILES[name])).rows("source", "target"):
        references.setdefault(source, reference)
    return list(references.items())


def read_annotated(space: Workspace) -> list[Annotated]:
    table = _table(space.input(FILES["PMUMT"]), "source_annotation")
    sentences: dict[str, Annotated] = {}
    rows = table.rows("source", "target", "source_annotation")
    for line, (source, reference, annotation) in zip(table.lines, rows, strict=True):
        with _blaming(table, line):
            sentences.setdefault(source, Annotated(source, reference, kinds_in(annotation)))
    return list(sentences.values())


def read_spans(space: Workspace) -> list[Span]:
    """The annotated words themselves. This file gives a span only one of its codes."""
    pairs = _table(space.input(FILES["PMUMT"])).rows("source", "target")
    sentences = {str(row): (source, target) for row, (source, target) in enumerate(pairs, 1)}
    columns = "row", "category", "noisy"
    table, spans = read_table(space.input("ugc/pmumt_spans.tsv"), columns), []
    for line, (row, code, text) in zip(table.lines, table.rows(*columns), strict=True):
        with _blaming(table, line):
            if row not in sentences:
                raise ValueError(f"{FILES['PMUMT']} has no row {row!r}")
            spans.append(Span(sentences[row], _kind(code), text))
    return list(dict.fromkeys(spans))


def read_contrasts(space: Workspace) -> list[Contrast]:
    """Without the rows in which normalising changed nothing of the source."""
    columns = "source_normalised", "target_normalised", "category"
    table, contrasts = _table(space.input("ugc/pmumt_1type.tsv"), *columns), []
    rows = table.rows("source", "target", *columns)
    for line, (noisy, reference, normal, its_reference, code) in zip(
        table.lines, rows, strict=True
    ):
        with _blaming(table, line):
            if noisy.split() != normal.split():
                contrasts.append(Contrast((noisy, reference), (normal, its_reference), _kind(code)))
    if not contrasts:
        raise InputError(f"{table.path} has no source that differs from its normalised form")
    return list(dict.fromkeys(contrasts))


def _table(path: Path, *more: str) -> Table:
    table = read_table(path, ("source", "target", *more))
    if not table:
        raise InputError(f"{path} has no rows")
    return table


def _kind(code: str) -> int:
    if not (code.isdecimal() and int(code) in KINDS):
        raise ValueError(f"{code!r} is not a kind of noise, from 1 to {len(KINDS)}")
    return int(code)


@contextmanager
def _blaming(table: Table, line: int) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise InputError(f"{table.path}, line {line}: {error}") from error
