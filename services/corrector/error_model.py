"""What a typo costs: minus the log of how likely a shopper is to make it."""

import math

from ...core.languages import Language
from ...core.text import fold

LOST_ACCENT = 0.3
WRONG_ACCENT = 5.5
LOST_SPACE = 7.0
EXTRA_SPACE = 3.5
UNDOUBLED = 4.5
DOUBLED = 5.5
SOUND_ALIKE = 5.5
MISSED_KEY = 5.2
SWAPPED_KEYS = 6.5
NEIGHBOUR_KEY = 7.2
VOWEL_FOR_VOWEL = 8.3
EXTRA_NEIGHBOUR = 7.8
EXTRA_KEY = 10.3
WRONG_KEY = 10.5
FIRST_LETTER = 1.5  # people seldom get it wrong

_VOWELS = "aeiouy"
_CONTEXT = 2


class ErrorModel:
    def __init__(self, language: Language) -> None:
        self._language = language
        self._spell_out = str.maketrans(language.spelled_out)
        alikes = [(fold(meant), fold(typed)) for meant, typed in language.sound_alikes]
        # Those that may end at a typed key, with those of which nothing is typed.
        self._alikes = {
            key: [(meant, typed) for meant, typed in alikes if typed[-1:] in (key, "")]
            for key in {"", *(typed[-1:] for _, typed in alikes)}
        }

    def spelled_out(self, word: str) -> str:
        return word.translate(self._spell_out)

    def cost(self, typed: str, meant: str) -> float:
        bare_typed, bare_meant = fold(typed), fold(meant)
        if bare_typed == bare_meant or typed == self.spelled_out(meant):
            return _accent_cost(typed, meant) if len(typed) == len(meant) else LOST_ACCENT
        cost = self._edit_cost(bare_typed, bare_meant)
        if (spelled := fold(self.spelled_out(meant))) != bare_meant:
            cost = min(cost, self._edit_cost(bare_typed, spelled))
        if typed.isascii() != meant.isascii():
            cost += LOST_ACCENT if typed.isascii() else WRONG_ACCENT / 2
        return cost

    def _edit_cost(self, typed: str, meant: str) -> float:
        start = max(_shared_length(typed, meant) - _CONTEXT, 0)
        first_wrong = typed[0] != meant[0]
        typed, meant = typed[start:], meant[start:]
        if (end := _shared_length(typed[::-1], meant[::-1]) - _CONTEXT) > 0:
            typed, meant = typed[:-end], meant[:-end]
        cost = self._cheapest(typed, meant)
        return cost + FIRST_LETTER * (first_wrong and cost > SOUND_ALIKE)

    def _cheapest(self, typed: str, meant: str) -> float:
        """`costs[i][j]` is the cheapest way to have typed `typed[:i]` for `meant[:j]`."""
        costs = [[math.inf] * (len(meant) + 1) for _ in range(len(typed) + 1)]
        costs[0][0] = 0
        # Only near the diagonal: no candidate is more than a few edits away.
        below, above = max(len(typed) - len(meant), 0) + 1, max(len(meant) - len(typed), 0) + 1
        for i, row in enumerate(costs):
            key, before, after = typed[i - 1 : i], typed[max(i - 2, 0) : i - 1], typed[i : i + 1]
            near, last_row = self._language.neighbours.get(key, ""), costs[i - 1]
            beside = (before and before in near) or (after and after in near)
            extra = DOUBLED if before == key else EXTRA_NEIGHBOUR if beside else EXTRA_KEY
            sounds = self._alikes.get(key, self._alikes[""])
            alikes = [
                (right, wrongly) for right, wrongly in sounds if typed.endswith(wrongly, 0, i)
            ]
            for j in range(max(i - below, i == 0), min(i + above, len(meant)) + 1):
                best = last_row[j] + extra if i else math.inf
                if j:
                    wanted, previous = meant[j - 1], meant[j - 2 : j - 1]
                    best = min(best, row[j - 1] + (UNDOUBLED if previous == wanted else MISSED_KEY))
                if i and j:
                    wrong = 0 if key == wanted else _wrong_key_cost(key, wanted, near)
                    best = min(best, last_row[j - 1] + wrong)
                    if key == previous and wanted == before:
                        best = min(best, costs[i - 2][j - 2] + SWAPPED_KEYS)
                for right, wrongly in alikes:
                    if meant.endswith(right, 0, j):
                        best = min(best, costs[i - len(wrongly)][j - len(right)] + SOUND_ALIKE)
                row[j] = best
        return costs[-1][-1]


def _shared_length(first: str, second: str) -> int:
    """Of their beginnings."""
    length = 0
    for one, other in zip(first, second, strict=False):
        if one != other:
            break
        length += 1
    return length


def _wrong_key_cost(key: str, wanted: str, near: str) -> float:
    if wanted in near:
        return NEIGHBOUR_KEY
    return VOWEL_FOR_VOWEL if key in _VOWELS and wanted in _VOWELS else WRONG_KEY


def _accent_cost(typed: str, meant: str) -> float:
    differing = [key for key, wanted in zip(typed, meant, strict=True) if key != wanted]
    if not differing:
        return 0
    # Who types one accent seldom leaves out another by habit.
    lost = LOST_ACCENT if typed.isascii() else WRONG_ACCENT / 2
    return max(lost if key.isascii() else WRONG_ACCENT for key in differing)
