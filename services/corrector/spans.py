"""The parts of a query that a neural corrector may rewrite."""

from collections.abc import Callable, Iterator, Sequence

from ...core.query import Kind, Token, render


def spans(tokens: Sequence[Token], readable: Callable[[str], bool]) -> Iterator[slice]:
    """The longest runs of words whose text is `readable`, from the left.

    Codes, symbols and glossary entries lie between them, so no model can change those. A word
    that touches one, as in `#oferta` or `usb-3`, stays with it.
    """
    start = 0
    while start < len(tokens):
        end = start
        for word in _written_words(tokens, start):
            plain = all(token.kind is Kind.WORD for token in tokens[word])
            if not (plain and readable(render(tokens[start : word.stop]))):
                break
            end = word.stop
        if end > start:
            yield slice(start, end)
        start = end if end > start else next(_written_words(tokens, start)).stop


def _written_words(tokens: Sequence[Token], start: int) -> Iterator[slice]:
    """What stands between two spaces."""
    for end in range(start + 1, len(tokens) + 1):
        if end == len(tokens) or tokens[end].gap == " ":
            yield slice(start, end)
            start = end
