"""Alternatives for a query that needs no translation but may hold a typo."""

from collections.abc import Sequence

from ..core.languages import language
from ..core.query import GUESS_WEIGHT, Token, render
from ..core.stages import Alternative, Group


def guess_groups(tokens: Sequence[Token], code: str) -> tuple[Group, ...]:
    """A group for each word with a guess, and one for the rest; none if the text says it all."""
    doubtful = [token for token in tokens if token.guess]
    if not doubtful or any(token.text in language(code).negations for token in tokens):
        return ()
    rest = render(t._replace(text=t.target or t.text) for t in tokens if not t.guess)
    groups = [Group(rest, (Alternative(rest, 1),))] if rest else []
    groups += [
        Group(token.text, (Alternative(token.text, 1), Alternative(token.guess, GUESS_WEIGHT)))
        for token in doubtful
    ]
    return tuple(groups)
