"""What the three stages are asked and what they answer, in one process or over the wire."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, Protocol, TypeVar

from .errors import InputError
from .query import Token
from .text import normalise

TOP_K = 16
MAX_BATCH = 256
MAX_SIZE = 100  # products a page
MAX_DEPTH = 1000  # how far down the ranking a page may end
MAX_FILTER_VALUES = 64
MAX_FILTER_CHARACTERS = 256
# How every search engine reads an alternative's weight.
SENSE_POWER = 0.3  # its score is scaled by this power of the weight
LEAST_SENSE = 0.04  # below this, it is not searched
LEAST_EXCLUDED = 0.5  # below this, one of a negated group excludes nothing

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


class Filters(NamedTuple):
    """A product must pass all that are set."""

    categories: tuple[str, ...] = ()  # any of them
    brands: tuple[str, ...] = ()
    in_stock: bool = False
    min_price: float | None = None
    max_price: float | None = None

    def checked(self) -> "Filters":
        """In one form for one meaning, so that it can be a key."""
        low, high = self.min_price, self.max_price
        if not all(price is None or 0 <= price < math.inf for price in (low, high)):
            raise InputError("a price must be a number, 0 or more")
        if low is not None and high is not None and low > high:
            raise InputError(f"the lowest price, {low:g}, is above the highest, {high:g}")
        categories, brands = _values(self.categories, "category"), _values(self.brands, "brand")
        return self._replace(categories=categories, brands=brands)


def _values(given: Sequence[str], field: str) -> tuple[str, ...]:
    values = [given] if isinstance(given, str) else given
    if len(values) > MAX_FILTER_VALUES:
        raise InputError(f"a {field} filter takes at most {MAX_FILTER_VALUES} values")
    if not all(value.strip() and len(value) <= MAX_FILTER_CHARACTERS for value in values):
        raise InputError(f"a {field} must have from 1 to {MAX_FILTER_CHARACTERS} characters")
    return tuple(sorted(set(map(normalise, values))))


class Selection(NamedTuple):
    """Which of the matches to return, and what to tell of them."""

    size: int = TOP_K
    offset: int = 0
    filters: Filters = Filters()
    titles: bool = False
    scores: bool = False

    def checked(self) -> "Selection":
        if not 1 <= self.size <= MAX_SIZE:
            raise InputError(f"a page has from 1 to {MAX_SIZE} products, not {self.size}")
        if not 0 <= self.offset <= MAX_DEPTH - self.size:
            raise InputError(
                f"a page must lie within the first {MAX_DEPTH:,} products: with {self.size} a page,"
                f" the offset is from 0 to {MAX_DEPTH - self.size}"
            )
        return self._replace(filters=self.filters.checked())


class SearchTask(NamedTuple):
    text: str
    groups: tuple[Group, ...] = ()  # beside groups, only the word order of `text` counts
    with_titles: bool = False
    explain: bool = False
    typed: str = ""  # normalised; SKUs and barcodes are looked for in it, or else in `text`
    selection: Selection | None = None


class Hits(NamedTuple):
    product_ids: tuple[str, ...]
    titles: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    scores: tuple[float, ...] = ()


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
