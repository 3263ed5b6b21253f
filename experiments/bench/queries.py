"""The queries that a speed benchmark sends."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path
from random import Random

from ...assets import DEMO
from ...core.errors import InputError
from ...core.languages import language
from ...core.noise import misspell
from ...core.query import parse, render
from ...loadtest.mixes import read_queries

SEED = 1
_TRIES = 20  # for each misspelling that is needed


def demo_pairs(lang: str) -> Path:
    path = DEMO / f"pairs_{lang}.tsv"
    if not path.exists():
        raise InputError(f"there are no demo queries in {lang!r}: give your own")
    return path


def distinct_queries(files: Sequence[Path], lang: str, least: int) -> list[str]:
    """Normalised and shuffled, without those that would be refused. The demo's, if no files."""
    found = set()
    for path in files or [demo_pairs(lang)]:
        for text in read_queries(path):
            with suppress(InputError):
                found.add(render(parse(text)))
    if len(found) < least:
        raise InputError(f"this needs {least} different queries, and there are {len(found)}")
    return Random(SEED).sample(sorted(found), len(found))


def distinct_pairs(texts: Sequence[str], lang: str, count: int) -> list[tuple[str, str]]:
    """Typed and right queries. No typed one repeats, for a repeat would be answered once."""
    rights, rng, facts = {text: text for text in texts[:count]}, Random(SEED), language(lang)
    for text in islice(cycle(texts), _TRIES * count):
        if len(rights) == count:
            return rng.sample(list(rights.items()), count)
        rights.setdefault(misspell(text, facts, rng), text)
    raise InputError(f"{len(texts)} queries are too few to make {count:,} different ones")
