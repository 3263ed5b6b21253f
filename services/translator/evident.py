"""Queries so plain that the phrase table alone translates them as well as the model would."""

from collections.abc import Sequence

from ...core.languages import Language
from ...core.query import Kind, Token
from ...core.text import fold
from .spans import Span

LEAST_EVIDENCE = 3
LEAST_SHARE = 0.6


def evident_translation(tokens: Sequence[Token], spans: Sequence[Span], language: Language) -> str:
    """Of one well-known term among names and codes; otherwise empty."""
    names = [span for span in spans if span.copied or span.translations[0][0] == fold(span.source)]
    terms = [span for span in spans if span not in names]
    if len(terms) > 1 or any(span.negated for span in spans):
        return ""
    for token in tokens:
        if token.kind is Kind.SYMBOL or (len(spans) > 1 and token.text in language.function_words):
            return ""
    for term in terms:
        text, share = term.translations[0]
        # The table files both numbers of a word together, and holds the translation of one.
        plural = bool(language.plural_ending.search(term.source.split()[0]))
        if term.evidence < LEAST_EVIDENCE or share < LEAST_SHARE or plural != text.endswith("s"):
            return ""
    return " ".join(span.translations[0][0] for span in (*names, *terms))
