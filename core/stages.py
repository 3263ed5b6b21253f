"""What the three stages are asked and what they answer, in one process or over the wire."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, Protocol, TypeVar

from .query import Token

TOP_K = 16
MAX_BATCH = 256

Task_contra = TypeVar("Task_contra", contravariant=True)
Result_co = TypeVar("Result_co", covariant=True)


class CorrectionTask(NamedTuple):
    tokens: tuple[Token, ...]
    models: tuple[str, ...]  # of several spellers, the one whose language fits is used
    threshold: float  # the confidence that a change needs; above 1, nothing changes
    explain: bool = False


class Correction(NamedTuple):
    tokens: tuple[Token, ...]
    language: str
    notes: tuple[str, ...] = ()


class Alternative(NamedTuple):
    text: str
    weight: float  # the best of a group has 1


class Group(NamedTuple):
    """What one span of the query may mean in the catalog's language."""

    source: str
    alternatives: tuple[Alternative, ...]
    negated: bool = False


class TranslationTask(NamedTuple):
    tokens: tuple[Token, ...]
    model: str
    phrases: str = ""  # without a phrase table, the translation has no groups
    beam: int = 4
    explain: bool = False


class Translation(NamedTuple):
    text: str
    groups: tuple[Group, ...] = ()
    model_tokens: int = 0  # read and written by the neural model
    notes: tuple[str, ...] = ()


class SearchTask(NamedTuple):
    text: str
    groups: tuple[Group, ...] = ()  # beside groups, only the word order of `text` counts
    with_titles: bool = False
    explain: bool = False


class Hits(NamedTuple):
    product_ids: tuple[str, ...]
    titles: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


class Snapshot(NamedTuple):
    """What a stage has loaded."""

    fingerprint: str
    models: tuple[str, ...]
    catalog_language: str


class Usage(NamedTuple):
    """A process's report on itself."""

    service: str
    instance: str
    cpu_seconds: float
    rss_bytes: int


@dataclass(frozen=True)
class Reply(Generic[Result_co]):
    results: Sequence[Result_co]  # in the order of the tasks
    fingerprint: str  # of the snapshot that made them


class Stage(Protocol[Task_contra, Result_co]):
    """An engine, or a client of one."""

    def run(self, tasks: Sequence[Task_contra], deadline: float | None = None) -> Reply[Result_co]:
        """`deadline` is on the clock of `time.monotonic`."""

    def snapshot(self) -> Snapshot: ...


class Engine(Stage[Task_contra, Result_co], Protocol):
    def warm_up(self) -> None:
        """Load every model and run a real task through each."""


Corrector = Stage[CorrectionTask, Correction]
Translator = Stage[TranslationTask, Translation]
Searcher = Stage[SearchTask, Hits]
