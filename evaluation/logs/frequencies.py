"""Misspellings that counts give away: a rare word in the places of a common one much like it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import pairwise

from rapidfuzz.distance import OSA

from ...core.text import fold
from .likeness import SHORTEST_MISSPELLED, Likeness

RATIO = 5  # how many times as common the right form must be
# Most shoppers leave accents out, so the right form may be the rarer.
_LEAST_ACCENTED_SHARE = 0.1
_LEAST_SHARED_COMPANY = 0.5
_LONGEST_WORD = 40
_ALONE = ""


class Frequencies:
    """The log's words: how often each is searched for, and beside which others."""

    def __init__(self, counts: Mapping[str, int], likeness: Likeness) -> None:
        self._likeness = likeness
        self._words: dict[str, int] = defaultdict(int)
        self._word_pairs: dict[str, int] = defaultdict(int)
        self._company: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))
        for query, count in counts.items():
            self._count(query.split(" "), count)
        self._accented = defaultdict(list)
        self._by_shortening = defaultdict(list)
        for word, count in self._words.items():
            if word.isalpha() and len(word) <= _LONGEST_WORD:
                if not word.isascii():
                    self._accented[fold(word)].append(word)
                if count >= RATIO and len(word) >= SHORTEST_MISSPELLED:
                    for key in _shortenings(word):
                        self._by_shortening[key].append(word)
        self._right_word = cache(self._find_right_word)

    def searches(self, words: str) -> int:
        """Of the queries that hold this word, or these two in a row."""
        return (self._word_pairs if " " in words else self._words).get(words, 0)

    def corrected(self, query: str) -> str:
        words: list[str] = []
        for word in query.split(" "):
            if words and words[-1] + word in self._words and self._is_split(words[-1], word):
                words[-1] += word
            else:
                words.append(word)
        return " ".join(map(self._right_word, words))

    def _count(self, words: list[str], count: int) -> None:
        for word in words:
            self._words[word] += count
        for first, second in pairwise(words):
            self._word_pairs[f"{first} {second}"] += count
        telling = [word for word in words if word not in self._likeness.language.function_words]
        if len(telling) == 1:
            self._company[telling[0]][_ALONE] += count
        for first, second in pairwise(telling):
            self._company[first][second] += count
            self._company[second][first] += count

    def _is_split(self, first: str, second: str) -> bool:
        split, whole = f"{first} {second}", first + second
        return (
            len(whole) >= SHORTEST_MISSPELLED
            and self.searches(whole) >= RATIO * self.searches(split) > 0
            and self._likeness.could_be_typo(split, whole)
        )

    def _find_right_word(self, word: str) -> str:
        if not word.isalpha() or len(word) > _LONGEST_WORD:
            return word
        right = max(self._commoner_forms(word), default=(0, 0, word))[-1]
        if right != word:  # which ends, as each step is to a commoner form
            return " ".join(map(self._right_word, right.split(" ")))
        return self._with_accents(word)

    def _commoner_forms(self, word: str) -> Iterator[tuple[int, float, str]]:
        """Each after its rank: the fewest slips, and then the most searches."""
        least = RATIO * self.searches(word)
        for at in range(1, len(word)):
            split = f"{word[:at]} {word[at:]}"
            if self.searches(split) >= least and self._likeness.could_be_typo(word, split):
                yield -1, self.searches(split), split
        near = {right for key in _shortenings(word) for right in self._by_shortening.get(key, ())}
        for right in near:
            if self._words[right] < least or self._loses_accents(word, right):
                continue
            shared = self._shared_company(self._company.get(word, {}), right)
            if shared >= _LEAST_SHARED_COMPANY and self._likeness.could_be_typo(word, right):
                yield -OSA.distance(fold(word), fold(right)), shared * self._words[right], right

    def _loses_accents(self, word: str, right: str) -> bool:
        """A rare accented form is a misspelling only if the word list prefers the plain one."""
        listed = self._likeness.listed
        return fold(word) == right and listed(right) <= listed(word)

    def _shared_company(self, company: Mapping[str, int], right: str) -> float:
        """`bota` has company that `bola` lacks; `bolla` has none of its own."""
        others = self._company.get(right, {})
        shared = sum(count for neighbour, count in company.items() if neighbour in others)
        return shared / max(sum(company.values()), 1)

    def _with_accents(self, word: str) -> str:
        forms = Counter({form: self._words[form] for form in self._accented.get(word, ())})
        for right, count in forms.most_common(1):
            is_other_word = fold(right, self._likeness.language.distinct_letters) != word
            shared = self._shared_company(self._company.get(word, {}), right)
            if (
                count >= _LEAST_ACCENTED_SHARE * self.searches(word)
                and (self._likeness.listed(right) or count > 1)
                and (not is_other_word or shared >= _LEAST_SHARED_COMPANY)
                and self._likeness.could_be_typo(word, right)
            ):
                return right
        return word


def _shortenings(word: str) -> set[str]:
    """Two words that are one slip apart have one of these in common."""
    plain = fold(word)
    return {plain[:at] + plain[at + 1 :] for at in range(len(plain) + 1)}
