"""A catalog as OpenSearch documents, with the embedded engine's terms and BM25 weights."""

import hashlib
import math
from array import array
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from ....core.errors import InputError
from ..analysis import Analyzer
from ..catalog import Catalog
from ..index import term_key
from ..indexer import bm25_impacts, product_terms
from .schema import LABELS, PRICE, RANK, STOCK, TERMS
from .vocabulary import Vocabulary, part_id

_LEAST_IMPACT = 1e-30  # a rank feature must be a normal positive float


class Documents:
    def __init__(self, catalog: Catalog, language: str) -> None:
        self._catalog = catalog
        analyzer = Analyzer(language)
        keys, frequencies, lengths = array("Q"), array("d"), array("d")
        self._starts = array("q", [0])  # of each product's terms
        for texts in zip(*catalog.fields.values(), strict=True):
            found, length = product_terms(analyzer, texts, catalog.weights)
            keys.extend(map(term_key, found))
            frequencies.extend(found.values())
            lengths.append(length)
            self._starts.append(len(keys))
        if not keys:
            raise InputError("the catalog has nothing to index: no title has a word or a number")
        distinct, self._terms, holders = np.unique(keys, return_inverse=True, return_counts=True)
        self.vocabulary_parts = Vocabulary(distinct, holders).parts()
        products = np.repeat(np.arange(len(lengths)), np.diff(self._starts))
        impacts = bm25_impacts(np.asarray(frequencies), products, lengths)
        self._impacts = _rounded(np.maximum(impacts, _LEAST_IMPACT))

    def __len__(self) -> int:
        return len(self._catalog.ids) + len(self.vocabulary_parts)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        ids, titles = self._catalog.ids, self._catalog.fields["title"]
        for rank, (start, end) in enumerate(pairwise(self._starts)):
            terms, impacts = self._terms[start:end].tolist(), self._impacts[start:end].tolist()
            features = dict(zip(terms, impacts, strict=True))
            # Not the product's ID, which may be longer than an `_id` may be.
            yield {
                "_id": rank,
                "id": ids[rank],
                "title": titles[rank],
                RANK: rank,
                TERMS: features,
                **self._facets(rank),
            }
        for number, part in enumerate(self.vocabulary_parts):
            yield {"_id": part_id(number), "vocabulary": part}

    def _facets(self, product: int) -> dict[str, Any]:
        facets = self._catalog.facets
        found: dict[str, Any] = {LABELS: list(map(str, facets.label_keys(product)))}
        if facets.prices and math.isfinite(facets.prices[product]):
            found[PRICE] = facets.prices[product]
        if facets.stock:
            found[STOCK] = facets.stock[product]
        return found

    def describe(self, document_id: str) -> str:
        is_product = document_id.isdigit()
        return f"product {self._catalog.ids[int(document_id)]}" if is_product else "the vocabulary"

    def fingerprint(self) -> str:
        """The same for the same catalog, so that loading it again keeps the cache."""
        digest = hashlib.sha256()
        facets = self._catalog.facets.arrays(len(self._catalog.ids))
        for numbers in (self._starts, self._terms, self._impacts):
            digest.update(numbers.tobytes())
        for values in facets.values():
            digest.update(values.tobytes())
        for texts in (self.vocabulary_parts, self._catalog.ids, self._catalog.fields["title"]):
            for text in texts:
                digest.update(f"{len(text)}:{text}".encode())
        return digest.hexdigest()[:16]


def _rounded(impacts: np.ndarray[Any, Any]) -> np.ndarray[Any, Any]:
    """To the nine significant bits that Lucene keeps. It would cut the rest off."""
    fractions, exponents = np.frexp(impacts)
    return np.asarray(np.ldexp(np.round(fractions * 512) / 512, exponents), np.float32)
