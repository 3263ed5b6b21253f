"""An endless, seeded stream of training pairs: sampled, filled in, masked and noised."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from random import Random

from ..core.errors import InputError
from ..core.languages import language
from ..core.masking import CODE_MASKS, NAME_MASKS, Masker
from ..core.noise import misspell, without_accents
from ..core.query import english_code, words_of
from ..core.tables import read_table
from ..core.text import fold, normalise
from .recipe import Corpus, Recipe

Pair = tuple[str, str]
_Rows = tuple[list[Pair], dict[str, list[Pair]]]  # a corpus, and its fillers by slot

_SLOT = re.compile(r"(\{[a-z]+\d\})")
_DIGIT = re.compile(r"\d")
_TARGET_PUNCTUATION = re.compile(r"[,.:;](?!\d)|[()!?¿¡\[\]]|(?<!\d)\"")
_NUMBER_THEN_UNIT = re.compile(r"(?<![^ ])([\d./]+)-?([a-z]{2,})\b")
_NAME_MASKING_RATE = 0.5  # so that the model also learns to copy a name that nobody marked


def target_form(text: str) -> str:
    """A target as a search query would be written."""
    return " ".join(_TARGET_PUNCTUATION.sub(" ", fold(normalise(text))).split())


class Examples:
    def __init__(self, recipe: Recipe, data: Path) -> None:
        self._recipe = recipe
        self._language = language(recipe.source_language)
        self.keep_accents = (
            self._language.distinct_letters if recipe.tokenizer.fold_accents else None
        )
        self._own = self._mixture(data, recipe.corpora)
        first = recipe.pretraining
        self._general = self._mixture(data, first.corpora) if first else self._own
        rng = Random(0)
        held_out, _ = self._read(data, Corpus(path=recipe.validation))
        self.validation = [masked for pair in held_out if (masked := self._masked(pair, rng))]

    def draw(
        self, count: int, seed: object, noisy: bool = True, pretraining: bool = False
    ) -> list[Pair]:
        """The same pairs for the same seed, whatever the tokenization."""
        rng = Random(f"{self._recipe.schedule.seed}/{seed}")
        pairs: list[Pair] = []
        corpora, shares = self._general if pretraining else self._own
        for rows, fillers in rng.choices(corpora, cum_weights=shares, k=count):
            pair = rng.choice(rows)
            if masked := self._masked(_filled(pair, fillers, rng) if fillers else pair, rng):
                pairs.append((self._noised(masked[0], rng), masked[1]) if noisy else masked)
        return pairs

    def sample(self, count: int) -> list[Pair]:
        """Clean pairs from the whole run, to learn a vocabulary from."""
        if self._recipe.tokenizer.verbatim:
            # Every row, so that no character is missed.
            corpora = self._own[0] + (self._general[0] if self._recipe.pretraining else [])
            rng = Random(0)
            return [_filled(p, holes, rng) if holes else p for rows, holes in corpora for p in rows]
        first = round(count * self._recipe.pretraining.share) if self._recipe.pretraining else 0
        general = self.draw(first, "vocabulary", noisy=False, pretraining=True)
        return general + self.draw(count - first, "vocabulary", noisy=False)

    def _mixture(self, data: Path, corpora: Sequence[Corpus]) -> tuple[list[_Rows], list[float]]:
        shares = list(accumulate(corpus.share for corpus in corpora))
        return [self._read(data, corpus) for corpus in corpora], shares

    def _read(self, data: Path, corpus: Corpus) -> _Rows:
        columns = ("source", "target")
        rows = [self._form(*row) for row in read_table(data / corpus.path, columns).rows(*columns)]
        rows = [row for row in rows if all(row)]
        if not rows:
            raise InputError(f"{data / corpus.path} has no row with a source and a target")
        fillers = defaultdict(list)
        if corpus.fillers:
            table = read_table(data / corpus.fillers, ("slot", *columns))
            for slot, source, target in table.rows("slot", *columns):
                fillers[slot].append(self._form(source, target))
            wanted = {slot[1:-2] for source, _ in rows for slot in _SLOT.findall(source)}
            if missing := wanted - fillers.keys():
                raise InputError(f"{table.path} has no filler for the slot {min(missing)}")
        return rows, dict(fillers)

    def _form(self, source: str, target: str) -> Pair:
        if self._recipe.tokenizer.verbatim:
            return " ".join(source.split()), " ".join(target.split())
        words = [
            word
            for part in _SLOT.split(source)
            for word in ([part] if _SLOT.match(part) else words_of(part))
        ]
        source = " ".join(words)
        if self.keep_accents is not None:
            source = fold(source, self.keep_accents)
        english = self._recipe.target_language == "en"
        return source, target_form(target) if english else normalise(target)

    def _masked(self, pair: Pair, rng: Random) -> Pair | None:
        if not self._recipe.tokenizer.masking:
            return pair
        return mask_pair(*pair, names=rng.random() < _NAME_MASKING_RATE)

    def _noised(self, source: str, rng: Random) -> str:
        noise = self._recipe.noise
        if rng.random() < noise.lost_function_words:
            kept = [word for word in source.split() if word not in self._language.function_words]
            source = " ".join(kept) or source
        if rng.random() < noise.lost_accents:
            words = source.split()
            source = " ".join(
                without_accents(word, self._language, rng)
                if word.isalpha() and word not in NAME_MASKS
                else word
                for word in words
            )
        if rng.random() < noise.typos:
            source = misspell(source, self._language, rng)
        return source


def _filled(pair: Pair, fillers: dict[str, list[Pair]], rng: Random) -> Pair:
    source, target = pair
    for slot in _SLOT.findall(source):
        source_filler, target_filler = rng.choice(fillers[slot[1:-2]])
        source, target = source.replace(slot, source_filler), target.replace(slot, target_filler)
    return source, target


def mask_pair(source: str, target: str, names: bool) -> Pair | None:
    """The pair with its codes masked and, if `names`, the words that both sides share.

    None if a code is not copied: the model would learn to drop or invent numbers.
    """
    if not (names or _DIGIT.search(source) or _DIGIT.search(target)):
        return source, target
    if masked := _mask_shared(source.split(), target.split(), names):
        return masked
    source, target = (_NUMBER_THEN_UNIT.sub(r"\1 \2", side) for side in (source, target))
    return _mask_shared(source.split(), target.split(), names)


def _mask_shared(source: Sequence[str], target: list[str], names: bool) -> Pair | None:
    masker = Masker()
    masked: list[str] = []
    last_name_at = -2
    for word in source:
        is_code = bool(_DIGIT.search(word))
        copy = english_code(word) if is_code else word
        if copy not in target or not (is_code or (names and len(word) > 1)):
            if is_code:
                return None
            masked.append(word)
            last_name_at = -2
            continue
        at = target.index(copy)
        if not is_code and at == last_name_at + 1:
            del target[at]  # neighbours on both sides are one name
            continue
        if not masker.has_room():
            return None
        target[at] = masker.mask(copy, CODE_MASKS if is_code else NAME_MASKS)
        masked.append(target[at])
        last_name_at = -2 if is_code else at
    joined = " ".join(target)
    return None if _DIGIT.search(joined) else (" ".join(masked), joined)
