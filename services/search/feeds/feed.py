"""What a kind of export looks like."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from ....core.tables import Headers, Table


@dataclass(frozen=True)
class Feed:
    name: str
    headers: Headers  # a file with all the columns of any of these is of this kind
    sources: Mapping[str, Sequence[str]]  # by field, the columns that may hold it, best first
    # From the file's table, and the catalog's language, to a table with one row a product.
    products: Callable[[Table, str], Table] = lambda table, language: table

    def fits(self, table: Table) -> bool:
        return any(table.columns.keys() >= set(header) for header in self.headers)
