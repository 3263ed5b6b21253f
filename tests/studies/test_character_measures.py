"""The figures of the French-English studies, on outputs whose right figures are known."""

from collections import Counter

import pytest
import sacrebleu
from rapidfuzz.distance import Levenshtein

from shopglot.core.unknowns import Verbatim
from shopglot.evaluation.formulas import ratio
from shopglot.experiments.studies.characters.char_vocabulary import by_unseen, halves
from shopglot.experiments.studies.characters.measures import (
    BLEU,
    CHRF,
    LENGTH_RATIO,
    cell,
    loss_cell,
    percent_lost,
    resampled,
)
from shopglot.experiments.studies.characters.noise_types import ends_of
from shopglot.experiments.studies.characters.survival import items_to_copy, percent_surviving
from shopglot.experiments.studies.characters.translations import Outputs, TextSet
from shopglot.experiments.studies.characters.ugc import Annotated, Contrast, Span


def system(translations):
    return Outputs("made up", {s: Verbatim(t, t, 1, 0) for s, t in translations.items()})


def mean(values, **options):
    return resampled([(value, 1) for value in values], ratio, **options)


def test_bleu_and_length_ratio_are_sacrebleus():
    outputs = ["The cat sat on a mat.", "It rains, again!"]
    references = ["The cat sat on the mat.", "It is raining again!"]
    theirs = sacrebleu.corpus_bleu(outputs, [references])
    assert BLEU.of(outputs, references).value == pytest.approx(theirs.score)
    assert LENGTH_RATIO.of(outputs, references).value == pytest.approx(theirs.ratio)


def test_a_small_gain_on_every_row_is_significant_unless_rows_are_few():
    assert cell(mean(range(1, 21)), mean(range(20))).verdict.outcome == "better"
    assert cell(mean([1, 2]), mean([0, 1])).verdict is None
    assert cell(mean([])).value is None


def test_one_sentence_with_many_variants_does_not_make_a_verdict():
    gains, clusters = [1] * 30 + [0] * 12, ["same"] * 30 + list(range(12))
    assert loss_cell(mean(gains)).verdict.outcome == "worse"
    assert loss_cell(mean(gains, clusters=clusters)).verdict.outcome == "tied"


def test_replacement_and_the_form_of_queries_count_in_a_score():
    outputs = Outputs("made up", {"thé 茶": Verbatim("Tea \ufffd.", "Tea 茶.", 3, 1)})
    queries = TextSet([("thé 茶", "tea 茶")], queries=True)
    assert outputs.score(CHRF, queries).value == 100
    assert outputs.unreplaced.score(CHRF, queries).value < 100
    assert outputs.score(CHRF, queries._replace(queries=False)).value < 100


def test_the_loss_to_noise_is_a_share_of_the_normalised_score():
    outputs = system({"chat": "cat", "cha": "cat", "chien": "dog", "chein": "xyz"})
    rows = [
        Contrast(("cha", "cat"), ("chat", "cat"), 1),
        Contrast(("chein", "dog"), ("chien", "dog"), 1),
    ]
    assert percent_lost(*outputs.contrast(CHRF, rows)).value == pytest.approx(50)


def test_plain_edit_distance_ranks_the_long_sentence_worst():
    sentences = [
        Annotated("un", "one", Counter({2: 1})),
        Annotated("deux mots", "two", Counter({9: 2})),
        Annotated("trois", "three of them, at length", Counter({10: 3})),
    ]
    outputs = system({"un": "one", "deux mots": "xxx", "trois": "three of them, at"})
    best, worst = ends_of(outputs, sentences, 1, Levenshtein.normalized_distance)
    assert (best["Missing diacritic"].value, best["Emoji"].value) == (1, 0)
    assert (worst["Emoji"].value, worst["All kinds in 1,000 words"].value) == (2, 1000)
    assert ends_of(outputs, sentences, 1, Levenshtein.distance).worst["Name"].value == 3


def test_only_what_the_reference_copies_has_to_survive():
    source = "@lou vive Brest, #mer #pluie :) http://a.example/#haut."
    pair = source, "@lou go Brest, #sea #pluie :) http://a.example/#haut."
    items = items_to_copy([pair], [Span(pair, 10, "Brest,"), Span(pair, 9, ":)")])
    outputs = system({source: "@louis go brest #pluie:) http://a.example/"})
    assert {
        item.text: percent_surviving(outputs, [item]).value
        for own in items.values()
        for item in own
    } == {"@lou": 0, "#pluie": 100, "http://a.example/#haut": 0, "Brest": 100, ":)": 100}


def test_sentences_are_grouped_by_unseen_characters():
    groups = by_unseen(TextSet([(s, "") for s in ("a", "a♥", "♥♥", "♥a☂♥")]), {"a"})
    assert {name: texts.sources for name, texts in groups.items()} == {
        "0": ["a"],
        "1": ["a♥"],
        "2 or more": ["♥♥", "♥a☂♥"],
    }


def test_a_sentence_and_its_longer_copy_share_a_half():
    openings = [f"{letter} comme dans un très long début" for letter in "abcdefghijkl"]
    first, second = halves(TextSet([(s + end, "") for s in openings for end in ("", " #fin")]))
    assert sorted(first.sources + second.sources)[::2] == openings
    for half in (first, second):
        assert half.sources
        assert half.sources[1::2] == [f"{source} #fin" for source in half.sources[::2]]
