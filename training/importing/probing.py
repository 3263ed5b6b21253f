"""Finding out by trial what a model can read, how much of it, and what it copies."""

import logging
from collections.abc import Sequence, Set
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

import ctranslate2
import regex

from ...core.errors import InputError
from ...core.imported import ImportedModel
from ...core.imported.stand_ins import Disguised
from ...core.imported.subwords import Subwords
from ...core.masking import CODE_MASKS, NAME_MASKS
from ...core.models import QUERY_SLOT, Conventions, Tokenization
from ...core.text import fold

log = logging.getLogger(__name__)

Series = tuple[str, ...]
_NUMBERS = ("37", "58", "64", "83", "46", "72")
_CODES = ("A1", "B2", "C3", "D4", "E5", "F6")
_BRANDS = ("Bosch", "Nokia", "Toyota", "Samsung", "Adidas", "Nikon")
# In the order of preference: the more a stand-in is like its span, the better it is placed.
CANDIDATES: dict[str, tuple[Series, ...]] = {
    "code": (_NUMBERS, _CODES),
    "name": (_BRANDS, tuple(map(str.lower, _BRANDS)), ("Q1", "Q2", "Q3", "Q4", "Q5", "Q6")),
}
LEAST_COPIED = 0.5  # below this, most queries would be translated twice
_LEAST_READABLE = 0.7
_LENGTHS = (96, 64, 48, 32, 24, 16)
_OUTPUT_RATIO = 2.0
_LATIN = "".join(map(chr, range(0x250)))
_IN_WORDS = regex.compile(r"[[\p{L}\p{M}]--[\p{Lu}\p{Lt}]]", regex.V1)


class StandIns(NamedTuple):
    series: Series
    copied: float  # the best candidate's share, even if it is too low to use


def tokenization_of(
    folder: Path,
    subwords: Subwords,
    vocabulary: Set[str],
    conventions: Conventions,
    queries: Sequence[str],
) -> Tokenization:
    letters = sorted(set(_IN_WORDS.findall("".join(vocabulary) + _LATIN)))
    if conventions.tokenizer == "words":
        written = set("".join(vocabulary))
        alphabet = [letter for letter in letters if letter in written]
    else:
        _check_fit(subwords, vocabulary, queries)
        alphabet = [letter for letter in letters if _is_known(letter, subwords, vocabulary)]
    around = len(subwords.encode(conventions.prompt.replace(QUERY_SLOT, ""))) + sum(
        map(len, (conventions.source_prefix, conventions.source_suffix, conventions.target_prefix))
    )
    max_tokens = _longest_input(folder, conventions.end_token) - around
    if max_tokens < min(_LENGTHS) // 2:
        raise InputError("the prompt leaves too little room for a query: shorten it")
    return Tokenization(
        merges=len(vocabulary),
        alphabet="".join(alphabet),
        # T5 has no ñ, and makes more of `nino` than of a word with a hole in it.
        keep_accents="".join(letter for letter in alphabet if fold(letter) != letter),
        masking=True,
        max_tokens=max_tokens,
        output_ratio=_OUTPUT_RATIO,
    )


def choose_stand_ins(model: ImportedModel, kind: str, queries: Sequence[str]) -> StandIns:
    best = StandIns((), 0)
    for series in CANDIDATES[kind]:
        copied = copied_share(model, series, kind, queries)
        log.info("%s stand-ins like %s: %.0f%% copied", kind, series[0], 100 * copied)
        if copied > best.copied:
            best = StandIns(series, copied)
    return best if best.copied >= LEAST_COPIED else best._replace(series=())


def copied_share(model: ImportedModel, series: Series, kind: str, queries: Sequence[str]) -> float:
    """Of `queries`, each given a stand-in in the middle or at the end, those that keep it."""
    placeholder = (CODE_MASKS if kind == "code" else NAME_MASKS)[0]
    texts = []
    # Most queries have one or two spans, so the first stand-ins matter most.
    for at, (query, stand_in) in enumerate(zip(queries, cycle(series[:3]), strict=False)):
        words = query.split()
        words.insert(1 if at % 2 else len(words), placeholder)
        texts.append(Disguised(" ".join(words), [stand_in], [stand_in]))
    return sum(map(bool, model.translate_disguised(texts, beam=1))) / len(texts)


def _is_known(letter: str, subwords: Subwords, vocabulary: Set[str]) -> bool:
    # A word's first and last letters are tokens of their own kind, which a rare letter may lack.
    return letter in vocabulary or vocabulary >= set(subwords.encode(letter))


def _check_fit(subwords: Subwords, vocabulary: Set[str], queries: Sequence[str]) -> None:
    tokens = subwords.encode(" ".join(queries))
    known = sum(token in vocabulary for token in tokens) / max(len(tokens), 1)
    if known < _LEAST_READABLE:
        raise InputError(
            f"the model knows only {known:.0%} of the sample queries' tokens: give its own"
            " --tokenizer, or --queries in its language"
        )


def _longest_input(folder: Path, token: str) -> int:
    """An input beyond a stored position table would fail its whole batch."""
    try:
        translator = ctranslate2.Translator(str(folder), compute_type="int8", intra_threads=1)
    except (RuntimeError, ValueError, MemoryError) as error:
        raise InputError(f"CTranslate2 cannot load the model as a translator: {error}") from error
    for length in _LENGTHS:
        try:
            translator.score_batch([[token] * length], [[token] * length])
        except (RuntimeError, ValueError) as error:
            problem = error
        else:
            return length
    raise InputError(f"the model cannot translate {min(_LENGTHS)} tokens: {problem}")
