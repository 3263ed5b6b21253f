"""What a typo costs: minus the log of how likely a shopper is to make it."""

import math
from os.path import commonprefix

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
        self._alikes: dict[str, list[tuple[str, str]]] = {}  # by the last letter typed
        for meant, typed in language.sound_alikes:
            self._alikes.setdefault(fold(typed)[-1:], []).append((fold(meant), fold(typed)))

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
        start = max(len(commonprefix([typed, meant])) - _CONTEXT, 0)
        first_wrong = typed[0] != meant[0]
        typed, meant = typed[start:], meant[start:]
        if (end := len(commonprefix([typed[::-1], meant[::-1]])) - _CONTEXT) > 0:
            typed, meant = typed[:-end], meant[:-end]
        costs = [[math.inf] * (len(meant) + 1) for _ in range(len(typed) + 1)]
        costs[0][0] = 0
        # Only near the diagonal: no candidate is more than a few edits away.
        below, above = max(len(typed) - len(meant), 0) + 1, max(len(meant) - len(typed), 0) + 1
        for i in range(len(typed) + 1):
            for j in range(max(i - below, i == 0), min(i + above, len(meant)) + 1):
                costs[i][j] = self._best_step(costs, typed, meant, i, j)
        cost = costs[-1][-1]
        return cost + FIRST_LETTER * (first_wrong and cost > SOUND_ALIKE)

    def _best_step(self, costs: list[list[float]], typed: str, meant: str, i: int, j: int) -> float:
        """The cheapest way to have typed `typed[:i]` for `meant[:j]`."""
        key, wanted = typed[i - 1 : i], meant[j - 1 : j]
        steps = []
        if j:
            steps.append(
                costs[i][j - 1] + (UNDOUBLED if meant[j - 2 : j - 1] == wanted else MISSED_KEY)
            )
        if i:
            near = self._language.neighbours.get(key, "")
            before, after = typed[max(i - 2, 0) : i - 1], typed[i : i + 1]
            beside = (before and before in near) or (after and after in near)
            extra = DOUBLED if before == key else EXTRA_NEIGHBOUR if beside else EXTRA_KEY
            steps.append(costs[i - 1][j] + extra)
            if j:
                if key == wanted:
                    wrong = 0.0
                elif wanted in near:
                    wrong = NEIGHBOUR_KEY
                else:
                    wrong = VOWEL_FOR_VOWEL if key in _VOWELS and wanted in _VOWELS else WRONG_KEY
                steps.append(costs[i - 1][j - 1] + wrong)
                if i > 1 and j > 1 and key == meant[j - 2] and wanted == before:
                    steps.append(costs[i - 2][j - 2] + SWAPPED_KEYS)
        for last in {key, ""}:
            for right, wrongly in self._alikes.get(last, ()):
                if meant.endswith(right, 0, j) and typed.endswith(wrongly, 0, i):
                    steps.append(costs[i - len(wrongly)][j - len(right)] + SOUND_ALIKE)
        return min(steps)


def _accent_cost(typed: str, meant: str) -> float:
    differing = [key for key, wanted in zip(typed, meant, strict=True) if key != wanted]
    if not differing:
        return 0
    # Who types one accent seldom leaves out another by habit.
    lost = LOST_ACCENT if typed.isascii() else WRONG_ACCENT / 2
    return max(lost if key.isascii() else WRONG_ACCENT for key in differing)
