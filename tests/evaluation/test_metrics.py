import math

import pytest
import sacrebleu
from hypothesis import given, settings
from hypothesis import strategies as st

from shopglot.core.chrf import corpus_chrf
from shopglot.evaluation import Judgments, Output, Pair, Row, Scoring, score
from shopglot.evaluation.error_kinds import error_kinds
from shopglot.evaluation.ranking import judged_ndcg, overlap_ndcg

SECOND, THIRD = 1 / math.log2(3), 1 / 2  # the discounts of those ranks
IDS = st.lists(st.sampled_from("abcdefghijklmnopqrst"), unique=True)
TEXTS = st.lists(st.sampled_from(["red", "tv", "lamp,", '1/2"', "a"]), min_size=1).map(" ".join)


def row(typed, right, typed_out, right_out, reference="", **fields):
    return Row(Pair(typed, right, reference), Output(typed_out, **fields), Output(right_out))


# The expected values are what sacreBLEU 1.4.14's corpus_chrf gives.
@pytest.mark.parametrize(
    ("hypotheses", "references", "expected"),
    [
        (["tv"], ["tv"], 1.0),
        (["abc"], ["xyz"], 0.0),
        (["red running shoes"], ["running shoes red"], 0.825333),
        (["television set", "mug", "desk lamp"], ["tv", "mugs", "table lamp"], 0.225781082),
        (["", "hat"], ["cap", "hats"], 0.441389291),
        (["piñata 🎉 grande"], ["pinata 🎉"], 0.321321006),
    ],
)
def test_chrf_is_the_papers(hypotheses, references, expected):
    assert corpus_chrf(hypotheses, references) == pytest.approx(expected, abs=1e-8)


def test_robustness_uses_corpus_counts_of_the_misspelled_rows_only():
    scores = score(
        [
            row("zapatilas rojas", "zapatillas rojas", "red zapatilas", "red sneakers"),
            row("lampara", "lámpara", "lamp", "lamp"),
            row("saca corchos", "sacacorchos", "take corks", "corkscrew"),
            row("tasa", "taza", "rate", "mug"),
            row("silla", "silla", "chair", "chair"),
        ]
    )
    assert scores["equal"] == 0.25
    # Equations 1 and 2, worked out with sacreBLEU 1.4.14.
    assert scores["consistency"] == pytest.approx(0.246388267, abs=1e-8)
    assert scores["pseudo_success"] == pytest.approx(1.527220782, abs=1e-8)
    assert scores.by_kind["accents"]["equal"].value == 1
    assert scores.by_kind["letters"]["equal"].rows == 2
    assert "equal" not in scores.by_kind["none"]


@settings(max_examples=15)
@given(st.lists(st.tuples(TEXTS, TEXTS), min_size=1, max_size=6))
def test_reference_scores_cover_every_row(texts):
    hypotheses, references = zip(*texts, strict=True)
    scores = score([row("a", "a", found, wanted, wanted) for found, wanted in texts])
    assert scores["bleu"] == pytest.approx(sacrebleu.corpus_bleu(hypotheses, [references]).score)
    assert scores["chrf"] == pytest.approx(100 * corpus_chrf(hypotheses, references))
    assert scores["right_chrf"] == pytest.approx(100)


@pytest.mark.parametrize(
    ("found", "wanted", "expected"),
    [
        ("cba", "abc", 1),
        ("xa", "ab", SECOND / (1 + SECOND)),
        ("a", "abc", 1 / (1 + SECOND + THIRD)),
        ("xya", "ab", 0),  # ranks past the shorter list do not count
        ("q", "abcdefghijklmnopq", 0),  # nor does a 17th product
        ("", "a", 0),
        ("a", "", None),
    ],
)
def test_the_papers_ndcg(found, wanted, expected):
    assert overlap_ndcg(found, wanted) == pytest.approx(expected)


@given(IDS, IDS.filter(bool))
def test_ndcg_is_a_share(found, wanted):
    assert 0 <= overlap_ndcg(found, wanted) <= overlap_ndcg(wanted, wanted) == 1


def test_a_right_query_that_finds_nothing_is_left_out_of_ndcg_and_counted():
    pair, nothing, hit = Pair("a", "b"), Output("x", ()), Output("x", ("1",))
    scores = score([Row(pair, hit, hit), Row(pair, nothing, hit), Row(pair, nothing, nothing)])
    assert (scores["ndcg"], scores.figures["ndcg"].rows, scores.ndcg_left_out) == (0.5, 2, 1)
    assert scores["empty_rate"] == pytest.approx(2 / 3)


def test_judged_ndcg_gives_unjudged_products_nothing():
    found = Output("x", ("new", "fair", "best", "poor"))
    rows = [Row(Pair("a", "a", query_id=query), found, found) for query in ("1", "unjudged")]
    scores = score(rows, Scoring(Judgments({"1": {"best": 2, "fair": 1, "poor": 0}})))
    assert scores["judged_ndcg"] == pytest.approx((SECOND + 2 * THIRD) / (2 + SECOND))
    assert (scores["judged_share"], scores.figures["judged_ndcg"].rows) == (0.75, 1)
    assert judged_ndcg(["poor"], {"poor": 0}) is None


def test_the_net_effect_weighs_damage_by_the_traffic():
    def corrected(typed, right, typed_to, right_to):
        outputs = (Output(text, corrected=text) for text in (typed_to, right_to, right))
        return Row(Pair(typed, right), *outputs)

    rows = [
        corrected("sila", "silla", "silla", "silla"),
        corrected("mesz", "mesa", "mes", "mesa"),
        corrected("bota", "bota", "bola", "bola"),
        corrected("taza", "taza", "taza", "taza"),
    ]
    scores = score(rows, Scoring(misspelled_share=0.2))
    assert (scores["fixed"], scores["damaged"], scores["right_equal"]) == (0.5, 0.25, 0.75)
    assert scores["net_fixed"] == pytest.approx(0.2 * 0.5 - 0.8 * 0.25)
    assert scores["net_equal"] == pytest.approx(0.2 * 0.5 + 0.8 * 0.75)


def test_kinds_of_error():
    kinds = {
        ("lampara", "lámpara"): "accents",
        ("saca corchos", "sacacorchos"): "spacing",
        ("boucles d oreilles", "boucles d'oreilles"): "spacing",
        ("lanpara", "lámpara"): "letters",
        ("קיסא", "כיסא ק"): "letters",
        ("silla🌸", "silla"): "unseen",
        ("silla", "silla"): "none",
    }
    assert error_kinds([Pair(*pair) for pair in kinds]) == list(kinds.values())
