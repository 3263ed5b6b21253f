"""tantivy at its quickest: one segment in memory, no positions, no count of the matches."""

from collections.abc import Iterable, Sequence
from functools import cache

from tantivy import DocAddress, Document, Index, Occur, Query, SchemaBuilder

from ...core.stages import TOP_K

_FIELD = "title"
_HEAP_BYTES = 2 * 10**9  # so that no second segment is begun


class TantivyPeer:
    def __init__(self, products: Iterable[Sequence[str]]) -> None:
        builder = SchemaBuilder()
        builder.add_text_field(_FIELD, tokenizer_name="whitespace", index_option="freq")
        schema = builder.build()
        index = Index(schema)
        writer = index.writer(_HEAP_BYTES, num_threads=1)
        for terms in products:
            writer.add_document(Document(title=" ".join(terms)))
        writer.commit()
        writer.wait_merging_threads()
        index.reload()
        self._searcher = index.searcher()
        self._clause = cache(
            lambda term: (Occur.Should, Query.term_query(schema, _FIELD, term, "freq"))
        )

    def top(self, queries: list[list[str]]) -> list[list[tuple[float, DocAddress]]]:
        """One call a query, for it has no batch interface."""
        search, clause = self._searcher.search, self._clause
        return [
            search(Query.boolean_query(list(map(clause, terms))), TOP_K, count=False).hits
            for terms in queries
        ]
