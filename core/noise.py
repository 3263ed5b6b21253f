"""Seeded misspellings of named kinds, for training and for test pairs."""

from collections.abc import Callable
from random import Random

from .languages import Language
from .text import fold

Misspeller = Callable[[str, Language, Random], str]


def _neighbour(letter: str, language: Language, rng: Random) -> str:
    return rng.choice(
        language.neighbours.get(letter) or language.neighbours.get(fold(letter), letter)
    )


def _wrong_key(word: str, language: Language, rng: Random) -> str:
    at = rng.randrange(len(word))
    return word[:at] + _neighbour(word[at], language, rng) + word[at + 1 :]


def _extra_key(word: str, language: Language, rng: Random) -> str:
    at = rng.randrange(len(word))
    extra = word[at] if rng.random() < 0.4 else _neighbour(word[at], language, rng)
    return word[: at + 1] + extra + word[at + 1 :]


def _missed_key(word: str, _: Language, rng: Random) -> str:
    at = rng.randrange(len(word))
    return word[:at] + word[at + 1 :]


def _swapped_keys(word: str, _: Language, rng: Random) -> str:
    at = rng.randrange(len(word) - 1)
    return word[:at] + word[at + 1] + word[at] + word[at + 2 :]


def _sound_alike(word: str, language: Language, rng: Random) -> str:
    choices = [(right, typed) for right, typed in language.sound_alikes if right and right in word]
    return word.replace(*rng.choice(choices), 1) if choices else word


def _extra_space(word: str, _: Language, rng: Random) -> str:
    at = rng.randrange(1, len(word))
    return f"{word[:at]} {word[at:]}"


SLIPS: dict[str, Misspeller] = {
    "wrong_key": _wrong_key,
    "extra_key": _extra_key,
    "missed_key": _missed_key,
    "swapped_keys": _swapped_keys,
}
_WORD_NOISE = [*SLIPS.values(), _missed_key, _sound_alike, _sound_alike, _extra_space]
_SHORTEST_MISSPELLED = 4


def without_accents(text: str, language: Language, rng: Random) -> str:
    """`text` as typed on a keyboard that lacks the language's own letters."""
    if language.spelled_out and rng.random() < 0.6:
        text = "".join(language.spelled_out.get(letter, letter) for letter in text)
    return fold(text)


def slip(query: str, language: Language, rng: Random) -> str:
    """`query` with one slipped letter in one word; unchanged if it has no word long enough."""
    for _ in range(10):
        typed = _damage_a_word(query, rng.choice(list(SLIPS.values())), language, rng)
        if typed != query:
            break
    return typed


def misspell(query: str, language: Language, rng: Random) -> str:
    """`query` with one error of any kind but accents."""
    if rng.random() < 0.08:
        words = query.split(" ")
        joinable = [at for at in range(1, len(words)) if (words[at - 1] + words[at]).isalpha()]
        if joinable:
            at = rng.choice(joinable)
            return " ".join(words[:at]) + " ".join(words[at:])
    return _damage_a_word(query, rng.choice(_WORD_NOISE), language, rng)


def _damage_a_word(query: str, misspeller: Misspeller, language: Language, rng: Random) -> str:
    words = query.split(" ")
    places = [
        at for at, word in enumerate(words) if len(word) >= _SHORTEST_MISSPELLED and word.isalpha()
    ]
    if places:
        at = rng.choice(places)
        words[at] = misspeller(words[at], language, rng)
    return " ".join(words)
