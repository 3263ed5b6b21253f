"""A rewritten query in the language of OpenSearch and Elasticsearch, over a store's own fields.

The shopper's words appear only as the `query` of a `multi_match`, which has no syntax.
"""

import re
from collections.abc import Sequence
from typing import Any

from ..core.errors import InputError
from ..core.query import words_of
from ..core.stages import LEAST_EXCLUDED, LEAST_SENSE, SENSE_POWER, Alternative, Group

Json = dict[str, Any]

MAX_FIELDS = 16
MAX_CLAUSES = 700  # words times fields; a server takes 1,024, and its analyzer may split words
_PHRASE_BOOST = 0.3
_LONGEST_CODE = 4  # in words
# Not "no X": an analyzer that drops "no" as a stop word would spare every product with X.
_LACKING = ("without {}", "{} free")
_FIELD = re.compile(r"[\w@][\w@.-]{0,127}(\^\d{1,6}(\.\d{1,6})?)?", re.ASCII)


def check_fields(fields: Sequence[str]) -> None:
    if isinstance(fields, str):
        raise InputError("give the fields as a list, as in ['title^2', 'brand']")
    if len(fields) > MAX_FIELDS:
        raise InputError(f"there are {len(fields)} fields; the limit is {MAX_FIELDS}")
    for field in fields:
        if not _FIELD.fullmatch(field):
            raise InputError(f"a field is NAME or NAME^BOOST, as in title^2, not {field[:80]!r}")


def engine_query(
    typed: str, translation: str, groups: Sequence[Group], fields: Sequence[str]
) -> Json:
    """What goes under `query` in a search request. Without groups, the translation is matched."""

    def match(text: str, **options: object) -> Json:
        return {"multi_match": {"query": text, "fields": list(fields), "lenient": True, **options}}

    def sense(alternative: Alternative, likeliest: Alternative) -> Json:
        # An unlikely sense must not win by having more words.
        length = min(1, _length(likeliest.text) / _length(alternative.text))
        boost = round(length * alternative.weight**SENSE_POWER, 4)
        return match(alternative.text, tie_breaker=0.3, boost=boost)

    def exclusion(text: str) -> Json:
        """Spares the products that say they lack it."""
        lacking = [match(form.format(text), type="phrase") for form in _LACKING]
        return {"bool": {"filter": [match(text, type="phrase")], "must_not": lacking}}

    words = MAX_CLAUSES // len(fields)
    # A SKU in a keyword field matches only as it was typed.
    as_typed = [match(typed.strip(), operator="and")] if _length(typed) <= _LONGEST_CODE else []
    groups = _fitting(groups, words - _LONGEST_CODE)
    should = [
        {"dis_max": {"queries": [sense(a, group.alternatives[0]) for a in group.alternatives]}}
        for group in groups
        if not group.negated
    ]
    excluded = [exclusion(a.text) for g in groups if g.negated for a in g.alternatives]
    if not should:
        if _length(translation) > words - _LONGEST_CODE:
            translation = " ".join(words_of(translation)[: words - _LONGEST_CODE])
        if translation == typed:
            return match(translation, tie_breaker=0.3)
        should, excluded = [match(translation, tie_breaker=0.3)], []
    if len(should) > 1 and not excluded:
        should.append(match(translation, type="phrase", slop=2, boost=_PHRASE_BOOST))
    return {"bool": {"should": should + as_typed, "minimum_should_match": 1, "must_not": excluded}}


def _fitting(groups: Sequence[Group], words: int) -> list[Group]:
    """The groups with their strongest alternatives, best first, as far as `words` reaches."""
    candidates = [
        (alternative, at)
        for at, group in enumerate(groups)
        for alternative in group.alternatives
        if alternative.weight >= (LEAST_EXCLUDED if group.negated else LEAST_SENSE)
    ]
    kept: list[list[Alternative]] = [[] for _ in groups]
    for alternative, at in sorted(candidates, key=lambda candidate: -candidate[0].weight):
        length = _length(alternative.text)
        words -= 3 * length + len(_LACKING) if groups[at].negated else length
        if words < 0:
            break
        kept[at].append(alternative)
    return [g._replace(alternatives=tuple(own)) for g, own in zip(groups, kept, strict=True) if own]


def _length(text: str) -> int:
    return len(words_of(text)) or 1
