"""From a query's groups to weighted terms, with the senses that this catalog supports."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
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
_TRUST_POWER = 0.1
_IDENTIFIER_WEIGHT = 1e4  # above any sum of words
_SMALLEST_WEIGHT = 1e-6  # the kernel takes a sum of 0 for a product not yet seen


class Sense(NamedTuple):
    """A text as this catalog knows it."""

    words: Member
    extras: Member  # its pairs and sizes
    roles: Member  # these count only for a whole query
    presence: float  # 1 if the catalog has the text as it stands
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
        self._index, self._idf = index, idf
        self._has_identifiers = any(field in index.fields for field in IDENTIFIER_FIELDS)
        self._find = lru_cache(maxsize=1 << 13)(self._weighted_term)
        self._sense = lru_cache(maxsize=1 << 12)(self._look_up)
        self.weighed = lru_cache(maxsize=1 << 9)(self._weigh)

    def plan(self, task: SearchTask) -> Plan:
        plan = Plan([], [])
        whole = self._sense(task.text)
        if task.groups or not self._analyzer.negations.isdisjoint(task.text.split()):
            self._add_groups(task.groups or self._groups_of(task.text), plan)
        elif member := _scaled(whole, whole.presence**_TRUST_POWER):  # no senses to weigh
            plan.groups.append([member])
        if task.groups and plan.groups and not any(group.negated for group in task.groups):
            used = {term for members in plan.groups for member in members for term, _ in member}
            if across := tuple(t for t in whole.extras if t[0] not in used):
                plan.groups.append([across])
        if plan.groups and whole.roles:
            plan.groups.append([whole.roles])
        if self._has_identifiers:
            plan.groups.extend(
                [((term, _IDENTIFIER_WEIGHT),)]
                for term in self._identifiers(task.typed or task.text)
            )
        return plan

    def _add_groups(self, groups: Iterable[Group], plan: Plan) -> None:
        for group in groups:
            if group.negated:
                self._negate(group, plan)
                continue
            members = [member for _, member in self.weighed(group.alternatives)]
            if members and members not in plan.groups:
                plan.groups.append(members)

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
        trust = min(1.0, top / max(weight for _, weight in alternatives)) ** _TRUST_POWER
        weighed = []
        for text, weight, sense in senses:
            if weight < LEAST_SENSE * top:
                continue
            scale = trust * (weight / top) ** SENSE_POWER
            # An unlikely sense must not win by being a rarer word, or by having more words.
            if likeliest.strength and sense.strength > likeliest.strength:
                scale *= likeliest.strength / sense.strength
            weighed.append((Alternative(text, weight / top), _scaled(sense, scale)))
        return weighed

    def _negate(self, group: Group, plan: Plan) -> None:
        for text, weight in group.alternatives:
            sense = self._sense(text)
            if weight >= LEAST_EXCLUDED and sense.words and sense.presence >= APART:
                lacking, _ = self._find(LACKING + self._analyzer.terms(text).words[0])
                plan.exclusions.append(Exclusion(tuple(t for t, _ in sense.words), lacking))
                if lacking >= 0:
                    plan.groups.append([((lacking, LACKING_WEIGHT),)])

    def _look_up(self, text: str) -> Sense:
        terms, find = self._analyzer.terms(text), self._find
        words, extras, roles = {}, {}, {}
        for word in terms.words:
            term, weight = find(word)
            if term >= 0:
                words[term] = weight * NUMBER_WEIGHT if word[0].isdigit() else weight
        together = not terms.pairs
        for term, weight in map(find, terms.pairs):
            together |= term >= 0
            if term >= 0 and term not in words:
                extras[term] = PAIR_WEIGHT * weight
        for term, weight in map(find, terms.sizes):
            if term >= 0 and term not in words:
                extras[term] = SIZE_WEIGHT * weight
        for term, weight in map(find, terms.roles):
            if term >= 0:
                roles[term] = ROLE_WEIGHT * weight
        missing = 1 - len(words) / (len(set(terms.words)) or 1)
        return Sense(
            tuple(words.items()),
            tuple(extras.items()),
            tuple(roles.items()),
            ABSENT**missing * (1 if together else APART),
            sum(words.values()),
        )

    def _weighted_term(self, text: str) -> tuple[int, float]:
        """A term's number, or -1, and its weight as a word."""
        term, holders = self._index.find(text)
        return (term, self._idf(holders) + COVERAGE_BONUS) if holders else (-1, 0)


def _scaled(sense: Sense, scale: float) -> Member:
    terms = sense.words + sense.extras
    if scale == 1:
        return terms
    return tuple([(term, max(scale * value, _SMALLEST_WEIGHT)) for term, value in terms])
