"""One line of a live run's log: what one variant answered to one request."""

from typing import Literal

from pydantic import BaseModel

FORMAT_VERSION = 1


class Header(BaseModel):
    format: Literal["shopglot-live"]
    format_version: int


class Record(Header):
    time: str
    experiment: str
    request: str  # a shadow's line has that of the line that was served
    role: Literal["served", "shadow"]
    call: Literal["search", "rewrite"]
    shopper: str  # the key's pseudonym; empty without a key
    variant: str
    shares: dict[str, float]  # of the split at that time
    query: str
    lang: str  # as asked
    selected: bool  # filtered, or another page than the first 16
    corrected: str = ""
    translation: str = ""
    product_ids: tuple[str, ...] = ()
    degraded: bool = False
    cached: bool = False
    error: str = ""
    ms: float  # in the gateway; for a shadow, its batch's time in the stages
