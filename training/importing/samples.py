"""The queries on which a model is tried while it is imported."""

import logging
import random
from pathlib import Path

from ...assets import DEMO
from ...core.errors import InputError
from ...core.query import Kind, tokenize
from ...core.tables import read_lines, read_table

log = logging.getLogger(__name__)

SAMPLE_SIZE = 36
_MOST_WORDS = 8


def sample_queries(language: str, file: Path | None = None) -> list[str]:
    """From `file` or the demo's, without numbers and signs, which a model is never shown."""
    lines = read_lines(file) if file else _demo_queries(language)
    words = ([t.text for t in tokenize(line) if t.kind is Kind.WORD] for line in lines)
    queries = sorted({" ".join(found[:_MOST_WORDS]) for found in words if found})
    if not queries:
        raise InputError(f"{file} holds no query with a word in it")
    return random.Random(1).sample(queries, min(SAMPLE_SIZE, len(queries)))


def _demo_queries(language: str) -> list[str]:
    path = DEMO / f"pairs_{language}.tsv"
    if not path.exists():
        log.info("trying the model on English queries: give some in %s as --queries", language)
        path = DEMO / "pairs_en.tsv"
    return list(read_table(path, ["right"]).columns["right"])
