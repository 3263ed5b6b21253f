import pytest
from scipy.stats import binomtest

from shopglot.core.errors import InputError
from shopglot.evaluation import Output, Pair, Row, Scoring, score
from shopglot.evaluation.bootstrap import wilson_interval

FIGURES = ("equal", "consistency", "pseudo_success", "ndcg", "chrf", "empty_rate")


def system(failures, seed=1, rows=400):
    """It fails on the rows numbered in `failures`."""
    good, bad = Output("desk lamp", ("1",)), Output("lanpara", ())
    pairs = [Pair(f"lanpara {at}", f"lámpara {at}", "desk lamp") for at in range(rows)]
    outputs = [Row(pair, bad if at in failures else good, good) for at, pair in enumerate(pairs)]
    return score(outputs, Scoring(seed=seed))


def outcomes(scores, baseline):
    return {scores.against(baseline)[name].outcome for name in FIGURES}


def test_a_system_ties_with_itself():
    verdicts = system(range(200)).against(system(range(200)))
    assert set(verdicts.values()) == {("tied", 0, 0, 0)}


def test_a_planted_loss_is_found_though_the_intervals_overlap():
    baseline, harmed = system(range(200)), system(range(208))
    assert harmed.figures["ndcg"].high > baseline["ndcg"]
    assert outcomes(harmed, baseline) == {"worse"}
    assert outcomes(baseline, harmed) == {"better"}


def test_as_many_wins_as_losses_are_a_tie():
    assert outcomes(system(range(200)), system(range(20, 221))) == {"tied"}


def test_one_row_is_too_few_to_win():
    verdict = system(range(199)).against(system(range(200)))["equal"]
    assert verdict.outcome == "tied"
    assert verdict.win_share == pytest.approx(1 - (399 / 400) ** 400, abs=0.05)


def test_intervals_are_seeded_and_as_wide_as_theory_says():
    figure = system(range(200)).figures["ndcg"]
    assert figure == system(range(200)).figures["ndcg"]
    assert list(figure.resampled) != list(system(range(200), seed=2).figures["ndcg"].resampled)
    assert (figure.low, figure.high) == pytest.approx((0.451, 0.549), abs=0.01)


@pytest.mark.parametrize(("hits", "rows"), [(0, 5), (5, 5), (30, 200)])
def test_shares_get_wilsons_interval(hits, rows):
    expected = binomtest(hits, rows).proportion_ci(method="wilson")
    assert wilson_interval(hits / rows, rows) == pytest.approx(tuple(expected), abs=1e-6)


@pytest.mark.parametrize("other", [{"seed": 2}, {"rows": 399}])
def test_unpaired_scores_are_not_compared(other):
    with pytest.raises(InputError, match="same pairs and the same seed"):
        system(()).against(system((), **other))
