"""Weighing each word's translations anew, by the catalog and the log."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from ...core.phrases import Entry, PhraseTable
from .titles import Titles

Table = dict[str, Entry]  # by key

# The shipped shares say how the average shop words a thing. This shop may use any of the wordings,
# so the shares are evened out, and what its titles lack is marked down.
_EVENING = 0.3
_HALF_SUPPORT = 3.0  # the titles at which a translation keeps half its weight
_UNSEEN = 0.3
_CHANCE_CLOSENESS = 0.01
_TELLING_CLOSENESS = 0.05
_MOST_CONTEXTS = 20
_MOST_TRANSLATIONS = 6


def read_entries(path: Path) -> Table:
    table = PhraseTable(path)
    return {key: entry for key in table if (entry := table.get(key))}


def entry_of(evidence: int, weights: Iterable[tuple[str, float]], titles: Titles) -> Entry:
    """The heaviest translations as shares. Of those that search takes for one, the heaviest."""
    best: dict[tuple[str, ...], tuple[str, float]] = {}
    for text, weight in sorted(weights, key=lambda pair: -pair[1]):
        best.setdefault(titles.stems(text), (text, weight))
    kept = list(best.values())[:_MOST_TRANSLATIONS]
    total = sum(weight for _, weight in kept)
    return Entry(evidence, tuple((text, weight / total) for text, weight in kept))


def contexts_of(queries: Iterable[Sequence[str]]) -> dict[str, list[str]]:
    """For each key, the keys that shoppers most often type with it."""
    beside: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for keys in queries:
        for key in keys:
            beside[key].update(other for other in keys if other != key)
    return {
        key: [other for other, _ in others.most_common(_MOST_CONTEXTS)]
        for key, others in beside.items()
    }


def reweighed(table: Table, titles: Titles, contexts: Mapping[str, Sequence[str]]) -> Table:
    """An entry stays as it is if the catalog has none of its translations."""
    fitted = dict(table)
    for key, (evidence, translations) in table.items():
        texts = [text for text, _ in translations]
        if len(texts) > 1 and any(map(titles.support, texts)):
            beside = [table[other] for other in contexts.get(key, ()) if other in table]
            fits = _fits(texts, beside, titles)
            weights = (
                (text, share**_EVENING * _stocked(text, titles) * fits[text])
                for text, share in translations
            )
            fitted[key] = entry_of(evidence, weights, titles)
    return fitted


def goes_with(text: str, keys: Iterable[str], table: Table, titles: Titles) -> bool:
    """Whether titles often have `text` together with the translation of one of `keys`."""
    others = (table[key].translations[0][0] for key in keys if key in table)
    return any(titles.closeness(text, other) >= _TELLING_CLOSENESS for other in others)


def _stocked(text: str, titles: Titles) -> float:
    support = titles.support(text) + _UNSEEN
    return support / (support + _HALF_SUPPORT)


def _fits(texts: Sequence[str], beside: Sequence[Entry], titles: Titles) -> dict[str, float]:
    """How well each text goes, in titles, with the words typed beside its source. 1 at best."""
    totals = dict.fromkeys(texts, 1.0)
    for _, others in beside:
        closeness = {
            text: _CHANCE_CLOSENESS
            + sum(share * titles.closeness(text, other) for other, share in others[:3])
            for text in texts
        }
        for text in texts:
            totals[text] += closeness[text] / max(closeness.values())
    return {text: total / (1 + len(beside)) for text, total in totals.items()}
