"""A query, its answer, and the methods of whatever answers queries."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..core.errors import InputError
from ..core.stages import Group, Selection
from .engine_query import engine_query


class Query(NamedTuple):
    text: str
    lang: str = ""  # BCP-47 or "auto"; empty for the default
    variant: str = ""
    bypass_cache: bool = False
    details: bool = False  # also return titles and groups
    explain: bool = False
    selection: Selection | None = None  # filters, paging, titles and scores
    key: str = ""  # the shopper, by which a gateway's live A/B run picks the variant


@dataclass(slots=True)
class Answer:
    query: str
    corrected: str = ""
    translation: str = ""
    product_ids: Sequence[str] = ()
    degraded: bool = False  # a stage was down, and the query went on without it
    cached: bool = False
    language: str = ""
    variant: str = ""
    error: str = ""  # why the query was refused
    groups: tuple[Group, ...] = ()
    titles: Sequence[str] = ()
    notes: list[str] = field(default_factory=list)
    # By stage: how long the batch that carried this query took there, and the snapshot used.
    timings_ms: dict[str, float] = field(default_factory=dict)
    fingerprints: dict[str, str] = field(default_factory=dict)
    model_tokens: int = 0
    scores: Sequence[float] = ()
    engine_query: dict[str, Any] | None = None  # of a rewrite that was given fields

    def for_fields(self, fields: Sequence[str]) -> "Answer":
        if fields:
            self.engine_query = engine_query(self.query, self.translation, self.groups, fields)
        return self

    def to_json(self, details: bool = False, selection: Selection | None = None) -> dict[str, Any]:
        fields: dict[str, Any] = {
            "query": self.query,
            "corrected": self.corrected,
            "translation": self.translation,
            "product_ids": list(self.product_ids),
            "degraded": self.degraded,
            "cached": self.cached,
        }
        if self.error:
            return fields | {"error": self.error}
        fields |= {"language": self.language, "variant": self.variant}
        if details or (selection and selection.titles):
            fields["titles"] = list(self.titles)
        if selection and selection.scores:
            fields["scores"] = list(self.scores)
        if self.engine_query:
            fields["engine_query"] = self.engine_query
        if details:
            fields["groups"] = [
                group._asdict() | {"alternatives": [a._asdict() for a in group.alternatives]}
                for group in self.groups
            ]
            fields["timings_ms"] = {stage: round(ms, 3) for stage, ms in self.timings_ms.items()}
        if self.notes:
            fields["notes"] = self.notes
        return fields


class SearchService(ABC):
    """A `Pipeline`, or a client of a gateway that runs one."""

    @abstractmethod
    def search_batch(self, queries: Sequence[Query]) -> list[Answer]:
        """An answer for each query, in order. A refused one has `error`, and fails alone."""

    @abstractmethod
    def rewrite(
        self,
        text: str,
        lang: str = "",
        variant: str = "",
        *,
        fields: Sequence[str] = (),
        key: str = "",
    ) -> Answer:
        """The correction, translation and groups, without a search.

        With `fields` of your own engine, such as `title^2`, the answer has an `engine_query`.
        """

    def search(
        self,
        text: str,
        lang: str = "",
        variant: str = "",
        *,
        details: bool = False,
        explain: bool = False,
        selection: Selection | None = None,
        key: str = "",
    ) -> Answer:
        """Raises `InputError` if the query is refused."""
        query = Query(text, lang, variant, False, details, explain, selection, key)
        return accepted(self.search_batch([query])[0])


def unchanged(query: Query) -> Answer:
    """The rewrite for when there is no time for one. No variant made it, so it names none."""
    return Answer(query.text, query.text, query.text, degraded=True)


def accepted(answer: Answer) -> Answer:
    if answer.error:
        raise InputError(answer.error)
    return answer
