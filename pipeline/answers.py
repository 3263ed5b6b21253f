"""A query, its answer, and the methods of whatever answers queries."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..core.errors import InputError
from ..core.stages import Group


class Query(NamedTuple):
    text: str
    lang: str = ""  # BCP-47 or "auto"; empty for the default
    variant: str = ""
    bypass_cache: bool = False
    details: bool = False  # also return titles and groups
    explain: bool = False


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

    def to_json(self, details: bool = False) -> dict[str, Any]:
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
        if details:
            fields["titles"] = list(self.titles)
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
    def rewrite(self, text: str, lang: str = "", variant: str = "") -> Answer:
        """The correction, translation and groups, without a search."""

    def search(
        self,
        text: str,
        lang: str = "",
        variant: str = "",
        *,
        details: bool = False,
        explain: bool = False,
    ) -> Answer:
        """Raises `InputError` if the query is refused."""
        return accepted(self.search_batch([Query(text, lang, variant, False, details, explain)])[0])


def accepted(answer: Answer) -> Answer:
    if answer.error:
        raise InputError(answer.error)
    return answer
