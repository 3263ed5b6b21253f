"""General text and shop text for a language pair, to pre-train and to fine-tune on."""

from functools import cached_property
from pathlib import Path

from ....core.errors import InputError
from ....core.text import normalise
from ....training.examples import Pair, target_form
from ....training.sources import Sources, held_out
from ..runs import write_corpus
from ..workspace import Workspace

_LONGEST_SENTENCE = 48  # in English characters
_MOST_HELD_OUT = 1000


class QueryCorpora:
    """A language without translated queries has names of products and shops in their place."""

    def __init__(self, space: Workspace, source: str, target: str) -> None:
        if (source == "en") == (target == "en"):
            raise InputError(f"one of a pair's languages must be English, not {source}-{target}")
        if not (space.written / "vocabulary").is_dir():
            raise InputError(f"{space.written} is not shopglot's data folder: give it as --written")
        self._space, self._name, self._into_english = space, f"{source}-{target}", target == "en"
        foreign = source if self._into_english else target
        self._sources = Sources(foreign, space.input("train"), space.written)

    @cached_property
    def folder(self) -> Path:
        """With general.tsv, domain.tsv and validation.tsv."""
        domain, validation, test = self._split
        unseen = {foreign for foreign, _ in validation + test}
        sentences = [p for p in self._sources.pairs("tatoeba") if len(p[1]) <= _LONGEST_SENTENCE]
        general = sentences + self._sources.pairs("wiktionary", "omw_wiktionary", "edict")
        files = {
            "general": [pair for pair in general if pair[0] not in unseen],
            "domain": [pair for pair in domain if pair[0] not in unseen],
            "validation": validation,
        }
        return write_corpus(self._space, self._name, {n: self._turned(p) for n, p in files.items()})

    @property
    def test(self) -> list[Pair]:
        """Names that no model learns from, for a language without test queries."""
        return self._turned(self._split[2])

    @cached_property
    def _split(self) -> tuple[list[Pair], list[Pair], list[Pair]]:
        """To learn from, to validate on and to test on."""
        sources = self._sources
        queries, validation = sources.queries
        if queries:
            real = [(normalise(row[1]), target_form(row[2])) for row in sources.typed_queries[0]]
            terms = [
                (word, english[0]) for words, english in sources.vocabulary() for word in words
            ]
            return queries + real + terms, validation, []
        names = sources.pairs("shopify_categories", "shopify_values", "cldr_emoji", "osm_presets")
        names = list(dict.fromkeys(pair for pair in names if all(pair)))
        one_in = max(len(names) // _MOST_HELD_OUT, 5)
        held = [pair for pair in names if held_out(pair[1], one_in)]
        test = [pair for at, pair in enumerate(held) if at % 4]
        return [pair for pair in names if not held_out(pair[1], one_in)], held[::4], test

    def _turned(self, pairs: list[Pair]) -> list[Pair]:
        return pairs if self._into_english else [(english, other) for other, english in pairs]
