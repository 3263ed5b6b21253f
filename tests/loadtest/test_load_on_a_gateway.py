import json
import signal
import threading
from dataclasses import replace

import pytest
from support import shopglot

from shopglot.assets import DEMO_CATALOG
from shopglot.loadtest.plan import Plan
from shopglot.loadtest.report import write_report
from shopglot.loadtest.runner import run_load_test
from shopglot.loadtest.target import unseen_tag, unseen_tags_miss
from shopglot.pipeline.stack import Stack, StackSettings

PAIRS = DEMO_CATALOG.with_name("pairs_es.tsv")
TEXTS = [f"mesa {number}" for number in range(20)]
SERVICES = {"gateway", "corrector", "translator", "search"}


def load(stack, texts=TEXTS, progress=lambda line: None, **options):
    plan = Plan(stack.address, **{"duration": 0.5, "rate": 40} | options)
    return run_load_test(plan, texts, progress)


@pytest.fixture
def own_stack(demo_index):
    with Stack(StackSettings(demo_index, cache=False, languages=["es"])) as running:
        yield running


def test_the_command_prints_json_and_writes_a_report(stack, tmp_path, page):
    done = shopglot(
        *("loadtest", "--gateway", stack.address, "--queries", PAIRS, "--json", "--out", tmp_path),
        *("--duration", 2, "--rate", 10, "--ramp-to", 30, "--mix", "zipf", "--peak", 500),
        *("--variant", "default", "--variant", "plain-bpe"),
    )
    assert done.returncode == 0, done.stderr
    found = json.loads(done.stdout)
    assert found == json.loads((tmp_path / "results.json").read_text())
    assert (found["sent"], found["ok"], found["errors"]) == (40, 40, 0)
    assert 0 < found["p50_ms"] <= found["p99_ms"] and 0 < found["throughput"] <= 20.1
    assert [window["due_per_s"] for window in found["timeline"][:2]] == [15, 25]
    assert set(found["variants"]["default"]["stages"]) == SERVICES - {"gateway"}
    assert set(found["variants"]["plain-bpe"]["stages"]) == {"translator", "search"}
    assert set(found["services"]) == SERVICES and found["cores_for_peak"] > 0
    assert not any("CPU figures" in warning for warning in found["warnings"])
    assert "sent/s" in done.stderr

    page.goto((tmp_path / "report.html").as_uri())
    assert "40 of 40 requests" in page.inner_text(".verdict")
    assert page.locator("figure svg").count() == 5
    assert page.problems == []


def test_a_closed_loop_prints_tables(stack):
    done = shopglot(
        *("loadtest", "--gateway", stack.address, "--queries", PAIRS),
        *("--duration", 0.3, "--concurrency", 2),
    )
    assert done.returncode == 0, done.stderr
    assert "Closed loop with 2 callers" in done.stdout and "translator" in done.stdout


@pytest.mark.parametrize("mistake", ["--variant", "--lang", "--out"])
def test_a_mistake_is_one_line_before_any_load(stack, tmp_path, mistake):
    (tmp_path / "mine.txt").write_text("kept")
    value = tmp_path if mistake == "--out" else "nonsense"
    done = shopglot("loadtest", "--gateway", stack.address, "--queries", PAIRS, mistake, value)
    [line] = done.stderr.splitlines()
    assert done.returncode == 2 and str(value) in line


def test_cold_is_cold_again_and_deletes_nothing(stack, gateway):
    def hit_rate(cache):
        results = load(stack, cache=cache)
        assert results.shown.run.total.ok == len(TEXTS) and not results.cache_doubt
        return results.shown.run.total.cache_hit_rate

    assert [hit_rate(cache) for cache in ("warm", "cold", "cold", "bypass")] == [1, 0, 0, 0]
    assert gateway.search(TEXTS[0], "es", "default").cached


def test_a_cold_cache_fills_and_a_short_file_is_pointed_out(stack):
    results = load(stack, ["silla"], duration=1)
    assert 0 < results.shown.run.total.cache_hit_rate < 1
    assert any("40 times as many" in warning for warning in results.warnings())


def test_an_unseen_tag_changes_no_answer(gateway):
    tagged, plain = (gateway.search("lampara de escritoro", t) for t in (unseen_tag("es"), "es"))
    assert tagged.product_ids and tagged.to_json() == plain.to_json() | {"cached": False}


def test_a_gateway_that_ignores_the_tag_is_found_out(gateway):
    class Untagged:
        def search_batch(self, queries):
            return gateway.search_batch([query._replace(lang="es") for query in queries])

    assert not unseen_tags_miss(Untagged(), "es", "default")


def test_refused_queries_are_counted(stack):
    total = load(stack, ["mesa", "x" * 5000]).shown.run.total
    assert (total.ok, total.errors_by_status) == (10, {"INVALID_ARGUMENT": 10})


def test_a_p99_that_no_rate_holds_fails_the_command(stack, tmp_path):
    done = shopglot(
        *("loadtest", "--gateway", stack.address, "--queries", PAIRS, "--out", tmp_path),
        *("--duration", 0.1, "--rate", 4, "--hold-p99", 0.001),
    )
    assert done.returncode == 1 and "No rate held" in done.stdout
    found = json.loads((tmp_path / "results.json").read_text())
    assert [trial["rate"] for trial in found["rates_tried"]] == [4, 2, 1]


def test_a_search_reports_the_fastest_rate_that_held(stack, monkeypatch):
    monkeypatch.setattr("shopglot.loadtest.runner.holds", lambda total, _: total.sent <= 8)
    results = load(stack, duration=0.1, hold_p99=50)
    assert [trial.rate for trial in results.trials] == [40, 80, 160, 120, 100, 90, 85]
    assert results.highest_rate == results.shown.rate == 80


def test_markup_from_a_gateway_stays_text_in_the_report(stack, tmp_path, request):
    markup = "<img src=x onerror=alert(1)>"
    results = load(stack, duration=0.1)
    run = replace(results.shown.run, variants={markup: results.shown.run.total})
    trial = replace(results.shown, run=run, services={markup: results.shown.services["search"]})
    write_report(replace(results, trials=[trial]), tmp_path)
    page = request.getfixturevalue("page")  # only now: it runs an event loop of its own
    page.goto((tmp_path / "report.html").as_uri())
    assert page.get_by_text(markup).count() == 5  # three tables and two charts
    assert page.locator("img").count() == 0


def test_a_stall_shows(own_stack):
    """100 requests/s for 10 s, with the gateway paused for 2 s."""
    gateway = own_stack.processes["gateway"]
    resume = threading.Timer(2, gateway.send_signal, [signal.SIGCONT])
    seconds = iter(range(1, 1000))

    def pause_once(line):
        if next(seconds) == 3:
            gateway.send_signal(signal.SIGSTOP)
            resume.start()

    run = load(own_stack, progress=pause_once, rate=100, duration=10).shown.run
    assert run.total.sent == 1000
    assert run.total.p99_ms > 1800
    assert run.timeline[3].due_per_s == 100 and run.timeline[3].p50_ms > 1000


def test_degraded_answers_and_a_lost_gateway_are_counted_apart(own_stack):
    doomed = ["gateway", "corrector"]

    def kill_one_a_second(line):
        if doomed:
            own_stack.processes[doomed.pop()].kill()

    results = load(own_stack, progress=kill_one_a_second, duration=3)
    total = results.shown.run.total
    assert total.ok and total.degraded and total.errors_by_status["UNAVAILABLE"]
    assert total.ok + total.degraded + total.errors == 120
    warnings = " ".join(results.warnings())
    assert "degraded" in warnings and "CPU figures" in warnings
