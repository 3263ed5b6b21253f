"""Building an index from a catalog."""

from array import array
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...core.errors import InputError
from ...core.folders import fingerprint_files, replacing
from ...core.lexicon import LEXICON_FILE
from .analysis import Analyzer
from .catalog import Catalog
from .catalog_lexicon import write_catalog_lexicon
from .index import FORMAT_VERSION, IDENTIFIER_FIELDS, LACKING, identifier_terms, term_key

K1 = 1.2
B = 0.2
# In "blade for table saw", the product is a blade.
QUALIFIER_WEIGHT = 0.85


def product_terms(
    analyzer: Analyzer, texts: Iterable[str], weights: Mapping[str, float]
) -> tuple[dict[str, float], float]:
    """A product's weighted term frequencies, and its length."""
    frequencies: dict[str, float] = {}
    length = 0.0
    for text, (field, weight) in zip(texts, weights.items(), strict=True):
        if not (text and weight):
            continue
        if field in IDENTIFIER_FIELDS:
            for code in (text, *text.split()):
                frequencies |= dict.fromkeys(identifier_terms(code), weight)
            continue
        words, pairs, sizes, lacking, roles, head = analyzer.terms(text)
        length += weight * len(words)
        # Once a field: a title that repeats a word is no more about it.
        found = dict.fromkeys(words[head:], weight * QUALIFIER_WEIGHT)
        found |= dict.fromkeys([*words[:head], *pairs, *sizes, *roles], weight)
        found |= {LACKING + word: weight for word in lacking}
        for term in found.keys() & frequencies.keys():
            found[term] += frequencies[term]
        frequencies |= found
    return frequencies, length


def bm25_impacts(
    frequencies: NDArray[Any], products: NDArray[Any], lengths: Sequence[float]
) -> NDArray[Any]:
    """What each posting adds to a score, before idf. `products` are places in `lengths`."""
    norms = K1 * (1 - B + B * np.array(lengths) / max(np.mean(lengths), 1e-9))
    divisors = frequencies + norms.astype(frequencies.dtype)[products]
    return np.asarray(frequencies * (K1 + 1) / divisors)


def build_index(catalog: Catalog, folder: Path, language: str = "en") -> None:
    fields: dict[str, Any] = {
        "language": language,
        "products": len(catalog.ids),
        "weights": catalog.weights,
        "filters": catalog.facets.names,
        "k1": K1,
        "b": B,
    }
    with replacing(folder, "index", FORMAT_VERSION, fields) as draft:
        arrays = _postings(catalog, Analyzer(language)) | catalog.facets.arrays(len(catalog.ids))
        for name, values in arrays.items():
            np.save(draft / f"{name}.npy", values)
        _write_column(draft, "id", catalog.ids)
        for number, texts in enumerate(catalog.fields.values()):
            _write_column(draft, f"field{number}", texts)
        write_catalog_lexicon(catalog, language, draft / LEXICON_FILE)
        fields["fingerprint"] = fingerprint_files(draft.iterdir())


def _postings(catalog: Catalog, analyzer: Analyzer) -> dict[str, NDArray[Any]]:
    keys, frequencies, sizes, lengths = array("Q"), array("f"), array("i"), array("f")
    for texts in zip(*catalog.fields.values(), strict=True):
        terms, length = product_terms(analyzer, texts, catalog.weights)
        keys.extend(map(term_key, terms))
        frequencies.extend(terms.values())
        sizes.append(len(terms))
        lengths.append(length)
    if not keys:
        raise InputError("the catalog has nothing to index: no title has a word or a number")
    order = np.argsort(np.frombuffer(keys, np.uint64), kind="stable")
    sorted_keys = np.frombuffer(keys, np.uint64)[order]
    starts = np.flatnonzero(np.r_[True, sorted_keys[1:] != sorted_keys[:-1], True])
    products = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)[order]
    impacts = bm25_impacts(np.frombuffer(frequencies, np.float32)[order], products, lengths)
    return {
        "keys": sorted_keys[starts[:-1]],
        "starts": starts,
        "products": products,
        "impacts": impacts,
        "peaks": np.maximum.reduceat(impacts, starts[:-1]),
    }


def _write_column(folder: Path, name: str, texts: Sequence[str]) -> None:
    encoded = [text.encode() for text in texts]
    np.save(folder / f"{name}.text.npy", np.frombuffer(b"".join(encoded), np.uint8))
    np.save(folder / f"{name}.offsets.npy", np.cumsum([0, *map(len, encoded)], dtype=np.int64))
