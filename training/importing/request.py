"""What the user says about a model to import."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ...core.errors import InputError
from ...core.models import QUERY_SLOT


@dataclass(frozen=True)
class Request:
    """What is None is read off the model."""

    source: str
    source_language: str
    target_language: str = "en"
    revision: str | None = None
    tokenizer: str | None = None
    prompt: str | None = None
    source_tag: str | None = None
    target_tag: str | None = None
    end_token: bool | None = None
    corrector: bool = False  # it respells queries, and translates none
    alone: bool = False
    allow_pickle: bool = False
    fairseq_data: Path | None = None
    fairseq_env: Path | None = None

    def __post_init__(self) -> None:
        for code in (self.source_language, self.target_language):
            if not re.fullmatch("[a-z]{2,3}", code):
                raise InputError(f"{code!r} is not a language code such as es or pt")
        if self.source_language == self.target_language and not self.corrector:
            raise InputError(f"--lang and --to are both {self.source_language}")
        if self.prompt is not None and self.prompt.count(QUERY_SLOT) != 1:
            raise InputError(f"--prompt must hold {QUERY_SLOT} once")

    @property
    def output_language(self) -> str:
        return self.source_language if self.corrector else self.target_language


class Converted(NamedTuple):
    """What is known of CTranslate2 files beyond what they hold."""

    origin: str
    tokenizer: Path | None = None
    licence: str = ""
