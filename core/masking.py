"""Placeholders for the spans that a neural model must copy, not translate.

A small model garbles codes and rare names. It sees one character in their place, learns where
that character belongs in the output, and the span is put back afterwards.
"""

from collections.abc import Sequence

# Two series, because a number and a name stand in different places of an English query.
CODE_MASKS = "①②③④⑤⑥"
NAME_MASKS = "ⓐⓑⓒⓓⓔⓕ"
MASKS = CODE_MASKS + NAME_MASKS
MAX_MASKS = len(CODE_MASKS)


class Masker:
    """Hands out the placeholders of one sentence and remembers what they stand for."""

    def __init__(self) -> None:
        self.spans: dict[str, str] = {}

    def has_room(self) -> bool:
        return len(self.spans) < MAX_MASKS

    def mask(self, span: str, series: str) -> str:
        placeholder = next(mask for mask in series if mask not in self.spans)
        self.spans[placeholder] = span
        return placeholder

    def unmask(self, words: Sequence[str]) -> list[str]:
        """Each span exactly once: a repeated or invented mask goes, a lost one comes first."""
        waiting = dict(self.spans)
        restored = [
            "".join(waiting.pop(letter, "") if letter in MASKS else letter for letter in word)
            for word in words
        ]
        return [*waiting.values(), *filter(None, restored)]
