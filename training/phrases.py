"""Learning a phrase table from aligned queries, the written vocabulary and dictionaries."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import Stemmer
from wordfreq import zipf_frequency

from ..core.languages import language
from ..core.models import writing_model
from ..core.phrases import PHRASES_FILE, Entry, phrase_key, word_key, write_phrases
from ..core.query import words_of
from ..core.text import fold
from .alignment import Sentence, align
from .corpora import Corpora

# What one occurrence counts for.
_QUERY = 1.0
_TERM_PART = 0.5
_RETAIL = 0.4
_TERM = 4.0
_SENSE = 0.25

_LONGEST_SOURCE = 3
_LONGEST_TARGET = 4
_LEAST_PHRASE_COUNT = 1.9  # a phrase seen in one query is no idiom
_RAREST_HEADWORD = 1.3
_MOST_TRANSLATIONS = 6
_LEAST_SHARE = 0.02


def write_phrase_table(corpora: Corpora, out: Path) -> None:
    counts = _Counts(corpora)
    counts.add_vocabulary()
    counts.add_aligned()
    counts.add_dictionary()
    with writing_model(out, corpora.sources.manifest("phrases", "en")) as draft:
        write_phrases(draft / PHRASES_FILE, dict(counts.entries()))


class _Counts:
    def __init__(self, corpora: Corpora) -> None:
        self._corpora, self._language = corpora, corpora.language
        self._counts: defaultdict[str, defaultdict[str, float]] = defaultdict(
            lambda: defaultdict(float)
        )
        self._stem = Stemmer.Stemmer("en").stemWord
        self._fillers = language("en").function_words

    def add(self, source: str, target: str, count: float) -> None:
        key = phrase_key(words_of(source), self._language)
        if key and target and not any(map(str.isdigit, key)):
            self._counts[key][target] += count

    def add_vocabulary(self) -> None:
        for sources, targets in self._corpora.sources.vocabulary():
            for source_rank, source in enumerate(sources):
                for target_rank, target in enumerate(targets):
                    count = _TERM / (1 + source_rank / 3) / (1 + target_rank)
                    for form in {source, self._corpora.inflections.plural(source)}:
                        self.add(form, target, count / (1 if form == source else 8))
        for name in self._corpora.sources.names:
            self.add(name, fold(name), _TERM / 2 if " " in name else _QUERY)

    def add_aligned(self) -> None:
        corpora = self._corpora
        weighted = [
            *((*pair, _QUERY) for pair in corpora.queries),
            *(
                (source, targets[0], _TERM_PART)
                for s, targets in corpora.sources.vocabulary()
                for source in s
            ),
            *((*pair, _RETAIL) for pair in corpora.retail),
        ]
        rows = [
            (phrase_key(words_of(source), self._language).split(), target.split(), weight)
            for source, target, weight in weighted
        ]
        sentences = [Sentence(s, [self._stem(word) for word in t], w) for s, t, w in rows]
        # Dictionary entries only steer the alignment of rare words.
        steering = [
            Sentence(
                [word_key(source, self._language)], [self._stem(w) for w in target.split()], _SENSE
            )
            for source, targets in corpora.senses.items()
            if source.isalpha()
            for target in targets
        ]
        for (source, target, weight), links in zip(rows, align(sentences + steering), strict=False):
            for key, phrase in self._phrases(source, target, links):
                self._counts[key][phrase] += weight

    def add_dictionary(self) -> None:
        corpora = self._corpora
        for source, targets in corpora.senses.items():
            shopped = any(corpora.english[target] for target in targets)
            if shopped or zipf_frequency(source, self._language.code) >= _RAREST_HEADWORD:
                forms = {source, *corpora.inflections.forms.get(source, ())}
                for form in {
                    phrase_key(words_of(form), self._language): form for form in sorted(forms)
                }.values():
                    for rank, target in enumerate(targets[:4]):
                        self.add(form, target, _SENSE / (1 + rank))

    def entries(self) -> Iterator[tuple[str, Entry]]:
        for key, targets in self._counts.items():
            total = sum(targets.values())
            translations = self._merged(targets, total)
            if self._is_negation(key, translations[0][0]):
                continue
            if (
                " " not in key
                or (total >= _LEAST_PHRASE_COUNT)
                or self._is_idiom(key, translations[0][0])
            ):
                yield key, Entry(min(int(total + 0.3), 99), translations)

    def _phrases(
        self, source: Sequence[str], target: Sequence[str], links: Sequence[tuple[int, int]]
    ) -> Iterator[tuple[str, str]]:
        """The spans that no link leaves."""
        links = [(i, j) for i, j in links if target[j] not in self._fillers]
        linked = {i for i, _ in links}
        for start in range(len(source)):
            for end in range(start + 1, min(start + _LONGEST_SOURCE, len(source)) + 1):
                span = source[start:end]
                inside = [j for i, j in links if start <= i < end]
                opens = start in linked or span[0] in self._language.negations
                if not (inside and opens and end - 1 in linked) or any(
                    map(str.isdigit, "".join(span))
                ):
                    continue
                first, last = min(inside), max(inside)
                leaks = any(first <= j <= last and not start <= i < end for i, j in links)
                if not leaks and last - first < _LONGEST_TARGET:
                    yield " ".join(span), " ".join(target[first : last + 1])

    def _merged(self, targets: dict[str, float], total: float) -> tuple[tuple[str, float], ...]:
        """Search stems English, so `boot` and `boots` are one translation."""
        shares: Counter[str] = Counter()
        spellings: dict[tuple[str, ...], str] = {}
        for target in sorted(targets, key=lambda target: -targets[target]):
            stems = tuple(self._stem(word) for word in words_of(target))
            shares[spellings.setdefault(stems, target)] += targets[target] / total  # type: ignore[assignment]
        best = shares.most_common(_MOST_TRANSLATIONS)
        return (best[0], *(pair for pair in best[1:] if pair[1] >= _LEAST_SHARE))

    def _is_negation(self, key: str, translation: str) -> bool:
        """`sin grill` excludes and is left to the translator; `sin cable` names a thing."""
        negates = any(word in self._language.negations for word in key.split())
        return negates and " " in key and "without" in translation.split()

    def _is_idiom(self, key: str, translation: str) -> bool:
        """Whether a rare phrase says something that its words do not."""
        usual = {
            self._stem(word)
            for part in key.split()
            for target in self._counts.get(part, ())
            for word in target.split()
        }
        return all(self._corpora.english[word] for word in translation.split()) and not all(
            self._stem(word) in usual or word in self._fillers for word in translation.split()
        )
