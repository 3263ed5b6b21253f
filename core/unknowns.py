"""Outputs that hold unknown tokens, and putting the source's own text in their place."""

from collections.abc import Sequence
from typing import NamedTuple

UNKNOWN_MARK = "\ufffd"
UNKNOWN_TOKEN = "<unk>"


class Verbatim(NamedTuple):
    """A model's best output, as it wrote it."""

    text: str  # with UNKNOWN_MARK for each unknown token
    replaced: str  # with text from the source in place of each
    tokens: int
    unknowns: int


def with_replacements(
    output: Sequence[str],
    attention: Sequence[Sequence[float]],  # [output token, source token]
    source: Sequence[str],
    unseen: Sequence[int],  # the places of the source's unknown characters
    whole_words: bool = False,
) -> Verbatim:
    """Each unknown token becomes the source token that the model attended to most.

    An unknown character is sought first among the source's unknown ones, which are taken once
    each, and in their order if there are as many: attention over segments cannot tell them apart.
    """
    places = [at for at, token in enumerate(output) if token == UNKNOWN_TOKEN]
    marked, replaced, waiting = list(output), list(output), list(unseen)
    gap = "▁" * whole_words
    for at in places:
        if len(places) == len(unseen):
            chosen = waiting[0]
        else:
            chosen = max(waiting or unseen or range(len(source)), key=attention[at].__getitem__)
        if chosen in waiting:
            waiting.remove(chosen)
        marked[at] = gap + UNKNOWN_MARK
        replaced[at] = gap + source[chosen].removeprefix("▁")
    text, replaced_text = ("".join(t).replace("▁", " ").strip() for t in (marked, replaced))
    return Verbatim(text, replaced_text, len(output), len(places))


def joined(parts: Sequence[Verbatim]) -> Verbatim:
    return Verbatim(
        " ".join(part.text for part in parts),
        " ".join(part.replaced for part in parts),
        sum(part.tokens for part in parts),
        sum(part.unknowns for part in parts),
    )
