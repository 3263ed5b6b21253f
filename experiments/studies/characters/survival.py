"""How often what should be copied, such as a hashtag or a name, reaches the translation whole."""

import re
import string
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ....evaluation.bootstrap import Figure
from ....evaluation.formulas import ratio
from ....training.examples import Pair
from .measures import resampled
from .translations import Outputs
from .ugc import EMOJI, NAME, Span

_URL = re.compile(r"https?://\S*[\w/]")
_TAGS = {"Hashtags": re.compile(r"(?<!\w)#\w+"), "Mentions": re.compile(r"(?<!\w)@\w+")}


class Item(NamedTuple):
    source: str  # the sentence
    text: str


def holds(sentence: str, text: str) -> bool:
    """In any case, but not as a part of a longer word."""
    before, after = r"(?<!\w)" * text[0].isalnum(), r"(?!\w)" * text[-1].isalnum()
    return bool(re.search(before + re.escape(text) + after, sentence, re.IGNORECASE))


def items_to_copy(pairs: Sequence[Pair], spans: Iterable[Span]) -> dict[str, list[Item]]:
    """By their sort. Only what the reference keeps counts: it translates many hashtags."""
    found: dict[str, list[tuple[Pair, str]]] = {
        sort: [(pair, tag) for pair in pairs for tag in pattern.findall(_URL.sub(" ", pair[0]))]
        for sort, pattern in _TAGS.items()
    }
    found["URLs"] = [(pair, url) for pair in pairs for url in _URL.findall(pair[0])]
    found |= {"Names with a capital": [], "Names in lower case": [], "Emoji and smileys": []}
    for sentence, kind, text in spans:
        if kind == EMOJI:
            found["Emoji and smileys"].append((sentence, text))
        elif kind == NAME:
            sort = "Names in lower case" if text.islower() else "Names with a capital"
            found[sort].append((sentence, text.strip(string.punctuation + " …")))
    return {
        sort: [Item(source, text) for (source, target), text in own if text and holds(target, text)]
        for sort, own in found.items()
    }


def percent_surviving(outputs: Outputs, items: Sequence[Item]) -> Figure:
    """A few names recur very often, so the occurrences of each are resampled together."""
    counts = [(100 * holds(outputs[item.source], item.text), 1) for item in items]
    return resampled(counts, ratio, [item.text.casefold() for item in items])
