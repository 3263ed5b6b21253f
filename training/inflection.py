"""Plurals and other forms of words, from an inflection table and a few English rules."""

from collections import Counter, defaultdict

from ..core.languages import language
from ..core.text import normalise
from .sources import Sources

_IRREGULAR = {
    "child": "children",
    "foot": "feet",
    "knife": "knives",
    "leaf": "leaves",
    "man": "men",
    "mouse": "mice",
    "scarf": "scarves",
    "shelf": "shelves",
    "tooth": "teeth",
    "woman": "women",
}
_SHORTEST_HEAD = 4  # of a compound


def english_plural(phrase: str, english: Counter[str]) -> str:
    """`phrase` in the plural, unless `english` has seen its last word only in the singular."""
    rest, space, word = phrase.rpartition(" ")
    if not word.isalpha() or (word.endswith("s") and not word.endswith("ss")):
        return phrase
    if word.endswith("y") and word[-2:-1] not in "aeiou":
        plural = word[:-1] + "ies"
    else:
        plural = word + ("es" if word.endswith(("ss", "x", "z", "ch", "sh")) else "s")
    plural = _IRREGULAR.get(word, plural)
    return phrase if english[plural] * 40 < english[word] else rest + space + plural


class Inflections:
    def __init__(self, sources: Sources) -> None:
        self._language = language(sources.language)
        self.forms: defaultdict[str, set[str]] = defaultdict(set)  # by lemma
        self.nouns: set[str] = set()
        self.adjectives: set[str] = set()
        self._plurals: dict[str, str] = {}
        path = f"inflections/{sources.language}.tsv"
        for raw_form, raw_lemma, part in sources.rows(path, "form", "lemma", "pos"):
            form = normalise(raw_form)
            self.forms[normalise(raw_lemma)].add(form)
            (self.adjectives if part == "adj" else self.nouns).add(form)
        for forms in self.forms.values():
            for form in forms:
                if ending := next((end for end in ("s", "es", "x") if form + end in forms), ""):
                    self._plurals[form] = form + ending
        for form, lemma, number in sources.rows(path, "form", "lemma", "number"):
            if number == "p" and form != lemma:
                self._plurals.setdefault(normalise(lemma), normalise(form))

    def plural(self, phrase: str) -> str:
        """A noun phrase in the plural; unchanged if its head is unknown or already plural."""
        words = phrase.split()
        if self._language.compound_links:
            return self._compound_plural(phrase) if len(words) == 1 else phrase
        for at, word in enumerate(words):
            if word not in self._plurals or (at and word not in self.adjectives):
                break
            words[at] = self._plurals[word]
        return " ".join(words)

    def _compound_plural(self, word: str) -> str:
        for at in range(max(len(word) - _SHORTEST_HEAD, 0) + 1):
            if word[at:] in self.nouns:
                return word[:at] + self._plurals.get(word[at:], word[at:])
        return word
