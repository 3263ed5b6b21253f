"""RSS and Atom feeds: an item is a row, and its child elements are the cells."""

from pathlib import Path
from xml.parsers import expat

from ..errors import InputError
from .records import Record

_ROW_ELEMENTS = frozenset({"item", "entry", "product"})


def xml_records(path: Path, data: bytes) -> list[Record]:
    reader = _FeedReader(path)
    try:
        reader.parser.Parse(data, True)
    except expat.ExpatError as error:
        cause = expat.ErrorString(error.code)
        raise InputError(f"{path}, line {error.lineno}: broken XML ({cause})") from error
    except (ValueError, LookupError) as error:
        raise InputError(f"cannot read {path}: {error}; save it as UTF-8") from error
    if not reader.records:
        raise InputError(f"{path} is XML, but has no item, entry or product element")
    return reader.records


class _FeedReader:
    def __init__(self, path: Path) -> None:
        self.records: list[Record] = []
        self._path = path
        self._depth = 0  # 1 in a row, 2 or more in one of its cells
        self._line = 0
        self._cells: dict[str, list[str]] = {}
        self._pieces: list[str] = []
        self.parser = expat.ParserCreate()
        self.parser.StartElementHandler = self._start
        self.parser.EndElementHandler = self._end
        self.parser.CharacterDataHandler = self._text
        self.parser.EntityDeclHandler = self._refuse_entity

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if self._depth == 1:
            self._pieces = self._cells.setdefault(name, [])
        if self._depth:
            self._depth += 1
            self._pieces.append(" ")
        elif _local(name) in _ROW_ELEMENTS:
            self._depth, self._line = 1, self.parser.CurrentLineNumber
            self._cells = {key: [value] for key, value in attributes.items()}

    def _text(self, text: str) -> None:
        if self._depth > 1:
            self._pieces.append(text)

    def _end(self, name: str) -> None:
        if self._depth == 1:
            names = sorted(self._cells, key=lambda name: ":" in name)  # g:id outranks Atom's id
            cells = {_local(name): " ".join("".join(self._cells[name]).split()) for name in names}
            self.records.append((self._line, cells))
        self._depth = max(self._depth - 1, 0)

    def _refuse_entity(self, *_: object) -> None:
        """An entity can name another file, or expand without bound."""
        line = self.parser.CurrentLineNumber
        raise InputError(f"{self._path}, line {line}: a feed may not declare XML entities")


def _local(name: str) -> str:
    return name.rpartition(":")[2].lower()
