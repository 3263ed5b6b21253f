"""The public data and the project's own, read as normalised pairs."""

import hashlib
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ..core.errors import InputError
from ..core.models import Manifest, ModelKind
from ..core.settings import read_toml
from ..core.tables import read_table
from ..core.text import normalise
from .examples import Pair, target_form


def query_key(english_query: str) -> str:
    """What a translation of a public query is filed under, in place of the query's text."""
    return hashlib.sha256(english_query.encode()).hexdigest()[:12]


def held_out(text: str, one_in: int) -> bool:
    return zlib.crc32(text.encode()) % one_in == 0


def write_rows(path: Path, rows: Iterable[tuple[str, ...]]) -> None:
    path.write_text("".join("\t".join(row) + "\n" for row in rows), encoding="utf-8")


@dataclass(frozen=True)
class Sources:
    language: str
    public: Path  # a folder like es-en/ for each language, and inflections/
    written: Path  # this project's data/

    def __post_init__(self) -> None:
        needed = self.public if self.language == "en" else self.public / f"{self.language}-en"
        if not needed.is_dir():
            raise InputError(f"no training data for {self.language!r}: {needed} is not a folder")

    def rows(
        self, pattern: str, *columns: str, root: Path | None = None
    ) -> Iterator[tuple[str, ...]]:
        """From each file that has all the columns; every file must have the first."""
        for path in sorted((root or self.public).glob(pattern)):
            table = read_table(path, columns[:1])
            if set(columns) <= table.columns.keys():
                yield from table.rows(*columns)

    def manifest(self, kind: ModelKind, target_language: str) -> Manifest:
        credits = read_toml(self.written / "credits.toml")
        return Manifest(
            kind=kind,
            source_language=self.language,
            target_language=target_language,
            licence=credits["licence"],
            training_data=credits["credits"],
        )

    def pairs(self, *names: str) -> list[Pair]:
        patterns = (f"{self.language}-en/{name}.tsv" for name in names)
        rows = (row for pattern in patterns for row in self.rows(pattern, "source", "target"))
        return [(normalise(source), target_form(target)) for source, target in rows]

    def vocabulary(self, pattern: str = "*") -> list[tuple[list[str], list[str]]]:
        """Each concept's source and English synonyms, the most common first."""
        rows = self.rows(f"vocabulary/{pattern}.tsv", "en", self.language, root=self.written)
        return [
            (
                [normalise(s) for s in sources.split("|") if s.strip()],
                [target_form(t) for t in targets.split("|")],
            )
            for targets, sources in rows
            if sources and targets
        ]

    @cached_property
    def names(self) -> list[str]:
        rows = self.rows("names/*.tsv", "name", root=self.written)
        return sorted({normalise(name) for (name,) in rows})

    @cached_property
    def english_queries(self) -> list[str]:
        untranslated = [query for (query,) in self.rows("english_queries.tsv", "query")]
        translated = [query for _, query in self.rows("*-en/queries.tsv", "source", "target")]
        return sorted({*untranslated, *translated})

    @cached_property
    def typed_queries(self) -> tuple[list[tuple[str, ...]], list[tuple[str, ...]]]:
        """Real shoppers' (typed, right, reference) rows: to learn from, and held out."""
        rows = list(
            self.rows(f"{self.language}-en/typed_queries.tsv", "typed", "right", "reference")
        )
        return [r for r in rows if not held_out(r[0], 4)], [r for r in rows if held_out(r[0], 4)]

    @cached_property
    def queries(self) -> tuple[list[Pair], list[Pair]]:
        """Translated queries: to learn from, and held out."""
        english = {query_key(query): query for query in self.english_queries}
        keyed = self.rows("queries/*.tsv", "key", self.language, root=self.written)
        invented = self.rows("phrases/*.tsv", "en", self.language, root=self.written)
        rows = [
            *self.pairs("queries"),
            *((source, target) for target, source in invented),
            *((source, english[key]) for key, source in keyed if key in english),
        ]
        pairs = [(normalise(source), target_form(target)) for source, target in rows if source]
        return (
            [pair for pair in pairs if not held_out(pair[1], 80)],
            [pair for pair in pairs if held_out(pair[1], 80)],
        )
