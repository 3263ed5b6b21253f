"""What every format is read into: named columns of text."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..errors import InputError

MAX_CELL_LENGTH = 1_000_000
HEADER_SEARCH_LINES = 50

Row = tuple[int, list[str]]  # its line and its cells
Headers = Sequence[Sequence[str]]  # sets of columns, any one of which makes a header


@dataclass(frozen=True)
class Table:
    path: Path
    columns: dict[str, list[str]]  # by `column_name`
    lines: list[int]  # the line on which each row starts

    def __len__(self) -> int:
        return len(self.lines)

    def rows(self, *names: str) -> Iterator[tuple[str, ...]]:
        return zip(*(self.columns[name] for name in names), strict=True)


class NoHeaderError(InputError):
    def __init__(self, path: Path, headers: Headers, first_row: Iterable[str]) -> None:
        found = ", ".join(filter(None, map(str.strip, first_row)))
        start = f"it starts with {found[:120]!r}" if found else "it is empty"
        super().__init__(f"{path} has no header with the columns {', '.join(headers[0])}: {start}")


def column_name(cell: str) -> str:
    """`Product Type` is product_type. Google's feeds may put g: before a name."""
    return "_".join(cell.replace("\ufeff", "").lower().split()).removeprefix("g:")


def required_by(cells: Iterable[str], headers: Headers) -> Sequence[str] | None:
    """The first of `headers` whose columns are all among `cells`."""
    names = set(map(column_name, cells))
    return next((header for header in headers if names.issuperset(header)), None)


def make_table(path: Path, header: Row, rows: Iterable[Row], required: Sequence[str]) -> Table:
    """A row may stop short of the optional columns. Empty rows and repeated headers are no data."""
    names = _names(path, header, required)
    width = len(names)
    least = max((names.index(name) + 1 for name in required), default=0)
    header_cells = header[1][:width] if width > 1 else None
    flat: list[str] = []  # a list for each row would keep the garbage collector busy
    lines = []
    for line, cells in rows:
        if not (cells and (cells[0].strip() or "".join(cells).strip())):
            continue
        if len(cells) != width:
            if len(cells) < least or "".join(cells[width:]).strip():
                count = "1 cell" if len(cells) == 1 else f"{len(cells)} cells"
                raise InputError(f"{path}, line {line}: {count} under a header of {width}")
            cells = cells[:width] + [""] * (width - len(cells))
        if cells != header_cells:
            flat += cells
            lines.append(line)
    columns = {name: list(map(str.strip, flat[at::width])) for at, name in enumerate(names) if name}
    table = Table(path, columns, lines)
    for name in columns:
        check_length(table, name, MAX_CELL_LENGTH)
    return table


def check_length(table: Table, name: str, limit: int) -> None:
    cells = table.columns[name]
    if max(map(len, cells), default=0) > limit:
        at = next(at for at, cell in enumerate(cells) if len(cell) > limit)
        raise InputError(
            f"{table.path}, line {table.lines[at]}: {name} has {len(cells[at]):,} characters,"
            f" and the limit is {limit:,}"
        )


def _names(path: Path, header: Row, required: Sequence[str]) -> list[str]:
    line, cells = header
    given = list(map(column_name, cells))
    while given and not given[-1]:
        given.pop()
    names = []
    seen: dict[str, int] = {}
    for name in given:
        seen[name] = count = seen.get(name, 0) + 1
        if count > 1 and name in required:
            raise InputError(f"{path}, line {line}: two columns are named {name}")
        names.append(f"{name}_{count}" if name and count > 1 else name)
    return names
