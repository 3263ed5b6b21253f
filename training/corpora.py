"""From raw sources to the corpora that recipes name, sorted by how near the domain they are."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from wordfreq import zipf_frequency

from ..core.folders import replacing
from ..core.languages import language
from ..core.query import words_of
from ..core.text import normalise
from .examples import Pair, target_form
from .inflection import Inflections, english_plural
from .sources import Sources, write_rows
from .templates import Filler, make_templates

_PLAIN_PHRASE = re.compile(r"[^&/,(){}:;]+")
_RAREST_HEADWORD = 2.0  # on the Zipf scale: once in ten million words
_SENSES_KEPT = 2
# How often shoppers must have used a dictionary sense for it to fill templates.
_LEAST_SHOPPED = {"noun": 2, "nouns": 2, "modifier": 12}


class Corpora:
    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self.language = language(sources.language)
        self.inflections = Inflections(sources)

    @cached_property
    def english(self) -> Counter[str]:
        """How often shoppers and catalogs use each English word."""
        texts = [
            *self.sources.english_queries,
            *(target for _, target in self.retail),
            *(target for _, targets in self.sources.vocabulary() for target in targets),
        ]
        return Counter(word for text in texts for word in words_of(text))

    @cached_property
    def queries(self) -> list[Pair]:
        real = self.sources.typed_queries[0]
        # Real queries are the scarcest, so each counts twice: as typed and as rightly spelled.
        typed = [(normalise(query), target_form(row[2])) for row in real for query in row[:2]]
        return self.sources.queries[0] + typed

    @cached_property
    def validation(self) -> list[Pair]:
        real = [
            (normalise(right), target_form(reference))
            for _, right, reference in self.sources.typed_queries[1]
        ]
        return real + self.sources.queries[1] or self._names_of_things[::100]

    @cached_property
    def retail(self) -> list[Pair]:
        held_out = set(self.validation)
        return [pair for pair in self._names_of_things if pair not in held_out]

    @cached_property
    def _names_of_things(self) -> list[Pair]:
        names = ("shopify_categories", "shopify_values", "shopify_attributes")
        pairs = self.sources.pairs(*names, "cldr_emoji", "osm_presets", "cpv")
        return [pair for pair in pairs if len(pair[0].split()) <= 7]

    @cached_property
    def terms(self) -> list[Filler]:
        """The written vocabulary in the singular and the plural, each with its slot."""
        modifiers = {targets[0] for _, targets in self.sources.vocabulary("modifiers*")}
        terms = []
        for sources, (target, *_) in self.sources.vocabulary():
            for source in sources:
                modifier = self._is_modifier(source, target, listed=target in modifiers)
                terms += self._inflected(source, target, modifier)
        return terms

    @cached_property
    def senses(self) -> dict[str, list[str]]:
        """Each dictionary headword's translations, the likeliest in a shop first."""
        votes: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for source, target in self.sources.pairs("wiktionary", "omw_wiktionary", "edict"):
            if words_of(target) and _PLAIN_PHRASE.fullmatch(source + target):
                votes[source][target] += 1

        def likelihood(target: str, count: int) -> float:
            words = words_of(target)
            shopped = min(self.english[word] for word in words)
            return float(count + shopped**0.25 + zipf_frequency(target, "en") / 2 - len(words))

        return {
            source: sorted(counts, key=lambda target: -likelihood(target, counts[target]))
            for source, counts in votes.items()
        }

    @cached_property
    def dictionary(self) -> list[Filler]:
        """Common headwords that the written vocabulary lacks."""
        written = {term.source for term in self.terms}
        entries = []
        for source, targets in self.senses.items():
            if source in written or zipf_frequency(source, self.language.code) < _RAREST_HEADWORD:
                continue
            for target in targets[:1] + targets[:_SENSES_KEPT]:
                if source in self.inflections.nouns or source in self.inflections.adjectives:
                    entries += self._inflected(source, target, source not in self.inflections.nouns)
                else:
                    entries.append(Filler("other", source, target))
        return entries

    @cached_property
    def fillers(self) -> list[Filler]:
        categories = [
            Filler("nouns", source, target)
            for source, target in self.sources.pairs("shopify_categories")
            if _PLAIN_PHRASE.fullmatch(source + target) and len(source.split()) <= 5
        ]
        shopped = [
            entry
            for entry in dict.fromkeys(self.dictionary)
            if self.english[entry.target] >= _LEAST_SHOPPED.get(entry.slot, math.inf)
        ]
        rare_words = [
            word for word in self.english if word.isalpha() and zipf_frequency(word, "en") < 3
        ]
        names = [
            Filler("name", name, target_form(name)) for name in self.sources.names * 2 + rare_words
        ]
        return self.terms * 2 + categories + shopped + names

    def write(self, out: Path) -> dict[str, int]:
        """Each corpus as a file in `out`, and its number of rows."""
        sentences = [pair for pair in self.sources.pairs("tatoeba") if len(pair[0].split()) <= 7]
        copied = [query for query in self.sources.english_queries if self._is_english(query)]
        known = self.terms + [Filler("name", name, name) for name in self.sources.names]
        corpora: dict[str, Sequence[tuple[str, ...]]] = {
            "queries": self.queries,
            "templates": make_templates(self.queries, known),
            "terms": [term[1:] for term in self.terms],
            "retail": self.retail,
            "dictionary": [entry[1:] for entry in self.dictionary],
            "sentences": sentences,
            "copies": [(text, text) for text in copied + self.sources.names],
            "validation": self.validation,
        }
        with replacing(out, "corpus", 1, {"language": self.language.code}) as draft:
            for name, rows in corpora.items():
                write_rows(draft / f"{name}.tsv", [("source", "target"), *rows])
            write_rows(draft / "fillers.tsv", [Filler._fields, *self.fillers])
        return {name: len(rows) for name, rows in corpora.items()}

    def _is_english(self, query: str) -> bool:
        return all(
            zipf_frequency(word, "en") >= zipf_frequency(word, self.language.code)
            for word in words_of(query)
        )

    def _is_modifier(self, source: str, target: str, listed: bool) -> bool:
        first = source.split()[0]
        if first in self.language.function_words or first in self.language.negations:
            return True
        if first in self.inflections.adjectives:
            return listed or first not in self.inflections.nouns
        return listed or target.endswith(("ed", "less", "proof", " free", "able"))

    def _inflected(self, source: str, target: str, modifier: bool) -> list[Filler]:
        if modifier:
            forms = {source}
            if source in self.inflections.adjectives:
                forms |= self.inflections.forms.get(source, set())
            return [Filler("modifier", form, target) for form in sorted(forms)]
        plural = self.inflections.plural(source)
        fillers = [Filler("noun", source, target)]
        if plural != source:
            fillers.append(Filler("nouns", plural, english_plural(target, self.english)))
        return fillers
