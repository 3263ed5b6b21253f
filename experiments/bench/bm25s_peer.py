"""bm25s on Numba, over terms that are analysed already."""

from pathlib import Path
from typing import Any, Self

import bm25s

from ...core.stages import TOP_K


class Bm25sPeer:
    def __init__(self, retriever: Any) -> None:
        self._retriever = retriever
        self._count = min(TOP_K, retriever.scores["num_docs"])

    @classmethod
    def build(cls, products: list[list[str]], k1: float, b: float) -> Self:
        retriever = bm25s.BM25(k1=k1, b=b, backend="numba")
        retriever.index(products, show_progress=False)
        return cls(retriever)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(bm25s.BM25.load(folder, mmap=True))

    def save(self, folder: Path) -> None:
        self._retriever.save(folder)

    def top(self, queries: list[list[str]]) -> tuple[Any, Any]:
        """Arrays of product numbers and of scores, a row for each query, padded with score 0."""
        products, scores = self._retriever.retrieve(
            queries, k=self._count, show_progress=False, n_threads=1, chunksize=None
        )
        return products, scores
