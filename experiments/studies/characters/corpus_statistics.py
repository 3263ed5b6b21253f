"""Tables 1 and 2: how large each corpus is, and how far each test set lies from the training."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from sacremoses import MosesTokenizer

from ....core.folders import fingerprint
from ..findings import Cell, Table
from ..workspace import Workspace
from .language_model import KneserNey
from .published import COUNTERPARTS, STATISTICS

TRAINING = "Training"
# Each with its digits.
_SIZE = {
    "Sentences": 0,
    "Tokens": 0,
    "Tokens a sentence": 1,
    "Type-token ratio": 2,
    "Vocabulary": 0,
    "Character types": 0,
}
_DISTANCE = {"3-gram KL divergence": 3, "OOV %": 2, "Perplexity": 0}


def statistics_tables(
    space: Workspace, training: Sequence[str], tests: Mapping[str, Sequence[str]]
) -> list[Table]:
    name = f"corpus-statistics-{fingerprint(training, tests)}"
    found = space.kept(name, lambda: corpus_statistics(training, tests))
    return [
        Table(
            "corpora",
            "The French side of each corpus (table 1)",
            ["Corpus", *_SIZE],
            _rows(found, [TRAINING, *tests], _SIZE),
            "Tokens are those of the Moses tokenizer, with their case. The type-token ratio falls"
            " as a corpus grows, so compare it only between corpora of like size.",
        ),
        Table(
            "distance",
            "Distance from the training text (table 2)",
            ["Corpus", *_DISTANCE],
            _rows(found, tests, _DISTANCE),
            "The divergence is of character 3-grams, in nats, with one added to each training"
            " count. OOV is the share of tokens that training never had. Perplexity is that of a"
            " Kneser-Ney word trigram model, with those tokens. The paper names neither its units"
            " nor its model, so compare the order of the rows rather than their values.",
        ),
    ]


def corpus_statistics(
    training: Sequence[str], tests: Mapping[str, Sequence[str]]
) -> dict[str, dict[str, float]]:
    tokenizer = MosesTokenizer("fr")

    def tokenized(texts: Sequence[str]) -> list[list[str]]:
        return [tokenizer.tokenize(text, escape=False) for text in texts]

    learned = tokenized(training)
    known = {word for words in learned for word in words}
    model, trigrams = KneserNey(learned), character_trigrams(training)
    found = {TRAINING: _size(training, learned)}
    for name, texts in tests.items():
        sentences = tokenized(texts)
        unseen = [word not in known for words in sentences for word in words]
        distance = (
            divergence(character_trigrams(texts), trigrams),
            100 * sum(unseen) / len(unseen),
            model.perplexity(sentences),
        )
        found[name] = _size(texts, sentences) | dict(zip(_DISTANCE, distance, strict=True))
    return found


def character_trigrams(texts: Iterable[str]) -> Counter[str]:
    return Counter(f" {text} "[at : at + 3] for text in texts for at in range(len(text)))


def divergence(test: Counter[str], training: Counter[str]) -> float:
    """Kullback and Leibler's. Adding one to the training counts keeps it finite."""
    size, smoothed_size = test.total(), training.total() + len(training.keys() | test.keys())
    return sum(
        count / size * math.log(count / size * smoothed_size / (training[item] + 1))
        for item, count in test.items()
    )


def _size(texts: Sequence[str], sentences: Sequence[Sequence[str]]) -> dict[str, float]:
    words = Counter(word for sentence in sentences for word in sentence)
    tokens, characters = words.total(), len(set("".join(texts)) - {" "})
    values = len(texts), tokens, tokens / len(texts), len(words) / tokens, len(words), characters
    return dict(zip(_SIZE, values, strict=True))


def _rows(
    found: Mapping[str, Mapping[str, float]], names: Iterable[str], columns: Mapping[str, int]
) -> list[list[str | Cell]]:
    """Each corpus, and under it the paper's that it stands for."""
    rows: list[list[str | Cell]] = []
    for name in names:
        shown = {name: found[name]}
        if theirs := COUNTERPARTS.get(name):
            published = zip(_SIZE | _DISTANCE, STATISTICS[theirs], strict=False)
            shown[f"Paper's {theirs}"] = dict(published)
        for label, values in shown.items():
            rows.append([label, *(Cell(values[c], digits) for c, digits in columns.items())])
    return rows
