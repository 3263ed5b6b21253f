"""The small summary of a catalog that the corrector and the translator get."""

from collections import Counter
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

from ...core.lexicon import NUMBER, lexicon_word, write_lexicon
from ...core.query import tokenize
from .catalog import Catalog

_NAMED_FIELDS = ("title", "brand", "category")
_LEAST_TITLES_LED = 2
_LEAST_SHARE_LED = 0.8


def write_catalog_lexicon(catalog: Catalog, language: str, path: Path) -> None:
    @lru_cache(maxsize=1 << 17)
    def words(chunk: str) -> list[str]:
        return list(map(lexicon_word, tokenize(chunk)))

    counts: Counter[str] = Counter()
    pairs: Counter[tuple[str, str]] = Counter()
    leading: Counter[str] = Counter()
    brands: set[str] = set()
    for name in _NAMED_FIELDS:
        for text in catalog.fields.get(name, ()):
            found = [word for chunk in text.split() for word in words(chunk)]
            counts.update(found)
            pairs.update(pairwise(found))
            if name == "title":
                leading.update(found[:1])
            elif name == "brand":
                brands.update(found)
    # Many rows name no brand even where there is a column. A word that leads titles and seldom
    # stands elsewhere is one.
    brands |= {
        word
        for word, led in leading.items()
        if led >= max(_LEAST_TITLES_LED, _LEAST_SHARE_LED * counts[word])
    }
    del counts[""]
    write_lexicon(path, language, counts, pairs, brands - {"", NUMBER})
