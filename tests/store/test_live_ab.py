import asyncio
import json
import signal
import time
from collections import Counter

import pytest
from prometheus_client import REGISTRY
from serving.servers import get_json, until
from support import shopglot, write_table

from shopglot.core.errors import InputError
from shopglot.evaluation.live import read_live_log, summarise
from shopglot.pipeline import Query
from shopglot.pipeline.gateway import shadow
from shopglot.pipeline.live.experiment import Experiment

KEYS = [f"shopper-{number}" for number in range(4000)]
SETTINGS = """
name = "trial"
shadow = "corrected-bpe"
log = "live.jsonl"
split = {default = 3, plain-bpe = 1}
"""


def dealt(name="trial", **split):
    return list(map(Experiment(name=name, split=split).variant_for, KEYS))


def test_shoppers_are_split_by_weight_and_anew_for_each_name():
    counts = Counter(dealt(a=70, b=20, c=10, off=0))
    shares = {variant: count / len(KEYS) for variant, count in counts.items()}
    assert shares == pytest.approx({"a": 0.7, "b": 0.2, "c": 0.1}, abs=0.025)
    agreeing = sum(a == b for a, b in zip(dealt(a=1, b=1), dealt("next", a=1, b=1), strict=True))
    assert agreeing / len(KEYS) == pytest.approx(0.5, abs=0.03)


def test_raising_a_weight_moves_shoppers_only_to_that_variant():
    moves = zip(dealt(a=5, b=1, c=5), dealt(a=5, b=4, c=5), strict=True)
    assert {after for before, after in moves if before != after} == {"b"}


@pytest.mark.parametrize("line", ["split = {a = 0}", "split = {a = -1}", "shadows = 'a'"])
def test_faulty_settings_are_refused(tmp_path, line):
    (path := tmp_path / "ab.toml").write_text(f"name = 'trial'\n{line}")
    with pytest.raises(InputError, match=r"split|shadows"):
        Experiment.read(path)


def test_shadow_work_is_bounded_and_dropped_under_load(pipeline, monkeypatch):
    monkeypatch.setattr(shadow, "PATIENCE_SECONDS", 0.05)
    reported = []

    def dropped():
        return REGISTRY.get_sample_value("shopglot_shadow_queries_total", {"result": "dropped"})

    async def run():
        busy, before = shadow.Shadow(pipeline, is_idle=lambda: False), dropped()
        work = shadow.Shadowed(
            Query("silla"), True, time.monotonic(), lambda *a: reported.append(a)
        )
        for _ in range(shadow.MAX_WAITING + 10):
            busy.add(work)
        assert dropped() == before + 10
        await asyncio.to_thread(until, lambda: dropped() == before + shadow.MAX_WAITING + 10)

    asyncio.run(run())
    assert not reported


def test_a_run_splits_shadows_logs_and_is_scored(serve_all, pipeline, tmp_path):
    (settings := tmp_path / "ab.toml").write_text(SETTINGS)
    experiment, log = Experiment.read(settings), tmp_path / "live.jsonl"
    served = serve_all(f"--experiment={settings}")
    texts, keys = ("ventiladr de techo", "ventilador de techo"), KEYS[:12]
    for key in keys:
        for text in texts:
            answer = served.client.search(text, key=key)
            assert answer.variant == experiment.variant_for(key)
            assert answer.product_ids == pipeline.search(text, "es", answer.variant).product_ids
        assert (
            get_json(served.url, "/v1/rewrite", q="mesa", key=key)[1]["variant"] == answer.variant
        )
    assert served.client.search("silla", variant="plain-char", key="x").variant == "plain-char"
    until(lambda: log.read_text().count("\n") == 2 * 3 * len(keys))
    assert "shopper-" not in log.read_text()
    assert log.stat().st_mode & 0o777 == 0o600

    summary = json.loads(shopglot("score", log, "--live", "--json").stdout)
    shoppers = {name: found["shoppers"] for name, found in summary["variants"].items()}
    assert shoppers == Counter(map(experiment.variant_for, keys))
    assert (
        summary["variants"]["plain-bpe"]["corrected"]
        == 0
        < summary["variants"]["default"]["corrected"]
    )
    assert sum(found["requests"] for found in summary["shadows"]) == 3 * len(keys)
    assert "in the shadow of plain-bpe" in shopglot("score", log, "--live").stdout
    pairs = write_table(tmp_path / "pairs.tsv", ("typed", "right"), texts, ("nunca", "jamás"))
    scored = shopglot("score", log, "--live", "--pairs", pairs, "--variant=corrected-bpe", "--json")
    assert json.loads(scored.stdout).items() >= {"rows": 1, "fixed": 1, "ndcg": 1}.items()

    records = read_live_log(log)
    assert not summary["split_mismatch"]
    assert summarise([records[0].model_copy(update={"shopper": k}) for k in KEYS])["split_mismatch"]
    with log.open("a") as file:
        file.write('{"format": "shopglot-li')
    assert read_live_log(log) == records
    log.write_text('{"format": "shopglot-live", "format_version": 2}')
    with pytest.raises(InputError, match="upgrade shopglot"):
        read_live_log(log)

    settings.write_text("name = 'trial'\nsplit = {nothing = 1}")
    served.process.send_signal(signal.SIGHUP)
    until(lambda: served.logged("the experiment trial cannot run"))
    settings.write_text("name = 'trial'\nsplit = {plain-char = 1}")
    served.process.send_signal(signal.SIGHUP)
    until(lambda: served.client.search("silla").variant == "plain-char")
