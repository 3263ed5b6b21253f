"""What a study finds, and the files and text that it is shown as."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from markupsafe import Markup

from ...core.folders import replacing
from ...core.reporting.hardware import describe_hardware
from ...core.reporting.pages import render_page
from ...core.reporting.spreadsheet import write_csv
from ...evaluation.bootstrap import RESAMPLES, WIN_SHARE, Verdict
from ..compare.tables import MARKS

KIND = "study"
FORMAT_VERSION = 1
REPORT_FILE = "report.html"
LEGEND = (
    ", ".join(f"{mark} {outcome}" for outcome, mark in MARKS.items())
    + f": against the baseline, in at least {WIN_SHARE:.0%} of {RESAMPLES:,} paired resamples."
)


class Cell(NamedTuple):
    value: float | None  # None where there is nothing to measure
    digits: int = 1
    verdict: Verdict | None = None  # against the table's baseline

    def __str__(self) -> str:
        if self.value is None:
            return "–"
        mark = f" {MARKS[self.verdict.outcome]}" if self.verdict else ""
        return f"{self.value:z,.{self.digits}f}{mark}"


@dataclass(frozen=True)
class Table:
    name: str  # of its CSV file
    title: str
    header: Sequence[str]  # no two alike
    rows: Sequence[Sequence[str | Cell]]
    note: str = ""

    @property
    def footnote(self) -> str:
        tested = any(isinstance(c, Cell) and c.verdict for row in self.rows for c in row)
        return f"{self.note} {LEGEND * tested}".strip()

    def records(self) -> list[dict[str, Any]]:
        """Each row's values by column. A tested value has its verdict beside it."""
        return [dict(self._fields(row)) for row in self.rows]

    def markdown(self) -> str:
        lines = [self.header, ["---"] * len(self.header), *self.rows]
        grid = "\n".join(
            "| " + " | ".join(str(cell).replace("|", r"\|") for cell in line) + " |"
            for line in lines
        )
        return "\n\n".join(filter(None, (f"## {self.title}", grid, self.footnote)))

    def _fields(self, row: Sequence[str | Cell]) -> Iterator[tuple[str, Any]]:
        for column, cell in zip(self.header, row, strict=True):
            yield column, cell.value if isinstance(cell, Cell) else cell
            if isinstance(cell, Cell) and cell.verdict:
                yield f"{column}: verdict", cell.verdict.outcome
                yield f"{column}: win share", cell.verdict.win_share


@dataclass(frozen=True)
class Findings:
    title: str
    lead: str  # what was trained and what it was tested on
    tables: Sequence[Table]
    charts: Mapping[str, Markup] = field(default_factory=dict)  # by caption

    def markdown(self) -> str:
        return "\n\n".join((f"# {self.title}", self.lead, *(t.markdown() for t in self.tables)))

    def write(self, folder: Path, name: str, recipe: Mapping[str, Any]) -> None:
        """report.html, results.json, and a CSV file for each table."""
        hardware = describe_hardware()
        results = {
            "format": "shopglot-study-results",
            "format_version": FORMAT_VERSION,
            "study": name,
            "recipe": recipe,
            "hardware": asdict(hardware),
            "tables": {table.name: table.records() for table in self.tables},
        }
        page = render_page(Path(__file__).with_suffix(".html"), findings=self, hardware=hardware)
        with replacing(folder, KIND, FORMAT_VERSION, {"study": name}) as draft:
            (draft / REPORT_FILE).write_text(page, encoding="utf-8")
            text = json.dumps(results, indent=1, ensure_ascii=False, allow_nan=False)
            (draft / "results.json").write_text(text + "\n", encoding="utf-8")
            for table in self.tables:
                records = table.records()
                columns = list(dict.fromkeys(column for record in records for column in record))
                rows = ([record.get(column) for column in columns] for record in records)
                write_csv(draft / f"{table.name}.csv", columns, rows)
