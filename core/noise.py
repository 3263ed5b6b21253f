"""Seeded misspellings of named kinds, for training and for test pairs."""

import re
import unicodedata
from collections.abc import Callable
from functools import partial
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
    if rng.random() < 0.08 and (joined := _lost_space(query, rng)) != query:
        return joined
    return _damage_a_word(query, rng.choice(_WORD_NOISE), language, rng)


def _lost_space(query: str, rng: Random) -> str:
    words = query.split(" ")
    joinable = [at for at in range(1, len(words)) if (words[at - 1] + words[at]).isalpha()]
    if not joinable:
        return query
    at = rng.choice(joinable)
    return " ".join(words[:at]) + " ".join(words[at:])


def _is_word(text: str) -> bool:
    """Indic vowel signs are marks, which `isalpha` does not count as letters."""
    return text.isalpha() or all(unicodedata.category(sign)[0] in "LM" for sign in text)


def _damage_a_word(query: str, misspeller: Misspeller, language: Language, rng: Random) -> str:
    words = query.split(" ")
    places = [
        at for at, word in enumerate(words) if len(word) >= _SHORTEST_MISSPELLED and _is_word(word)
    ]
    if places:
        at = rng.choice(places)
        words[at] = misspeller(words[at], language, rng)
    return " ".join(words)


def _in_a_word(*misspellers: Misspeller) -> Misspeller:
    return lambda query, facts, rng: _damage_a_word(query, rng.choice(misspellers), facts, rng)


def _wrong_ending(slips: str, word: str, language: Language, rng: Random) -> str:
    choices = [
        word.removesuffix(right) + typed
        for right, typed in getattr(language, slips)
        if word.endswith(right) and (right or not word.endswith(typed))
    ]
    return rng.choice(choices) if choices and word not in language.function_words else word


def _without_diacritics(query: str, language: Language, rng: Random) -> str:
    return "".join(
        without_accents(piece, language, rng) if piece.isalpha() else piece
        for piece in re.split(r"([^\W\d_]+)", query)
    )


def _wrong_spacing(query: str, language: Language, rng: Random) -> str:
    if rng.random() < 0.5:
        return _lost_space(query, rng)
    return _damage_a_word(query, _extra_space, language, rng)


def _tagged(word: str, _: Language, rng: Random) -> str:
    return rng.choice(("#{0}", "{0} @{0}", "www.{0}.com")).format(word)


def _recased(word: str, _: Language, rng: Random) -> str:
    typed = rng.choice((word.upper(), word.capitalize().swapcase()))
    return typed if typed.lower() == word else word  # ß would become SS


def _with_emoji(word: str, _: Language, rng: Random) -> str:
    return word + rng.choice(("", " ")) + rng.choice("😍🔥🎁✨👍🙏😂💕")


def _contracted(query: str, language: Language, rng: Random) -> str:
    words = query.split(" ")
    if places := [at for at, word in enumerate(words) if word in language.contractions]:
        at = rng.choice(places)
        words[at] = language.contractions[words[at]]
    return " ".join(words)


def _stretched(word: str, _: Language, rng: Random) -> str:
    vowels = [at for at, letter in enumerate(word) if fold(letter) in "aeiou"]
    if not vowels or rng.random() < 0.3:
        return word + rng.choice("!?.") * rng.randint(3, 5)
    at = rng.choice(vowels)
    return word[:at] + word[at] * rng.randint(2, 5) + word[at:]


# Each takes a whole query, and returns it unchanged if the draw finds nothing to work on.
# After the slips come the kinds in table 4 of Rosales Núñez et al. but for named entities, which
# are no damage that a rule could do to a query.
KINDS: dict[str, Misspeller] = {name: _in_a_word(damage) for name, damage in SLIPS.items()} | {
    "letter": _in_a_word(_missed_key, _extra_key),
    "diacritics": _without_diacritics,
    "phonetic": _in_a_word(_sound_alike),
    "tokenisation": _wrong_spacing,
    "verb_tense": _in_a_word(partial(_wrong_ending, "verb_slips")),
    "tag": _in_a_word(_tagged),
    "agreement": _in_a_word(partial(_wrong_ending, "agreement_slips")),
    "casing": _in_a_word(_recased),
    "emoji": _in_a_word(_with_emoji),
    "contraction": _contracted,
    "stretching": _in_a_word(_stretched),
}
