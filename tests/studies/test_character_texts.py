"""Reading the annotated UGC, cutting long inputs, and the statistics of a corpus."""

import math
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import write_table

from shopglot.core.errors import InputError
from shopglot.experiments.studies.characters import ugc
from shopglot.experiments.studies.characters.corpus_statistics import (
    corpus_statistics,
    divergence,
)
from shopglot.experiments.studies.characters.language_model import END, START, KneserNey
from shopglot.experiments.studies.characters.pieces import pieces_of
from shopglot.experiments.studies.workspace import Workspace

WORDS = st.sampled_from("abcd")
COUNTS = st.lists(WORDS, min_size=1).map(Counter)


@pytest.mark.parametrize(
    ("text", "longest", "pieces"),
    [
        ("il pleut, je rentre", 19, ["il pleut, je rentre"]),
        ("Ah ! il pleut, je rentre", 20, ["Ah !", "il pleut, je rentre"]),
        ("Ah ! il pleut, je rentre", 18, ["Ah !", "il pleut,", "je rentre"]),
        ("un deux trois quatre", 12, ["un deux", "trois quatre"]),
        ("tu comprends ?", 12, ["tu", "comprends ?"]),
        ("prix 3,5 ou 4.5", 9, ["prix 3,5", "ou 4.5"]),
        ("ouiiiiii", 5, ["ouii", "iiii"]),
    ],
)
def test_a_long_text_is_cut_at_its_best_gaps(text, longest, pieces):
    assert pieces_of(text, longest) == pieces


@given(st.text("aé🙂 \n.,!»"), st.integers(1, 12))
def test_pieces_fit_and_lose_nothing(text, longest):
    pieces = pieces_of(text, longest)
    assert all(0 < len(piece) <= longest for piece in pieces)
    assert "".join(pieces).replace(" ", "") == "".join(text.split())


@pytest.mark.parametrize(
    ("annotation", "kinds"),
    [
        ("", {}),
        ("10-2:3[Petit Ours],2-5[été],2-7[où]", {10: 1, 2: 2}),
        ("4e1-1[tu es],13e12-4[bof]", {4: 1, 1: 1, 13: 1, 12: 1}),
        ("3-2[quoi]¸3-2[quoi]", {3: 1}),
        ("12-1[gagné,3-1]", {12: 1}),
    ],
)
def test_kinds_of_noise_are_read_from_an_annotation(annotation, kinds):
    assert ugc.kinds_in(annotation) == kinds


@given(st.lists(st.tuples(st.sets(st.integers(1, 13), min_size=1), st.text("ae1-:,[ "))))
def test_written_annotations_are_read_back(spans):
    written = (f"{'e'.join(map(str, k))}-{at}[{text}]" for at, (k, text) in enumerate(spans))
    assert ugc.kinds_in(",".join(written)) == Counter(k for kinds, _ in spans for k in kinds)


@pytest.mark.parametrize(
    ("annotation", "cause"), [("14-1[x]", "'14' is not a kind"), ("2-1[x", "an annotation is not")]
)
def test_a_faulty_annotation_is_refused_with_its_line(tmp_path, annotation, cause):
    (tmp_path / "ugc").mkdir()
    rows = ("source", "target", "source_annotation"), ("a", "b", "2-1[à]"), ("c", "d", annotation)
    write_table(tmp_path / "ugc/pmumt.tsv", *rows)
    with pytest.raises(InputError, match=f"line 3: {cause}"):
        ugc.read_annotated(Workspace(tmp_path, tmp_path))


def test_kneser_ney_by_hand():
    model = KneserNey([["a", "b"], ["c", "b"]])
    # Five different bigrams end in four words, and b ends two of them.
    unigram = (2 - 0.75 + 0.75 * 4 / 5) / 5
    bigram = 1 - 0.75 + 0.75 * unigram
    assert model.probability(("c", "b")) == pytest.approx(bigram)
    assert model.probability((START, "a", "b")) == pytest.approx(1 - 0.75 + 0.75 * bigram)
    unseen, end = 0.75 * 0.75 * (0.75 * 4 / 5) / 5, (1 - 0.75 + 0.75 * 4 / 5) / 5
    assert model.perplexity([["z"]]) == pytest.approx((unseen * end) ** -0.5)


@given(st.lists(st.lists(WORDS), min_size=1), st.tuples(*[WORDS | st.just(START)] * 2))
def test_probabilities_add_up_to_one_after_any_context(sentences, context):
    model, words = KneserNey(sentences), {END, "unseen"}.union(*sentences)
    assert sum(model.probability((*context, word)) for word in words) == pytest.approx(1)


@given(COUNTS, COUNTS)
def test_divergence_is_finite_and_never_negative(test, training):
    assert -1e-12 < divergence(test, training) < math.inf


def test_corpus_statistics_by_hand():
    assert divergence(Counter("ab"), Counter("aa")) == pytest.approx(math.log(2 / 3 * 2) / 2)
    training = ["J'ai un chat.", "J'ai un chien."]
    found = corpus_statistics(training, {"near": training, "far": ["jai un CHAT !"]})
    assert found["Training"] == {
        "Sentences": 2,
        "Tokens": 10,
        "Tokens a sentence": 5,
        "Type-token ratio": 0.6,
        "Vocabulary": 6,
        "Character types": 11,
    }
    assert (found["near"]["OOV %"], found["far"]["OOV %"]) == (0, 75)
    for distance in ("3-gram KL divergence", "Perplexity"):
        assert found["near"][distance] < found["far"][distance]
