"""Cutting a text that is longer than any which a model learned from."""

import re

# The spaces to cut at, best first. French puts a space before some marks, which is a poor place.
_GAPS = tuple(
    map(re.compile, (r"(?<=[.!?…]) (?![.!?…»])", r"(?<=[,;:]) ", r" (?![.,;:!?…»])", r" "))
)


def pieces_of(text: str, longest: int) -> list[str]:
    """Of at most `longest` characters each. Every cut is at the best gap nearest the middle."""
    text = " ".join(text.split())
    if len(text) <= longest:
        return [text] if text else []
    middle = len(text) // 2
    found = ([match.start() for match in gap.finditer(text)] for gap in _GAPS)
    cut = min(next(filter(None, found), [middle]), key=lambda at: abs(at - middle))
    return pieces_of(text[:cut], longest) + pieces_of(text[cut:], longest)
