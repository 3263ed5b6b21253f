"""What kind of mistake a typed query holds."""

import string
from collections.abc import Sequence

from ..core.text import fold
from .pairs import Pair

KINDS = {
    "accents": "accents only",
    "spacing": "spacing",
    "letters": "letters",
    "unseen": "unseen characters",
    "none": "no error",
}
_NO_GAPS = str.maketrans("", "", " -'")


def error_kinds(pairs: Sequence[Pair]) -> list[str]:
    """A key of `KINDS` for each pair. It depends on no model, so that variants share their rows."""
    seen = set(string.ascii_lowercase + string.digits + " ")
    seen.update(*(fold(pair.right) for pair in pairs))
    return [_kind(pair, seen) for pair in pairs]


def _kind(pair: Pair, seen: set[str]) -> str:
    if not pair.misspelled:
        return "none"
    typed, right = fold(pair.typed), fold(pair.right)
    if typed == right:
        return "accents"
    if typed.translate(_NO_GAPS) == right.translate(_NO_GAPS):
        return "spacing"
    return "letters" if seen.issuperset(typed) else "unseen"
