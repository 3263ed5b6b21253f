import os
from pathlib import Path

import pytest

from shopglot.core.errors import InputError
from shopglot.core.reporting.hardware import describe_hardware
from shopglot.evaluation import Output, Pair, Row, score
from shopglot.experiments.compare import cost
from shopglot.experiments.compare.changes import changes
from shopglot.experiments.compare.comparison import Comparison, Contender, Plan
from shopglot.experiments.compare.probe import Job, Reading, gpu_used_mib
from shopglot.experiments.compare.recommendation import recommend
from shopglot.experiments.compare.thresholds import check, read_thresholds
from shopglot.pipeline.variants import Variant

GOOD, BAD = Output("desk lamp", ("1",)), Output("thing", ("2",))


def contender(name, failures, ms=1.0, right=GOOD):
    """It gets the typed query wrong on the rows numbered in `failures`."""
    rows = []
    for at in range(100):
        pair = Pair(f"lanpara {at}", f"lámpara {at}", "desk lamp")
        rows.append(Row(pair, BAD if at in failures else right, right, right))
    reading = Reading(1, {"total": [ms]}, 1, 1, 1, 2**20, None)
    return Contender(name, Variant(), [], score(rows), [reading])


def comparison(*contenders):
    return Comparison(Plan(Path(), []), contenders, "cpu", {}, describe_hardware())


@pytest.fixture(scope="module")
def baseline():
    return contender("old", range(50))


def test_of_equals_the_fastest_is_recommended(baseline):
    best, near = contender("best", range(10), ms=9), contender("near", range(11), ms=3)
    fast = contender("fast", range(30), ms=2)
    advice = recommend(comparison(baseline, best, near, fast))
    assert advice.headline == "Ship near"
    assert "best is tied on every deciding figure, at 3.0 times" in advice.reasons[-2]
    assert "fast is worse on net_chrf and net_ndcg" in advice.reasons[-1]


def test_one_answer_to_everything_is_not_recommended(baseline):
    constant = contender("constant", (), right=BAD)
    assert constant.against(baseline)["ndcg"].outcome == "better"
    assert recommend(comparison(baseline, constant)).headline == "Keep old"


def test_wins_and_losses(baseline):
    found = changes(contender("new", range(3, 52)), baseline)
    assert [c.pair.typed for c in found if not c.won] == ["lanpara 50", "lanpara 51"]
    assert [c.outputs for c in found if c.won] == [(BAD, GOOD)] * 3


def test_limits_hold_for_challengers_only(baseline):
    limits = read_thresholds(["ndcg=0.9", "ndcg=0.91"], ["p99_ms=5", "p50_ms=4.9"], ["chrf"])
    checks = check(comparison(baseline, contender("new", range(10), ms=5)), limits)
    assert [found.passed for found in checks] == [True, False, True, False, True]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"minima": ["ndgc=1"]}, "try ndcg"),
        ({"minima": ["ndcg"]}, "FIGURE=NUMBER"),
        ({"maxima": ["p99_ms=nan"]}, "FIGURE=NUMBER"),
        ({"no_worse": ["p99_ms"]}, "knows no figure"),
    ],
)
def test_a_faulty_threshold_is_refused(given, message):
    with pytest.raises(InputError, match=message):
        read_thresholds(**given)


def test_variants_take_turns_on_the_same_unrepeated_queries(monkeypatch):
    ran = []
    monkeypatch.setattr(cost, "_run", lambda job: ran.append(job) or job.variant)
    jobs = [Job("", name, "es", None, "cpu", "kernel") for name in "abc"]
    readings = cost.measure_rounds(jobs, list(map(str, range(99))), 2, 20, 1, lambda: None)
    assert "".join(job.variant for job in ran) == "abcbca"
    assert readings == [["a", "a"], ["b", "b"], ["c", "c"]]
    assert ran[0].alone == ran[2].alone != ran[3].alone
    assert len({*ran[0].warm_up, *ran[0].alone, *ran[0].batched}) == 28


@pytest.mark.parametrize(("script", "expected"), [("echo 300; echo 12", 312), ("exit 9", None)])
def test_gpu_memory_is_read_from_nvidia_smi(tmp_path, monkeypatch, script, expected):
    (tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\n{script}\n")
    (tmp_path / "nvidia-smi").chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    assert gpu_used_mib() == expected
