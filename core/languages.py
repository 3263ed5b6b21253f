"""What the stages know about a language beyond its models."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

SHORTEST_PART = 3  # of a compound, in letters
LONGEST_COMPOUND = 48
_KEYBOARDS = {
    "qwerty": ("qwertyuiop", "asdfghjklñ", "zxcvbnm"),
    "azerty": ("azertyuiop", "qsdfghjklm", "wxcvbn"),
    "qwertz": ("qwertzuiopü", "asdfghjklöä", "yxcvbnm"),
}


@dataclass(frozen=True, eq=False)
class Language:
    code: str
    neighbours: dict[str, str]  # each key's neighbours on the usual keyboard
    distinct_letters: str  # accented letters that make another word: moño is not mono
    function_words: frozenset[str]
    negations: frozenset[str]
    plural_ending: re.Pattern[str]  # cut off both numbers of a word to make them meet
    endings: tuple[tuple[str, str], ...]  # an inflected form's, and that of a related form
    prefixes: tuple[str, ...]
    size_word: str  # a letter after it is a size, not an elided word
    decimal_apostrophe: bool  # whether people write 1'5 for 1,5
    elisions: frozenset[str]  # words that take an apostrophe before a vowel
    sound_alikes: tuple[tuple[str, str], ...]  # both ways round
    spelled_out: dict[str, str]  # how a letter is typed on a keyboard that lacks it
    compound_links: tuple[str, ...]  # empty unless compounds are written as one word
    # For test noise: what is right, and what shoppers write in its place.
    verb_slips: tuple[tuple[str, str], ...]  # endings
    agreement_slips: tuple[tuple[str, str], ...]  # endings of gender and number
    contractions: dict[str, str]  # words

    def on_keyboard(self, layout: str) -> "Language":
        return replace(self, neighbours=_neighbours(_KEYBOARDS[layout]))

    def relatives(self, word: str) -> list[str]:
        """What `word` would be a regular form of."""
        forms = (word.removesuffix(end) + base for end, base in self.endings if word.endswith(end))
        return [form for form in forms if len(form) > SHORTEST_PART]

    def halves(self, word: str) -> Iterator[tuple[str, str, str]]:
        """Each way to read `word` as a compound: first part, link, second part."""
        if len(word) <= LONGEST_COMPOUND:
            for link in self.compound_links:
                for at in range(SHORTEST_PART, len(word) - len(link) - SHORTEST_PART + 1):
                    if word.startswith(link, at):
                        yield word[:at], link, word[at + len(link) :]


@cache
def language(code: str) -> Language:
    facts = _facts().get(code, {})
    alikes = _pairs(facts.get("sound_alikes", ""))
    return Language(
        code=code,
        neighbours=_neighbours(_KEYBOARDS[facts.get("keyboard", "qwerty")]),
        distinct_letters=facts.get("distinct_letters", ""),
        function_words=frozenset(facts.get("function_words", "").split()),
        negations=frozenset(facts.get("negations", "").split()),
        plural_ending=re.compile(facts.get("plural_ending", "$")),
        endings=tuple(_pairs(facts.get("endings", ""))),
        prefixes=tuple(facts.get("prefixes", "").split()),
        size_word=facts.get("size_word", ""),
        decimal_apostrophe=facts.get("decimal_apostrophe", False),
        elisions=frozenset(facts.get("elisions", "").split()),
        sound_alikes=tuple(pair for a, b in alikes for pair in ((a, b), (b, a))),
        spelled_out=facts.get("spelled_out", {}),
        compound_links=tuple(facts.get("compound_links", ())),
        verb_slips=tuple(_pairs(facts.get("verb_slips", ""))),
        agreement_slips=tuple(_pairs(facts.get("agreement_slips", ""))),
        contractions=dict(_pairs(facts.get("contractions", ""))),
    )


def _pairs(text: str) -> list[tuple[str, str]]:
    return [pair.partition(":")[::2] for pair in text.split()]


@cache
def _facts() -> dict[str, dict[str, Any]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def _neighbours(rows: tuple[str, ...]) -> dict[str, str]:
    # Each row sits half a key to the right of the one above.
    places = {key: (y, x + y / 2) for y, row in enumerate(rows) for x, key in enumerate(row)}
    return {
        key: "".join(
            other
            for other, (y2, x2) in places.items()
            if other != key and abs(y - y2) <= 1 and abs(x - x2) <= 1
        )
        for key, (y, x) in places.items()
    }
