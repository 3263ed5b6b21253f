"""From a query's groups to weighted terms, with the senses that this catalog supports."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...core.stages import LEAST_EXCLUDED, LEAST_SENSE, SENSE_POWER, Alternative, Group, SearchTask
from .analysis import Analyzer
from .index import IDENTIFIER_FIELDS, LACKING, Index, identifier_terms
from .plan import Exclusion, Member, Plan

Idf = Callable[[int], float]  # of a term that this many products have

# Added to each word's idf, so that covering the query counts for more than one rare word.
COVERAGE_BONUS = 4.0
PAIR_WEIGHT = 0.2
SIZE_WEIGHT = 0.5
ROLE_WEIGHT = 0.18
NUMBER_WEIGHT = 0.8
LACKING_WEIGHT = 2.0  # a title that says "no grill" beats one that is silent
# How much a sense keeps when the catalog has none of its words, or has them only apart.
ABSENT = 0.05
APART = 0.6
_IDENTIFIER_WEIGHT = 1e4  # above any sum of words
_SMALLEST_WEIGHT = 1e-6  # the kernel takes a sum of 0 for a product not yet seen


class Sense(NamedTuple):
    """A text as this catalog knows it."""

    words: Member
    extras: Member  # its pairs and sizes
    roles: Member  # these count only for a whole query
    presence: float  # 1 if the catalog has the text as it stands
    lacking: int  # the term of products that say they lack it, or -1
    strength: float  # the sum of the words' weights


def lucene_idf(products: int) -> Idf:
    return lambda holders: math.log(1 + (products - holders + 0.5) / (holders + 0.5))


def okapi_idf(index: Index) -> Idf:
    """As rank-bm25 has it: a quarter of the mean for a term that most products have."""
    holders = np.diff(index.starts)
    floor = 0.25 * float(np.log((len(index) - holders + 0.5) / (holders + 0.5)).mean())

    def idf(holders: int) -> float:
        value = math.log((len(index) - holders + 0.5) / (holders + 0.5))
        return value if value >= 0 else floor

    return idf


class Planner:
    def __init__(self, index: Index, idf: Idf) -> None:
        self._analyzer = Analyzer(index.manifest.language)
        self._idf = idf
        self._has_identifiers = any(field in index.fields for field in IDENTIFIER_FIELDS)
        self._find = lru_cache(maxsize=1 << 13)(index.find)
        self._sense = lru_cache(maxsize=1 << 12)(self._look_up)
        self.weighed = lru_cache(maxsize=1 << 12)(self._weigh)

    def plan(self, task: SearchTask) -> Plan:
        plan = Plan([], [])
        groups = task.groups or tuple(self._groups_of(task.text))
        for group in groups:
            if group.negated:
                self._negate(group, plan)
                continue
            members = [member for _, member in self.weighed(group.alternatives)]
            if members and members not in plan.groups:
                plan.groups.append(members)
        if task.groups and plan.groups and not any(group.negated for group in groups):
            used = {term for members in plan.groups for member in members for term, _ in member}
            if across := tuple(t for t in self._sense(task.text).extras if t[0] not in used):
                plan.groups.append([across])
        if plan.groups and (roles := self._sense(task.text).roles):
            plan.groups.append([roles])
        if self._has_identifiers:
            plan.groups.extend(
                [((term, _IDENTIFIER_WEIGHT),)]
                for term in self._identifiers(task.typed or task.text)
            )
        return plan

    def _identifiers(self, query: str) -> set[int]:
        """The SKUs and barcodes that the query is, or that it holds as a word with a digit."""
        texts = [query, *(word for word in query.split() if len(word) > 4 and not word.isalpha())]
        terms = (term for text in texts for term in identifier_terms(text) if term.strip("="))
        return {self._find(term)[0] for term in terms} - {-1}

    def word_groups(self, text: str) -> Iterator[Group]:
        """A plain query word by word, to explain it."""
        for group in self._groups_of(text):
            for word in group.alternatives[0].text.split():
                if self._analyzer.terms(word).words:
                    yield Group(word, (Alternative(word, 1),), group.negated)

    def _groups_of(self, text: str) -> Iterator[Group]:
        """A plain query is one group, but for the word after each "without"."""
        words = text.split()
        kept: list[str] = []
        while words:
            word = words.pop(0)
            if word in self._analyzer.negations and kept and words:
                negated = words.pop(0)
                while words and not self._analyzer.terms(negated).words:
                    negated = words.pop(0)
                yield Group(negated, (Alternative(negated, 1),), negated=True)
            else:
                kept.append(word)
        yield Group(text, (Alternative(" ".join(kept), 1),))

    def _weigh(self, alternatives: Sequence[Alternative]) -> list[tuple[Alternative, Member]]:
        """The senses that the catalog has, each with its new weight and its terms."""
        senses = [(text, weight, self._sense(text)) for text, weight in alternatives]
        senses = [(t, w * s.presence, s) for t, w, s in senses if w > 0 and (s.words or s.extras)]
        if not senses:
            return []
        _, top, likeliest = max(senses, key=lambda sense: sense[1])
        # When the likeliest senses are missing, the rest are only guesses.
        trust = min(1.0, top / max(weight for _, weight in alternatives)) ** 0.1
        weighed = []
        for text, weight, sense in senses:
            if weight < LEAST_SENSE * top:
                continue
            scale = trust * (weight / top) ** SENSE_POWER
            # An unlikely sense must not win by being a rarer word, or by having more words.
            if likeliest.strength and sense.strength > likeliest.strength:
                scale *= likeliest.strength / sense.strength
            member = tuple(
                (term, max(scale * value, _SMALLEST_WEIGHT))
                for term, value in sense.words + sense.extras
            )
            weighed.append((Alternative(text, weight / top), member))
        return weighed

    def _negate(self, group: Group, plan: Plan) -> None:
        for text, weight in group.alternatives:
            sense = self._sense(text)
            if weight >= LEAST_EXCLUDED and sense.words and sense.presence >= APART:
                plan.exclusions.append(Exclusion(tuple(t for t, _ in sense.words), sense.lacking))
                if sense.lacking >= 0:
                    plan.groups.append([((sense.lacking, LACKING_WEIGHT),)])

    def _look_up(self, text: str) -> Sense:
        terms = self._analyzer.terms(text)
        words, extras = {}, {}
        for word in terms.words:
            term, holders = self._find(word)
            if holders:
                weight = self._idf(holders) + COVERAGE_BONUS
                words[term] = weight * (NUMBER_WEIGHT if word[0].isdigit() else 1)
        for weight, texts in ((PAIR_WEIGHT, terms.pairs), (SIZE_WEIGHT, terms.sizes)):
            for extra in texts:
                term, holders = self._find(extra)
                if holders and term not in words:
                    extras[term] = weight * (self._idf(holders) + COVERAGE_BONUS)
        missing = 1 - len(words) / max(len(set(terms.words)), 1)
        together = not terms.pairs or any(self._find(pair)[1] for pair in terms.pairs)
        return Sense(
            tuple(words.items()),
            tuple(extras.items()),
            tuple(
                (term, ROLE_WEIGHT * (self._idf(holders) + COVERAGE_BONUS))
                for term, holders in map(self._find, dict.fromkeys(terms.roles))
                if holders
            ),
            ABSENT**missing * (1 if together else APART),
            self._find(LACKING + terms.words[0])[0] if terms.words else -1,
            sum(words.values()),
        )
