"""What a benchmark found, as Markdown or JSON."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from ...core.reporting.hardware import Hardware, describe_hardware

FORMAT_VERSION = 1
MIB = 2**20

Cell = str | float | None


class Target(NamedTuple):
    limit: float
    is_floor: bool
    of_ratio: bool

    def __str__(self) -> str:
        return f"{'≥' if self.is_floor else '≤'} {self.limit:.3g}{'×' * self.of_ratio}"


def at_least(limit: float, *, of_ratio: bool = False) -> Target:
    return Target(limit, True, of_ratio)


def at_most(limit: float, *, of_ratio: bool = False) -> Target:
    return Target(limit, False, of_ratio)


class Line(NamedTuple):
    """None stands for a figure that the data does not allow."""

    what: str
    ours: float | None
    peer: float | None = None
    peer_name: str = ""
    target: Target | None = None

    @property
    def ratio(self) -> float | None:
        return self.ours / self.peer if self.ours is not None and self.peer else None

    @property
    def met(self) -> bool | None:
        """None without a target. A figure that was not measured misses its target."""
        if self.target is None:
            return None
        value = self.ratio if self.target.of_ratio else self.ours
        if value is None:
            return False
        return value >= self.target.limit if self.target.is_floor else value <= self.target.limit

    def cells(self) -> list[Cell]:
        peer = f"{_shown(self.peer)} ({self.peer_name})" if self.peer_name else ""
        ratio = "" if self.ratio is None else f"{self.ratio:.2f}×"
        verdict = {None: "", True: "yes", False: "NO"}[self.met]
        return [self.what, self.ours, peer, ratio, str(self.target or ""), verdict]

    def to_json(self) -> dict[str, Any]:
        target = self.target._asdict() if self.target else None
        return self._asdict() | {"ratio": self.ratio, "target": target, "met": self.met}


class Table(NamedTuple):
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]

    def to_markdown(self) -> str:
        lines = [self.columns, ["---"] * len(self.columns), *self.rows]
        return "\n".join(f"| {' | '.join(map(_shown, cells))} |" for cells in lines)

    def to_json(self) -> list[dict[str, Cell]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]


@dataclass(frozen=True)
class Report:
    lines: Sequence[Line]
    tables: dict[str, Table] = field(default_factory=dict)  # by heading
    notes: Sequence[str] = ()
    hardware: Hardware = field(default_factory=describe_hardware)

    def to_markdown(self) -> str:
        columns = ("What", "Ours", "Peer", "Ratio", "Target", "Met")
        parts = [Table(columns, [line.cells() for line in self.lines]).to_markdown()]
        parts += [f"{name}\n\n{table.to_markdown()}" for name, table in self.tables.items()]
        return "\n\n".join([*parts, "\n".join([*self.notes, f"Hardware: {self.hardware}"])])

    def to_json(self) -> dict[str, Any]:
        return {
            "format": "shopglot-bench",
            "format_version": FORMAT_VERSION,
            "lines": [line.to_json() for line in self.lines],
            "tables": {name: table.to_json() for name, table in self.tables.items()},
            "notes": list(self.notes),
            "hardware": asdict(self.hardware),
        }


def _shown(cell: Cell) -> str:
    if cell is None:
        return "–"
    if isinstance(cell, str):
        return cell.replace("|", r"\|")
    digits = 0 if isinstance(cell, int) else sum(abs(cell) < bound for bound in (1, 10, 100))
    return f"{cell:,.{digits}f}"
