"""Whether one query could be a misspelling of another, rather than a different wish."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher

from rapidfuzz.distance import OSA

from ...core.languages import Language
from ...core.text import fold

SHORTEST_MISSPELLED = 4  # one letter makes another word of a shorter one, or another size
_SHORTEST_WITH_TWO_SLIPS = 7
_MOST_SLIPS_IN_A_QUERY = 4
# Word lists hold common misspellings too, but far more rarely than their right forms.
_RAREST_REAL_WORD = 1 / 300
_NO_GAPS = str.maketrans("", "", " -'’")


@dataclass(frozen=True)
class Likeness:
    language: Language
    listed: Callable[[str], float] = lambda word: 0  # a word's frequency in the language at large

    def could_be_typo(self, typed: str, right: str) -> bool:
        """Of a word, or of the few words in which two queries differ."""
        bare_typed, bare_right = typed.translate(_NO_GAPS), right.translate(_NO_GAPS)
        if not (bare_typed.isalpha() and bare_right.isalpha()):
            return False  # m6x30 is no misspelling of m6x35
        if fold(typed) == fold(right) and not right.isascii():
            return self.listed(right) >= self.listed(typed)
        if bare_typed == bare_right:
            if " " in typed:  # but `talla s` is a size, not a plural
                return not self._are_forms_of_one_word(typed.partition(" ")[0], right)
            return not self._is_word(typed, right)
        slips = OSA.distance(fold(bare_typed), fold(bare_right))
        return (
            len(bare_right) >= SHORTEST_MISSPELLED
            and slips <= 1 + (len(bare_right) >= _SHORTEST_WITH_TWO_SLIPS)
            and not (slips > 1 and right.startswith(typed))  # still typing
            and not self._are_forms_of_one_word(fold(typed), fold(right))
            and not self._is_word(typed, right)
        )

    def changes(self, typed: str, right: str) -> list[tuple[str, str]]:
        """Each misspelled part and its right form; none if anything else differs too."""
        if OSA.distance(fold(typed), fold(right)) > _MOST_SLIPS_IN_A_QUERY:
            return []
        parts = list(_differences(typed.split(" "), right.split(" ")))
        return parts if all(self.could_be_typo(*part) for part in parts) else []

    def _is_word(self, typed: str, right: str) -> bool:
        return self.listed(typed) > self.listed(right) * _RAREST_REAL_WORD

    def _are_forms_of_one_word(self, one: str, other: str) -> bool:
        return one in self.language.relatives(other) or other in self.language.relatives(one)


def _differences(typed: list[str], right: list[str]) -> Iterator[tuple[str, str]]:
    for change, start, end, right_start, right_end in SequenceMatcher(
        None, typed, right
    ).get_opcodes():
        old, new = typed[start:end], right[right_start:right_end]
        if change != "equal" and len(old) == len(new):
            yield from zip(old, new, strict=True)
        elif change != "equal":
            yield " ".join(old), " ".join(new)
