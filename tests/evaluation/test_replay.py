import json

import pytest
from support import shopglot, write_table

from shopglot.assets import DEMO_CATALOG
from shopglot.core.errors import InputError, UnavailableError
from shopglot.evaluation import Pair, read_pairs, replay, score
from shopglot.pipeline import Pipeline, Query

DEMO_PAIRS = DEMO_CATALOG.with_name("pairs_es.tsv")
PAIRS = read_pairs(DEMO_PAIRS)[:60]
# Its right query is not right at all, so the corrector changes it.
DAMAGED = Pair("zapatilas de corer", "zapatilas de corer")


def test_a_gateway_gives_what_the_pipeline_gives(pipeline, gateway):
    pairs = [*PAIRS, DAMAGED]
    local = replay(pipeline, pairs, "es", "corrected-bpe", threads=2)
    assert replay(gateway, pairs, "es", "corrected-bpe") == local


def test_the_rightly_spelled_half_is_held_against_no_corrector(pipeline, gateway):
    [row] = replay(pipeline, [DAMAGED], "es", "default")
    assert row.right.corrected != row.uncorrected.corrected == DAMAGED.right
    assert (score([row])["damaged"], score([row])["right_equal"]) == (1, 0)

    unknown = score(replay(gateway, [*PAIRS, DAMAGED], "es", "default"))
    assert "right_equal" not in unknown.figures
    with pytest.raises(InputError, match="cannot stand for no corrector"):
        replay(gateway, [DAMAGED], "es", "default", uncorrected="corrected-bpe")


def test_each_query_is_asked_once_and_past_the_cache(gateway, monkeypatch):
    asked, search_batch = [], gateway.search_batch
    monkeypatch.setattr(gateway, "search_batch", lambda b: asked.extend(b) or search_batch(b))
    replay(gateway, [Pair("sila", "silla"), Pair("silla", "silla")] * 3, "es", "plain-bpe")
    assert [(query.text, query.bypass_cache) for query in asked] == [("sila", 1), ("silla", 1)]


def test_a_refused_query_is_a_counted_failure(pipeline):
    too_long = Pair("a" * 600, "b" * 600)
    scores = score(replay(pipeline, [too_long, Pair("silla", "silla")]))
    assert (scores.refused, scores["equal"], scores["fixed"], scores["damaged"]) == (2, 0, 0, 0)
    with pytest.raises(InputError, match=r"every query was refused: .*600 characters"):
        replay(pipeline, [too_long])


def test_degraded_answers_are_not_scored(demo_index, monkeypatch):
    def down(*_):
        raise UnavailableError("down")

    pipeline = Pipeline.open(demo_index)
    monkeypatch.setattr(pipeline.stages["corrector"], "run", down)
    with pytest.raises(UnavailableError, match="degraded"):
        replay(pipeline, PAIRS)


def test_a_model_swapped_during_a_run_is_noticed(pipeline, monkeypatch):
    def swapping(queries, search_batch=pipeline.search_batch):
        answers = search_batch(queries)
        answers[-1].fingerprints["translator"] = "another"
        return answers

    monkeypatch.setattr(pipeline, "search_batch", swapping)
    with pytest.raises(UnavailableError, match=r"translator's .* changed"):
        replay(pipeline, PAIRS[:5])


def test_score_on_searchs_outputs_agrees_with_eval(pipeline, stack, tmp_path):
    def outputs(text):
        [answer] = pipeline.search_batch([Query(text, "es", "corrected-bpe")])
        return answer.translation.upper(), " ".join(answer.product_ids), answer.corrected

    fields = ("translation", "ids", "corrected")
    header = (*Pair._fields, *(f"{side}_{f}" for side in ("typed", "right") for f in fields))
    rows = [(*pair, *outputs(pair.typed), *outputs(pair.right)) for pair in PAIRS]
    path = write_table(tmp_path / "outputs.tsv", header, *rows)
    scored = json.loads(shopglot("score", path, "--json").stdout)
    assert 0 < scored["fixed"] <= 1
    for where in (("--catalog", DEMO_CATALOG), ("--gateway", stack.address)):
        ran = shopglot("eval", path, "--variant", "corrected-bpe", "--json", *where)
        evaluated = json.loads(ran.stdout)
        for name in ("equal", "consistency", "pseudo_success", "ndcg", "fixed", "damaged", "chrf"):
            assert evaluated[name] == pytest.approx(scored[name])


def test_eval_prints_judged_relevance_and_the_kinds(pipeline, tmp_path):
    best = pipeline.search("lampara").product_ids[0]
    pairs = write_table(tmp_path / "p", ("typed", "right", "query_id"), ("lampara", "lámpara", "1"))
    qrels = write_table(tmp_path / "q", ("query_id", "product_id", "relevance"), ("1", best, "3"))
    lines = shopglot("eval", pairs, "--qrels", qrels).stdout.splitlines()
    assert "1.000" in next(line for line in lines if line.startswith("judged_ndcg"))
    assert any("accents only" in line for line in lines)

    refused = shopglot("eval", DEMO_PAIRS, "--qrels", qrels)
    assert (refused.returncode, refused.stdout) == (2, "")
    assert refused.stderr == "shopglot: no pair has a query_id that the judgments have\n"


def test_score_says_what_it_could_not_measure(tmp_path):
    header = ("typed", "right", "typed_translation", "right_translation")
    ran = shopglot("score", write_table(tmp_path / "o", header, "abxx"), "--json")
    scored = json.loads(ran.stdout)
    assert (scored["equal"], scored["ndcg"], "fixed" in scored) == (1, None, False)
    assert "nothing here measures quality" in ran.stderr
