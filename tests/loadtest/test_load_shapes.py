import math
from collections import Counter
from itertools import islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shopglot.core.errors import InputError
from shopglot.loadtest.mixes import for_each_variant, read_queries, zipf
from shopglot.loadtest.plan import MAX_RATE, Plan
from shopglot.loadtest.rate_search import next_rate
from shopglot.loadtest.schedule import due_times


@pytest.mark.parametrize(
    ("content", "queries"),
    [
        ('mesa\n\nsilla, roja\ntubo 1/2"\n', ["mesa", "silla, roja", 'tubo 1/2"']),
        ("right\tTyped\nmesa\tmesaa\nsilla\t\n", ["mesaa"]),
        ('"typed","right"\n"silla, roja",silla\n', ["silla, roja"]),
        ("typed labels\nmesa\n", ["typed labels", "mesa"]),
    ],
)
def test_queries_come_from_a_list_or_a_typed_column(tmp_path, content, queries):
    (tmp_path / "queries").write_text(content)
    assert read_queries(tmp_path / "queries") == queries


@pytest.mark.parametrize("content", ["\n", "typed\tright\n"])
def test_a_file_without_queries_is_refused(tmp_path, content):
    (tmp_path / "queries").write_text(content)
    with pytest.raises(InputError, match="holds no queries"):
        read_queries(tmp_path / "queries")


def test_zipf_draws_follow_rank_and_seed():
    texts = ["second", "top", "third", "top"]
    draws = list(islice(zipf(texts, 1.0, seed=1), 11_000))
    assert Counter(draws) == pytest.approx({"top": 6000, "second": 3000, "third": 2000}, rel=0.06)
    assert list(islice(zipf(texts, 1.0, seed=1), 50)) == draws[:50]
    assert list(islice(zipf(texts, 1.0, seed=2), 50)) != draws[:50]


def test_variants_get_the_same_queries_and_take_turns():
    assert list(for_each_variant("xy", "AB")) == [("x", "A"), ("x", "B"), ("y", "B"), ("y", "A")]


@given(st.floats(0.1, 200), st.floats(0.1, 200), st.floats(0.1, 10))
def test_a_ramp_is_due_in_order_at_the_stated_rates(first, last, seconds):
    times = list(due_times(first, seconds, last))
    assert times == sorted(times) and times[0] == 0 and times[-1] < seconds
    assert len(times) == pytest.approx((first + last) / 2 * seconds, abs=1.001)
    in_first_half = sum(due < seconds / 2 for due in times)
    assert in_first_half == pytest.approx((3 * first + last) / 8 * seconds, abs=1.001)


def test_poisson_gaps_are_exponential():
    times = list(due_times(1000, 10, poisson_seed=0))
    long_gaps = sum(times[at] - times[at - 1] > 0.001 for at in range(1, len(times)))
    assert len(times) == pytest.approx(10_000, rel=0.03)
    assert long_gaps / len(times) == pytest.approx(1 / math.e, abs=0.02)


@given(st.floats(0, 2 * MAX_RATE), st.floats(1, 1000))
def test_the_rate_search_ends_within_a_tenth_of_capacity(capacity, rate):
    held = {}
    while rate:
        assert rate not in held and len(held) < 25
        held[rate] = rate <= capacity
        rate = next_rate(held)
    best = max((rate for rate in held if held[rate]), default=None)
    assert best is None if capacity < 1 else best >= min(capacity, MAX_RATE) / 1.1


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"rate": 0}, "--rate"),
        ({"rate": math.nan}, "--rate"),
        ({"duration": math.inf}, "--duration"),
        ({"concurrency": 2, "rate": 5}, "--concurrency"),
        ({"concurrency": 2, "arrivals": "poisson"}, "--arrivals"),
        ({"ramp_to": 9, "hold_p99": 5}, "--ramp-to"),
    ],
)
def test_a_plan_that_makes_no_sense_is_refused(options, named):
    with pytest.raises(InputError, match=named):
        Plan("unused", **options)
