import json
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rank_bm25 import BM25Okapi
from support import write_catalog, write_table

from shopglot.assets import DEMO
from shopglot.core.errors import InputError
from shopglot.core.stages import Alternative, Group, SearchTask
from shopglot.core.tables import read_table
from shopglot.services.search.analysis import Analyzer
from shopglot.services.search.catalog import read_catalog
from shopglot.services.search.engine import SearchEngine
from shopglot.services.search.index_cache import index_of
from shopglot.services.search.indexer import K1, B, build_index
from shopglot.services.search.plan import Plan
from shopglot.services.search.planner import okapi_idf


@pytest.fixture
def engine_on(tmp_path):
    return lambda titles, *options: SearchEngine(
        index_of(write_catalog(tmp_path / "c.tsv", titles)), *options
    )


def found(engine, text, *groups):
    return list(engine.run([SearchTask(text, groups)]).results[0].product_ids)


def group(*alternatives, negated=False):
    return Group("", tuple(Alternative(*alternative) for alternative in alternatives), negated)


def test_the_kernel_in_okapi_mode_scores_as_rank_bm25_does(engine_on):
    rng = Random(0)
    # No plural, unit or compound among them, so that the analysis leaves them as they are.
    words = ["red", "oak", "lamp", "desk", "sofa", "rug", "mug", "fan", "tub", "pot", "bed", "mat"]
    titles = [
        rng.sample(words[:4], 3) + rng.sample(words[4:], rng.randint(0, 5)) for _ in range(300)
    ]
    engine = engine_on({f"{n:03}": " ".join(title) for n, title in enumerate(titles)}, "okapi")
    oracle, idf = BM25Okapi(titles, k1=K1, b=B), okapi_idf(engine.index)
    for _ in range(50):
        query = rng.sample(words[4:], rng.randint(1, 4))
        terms = map(engine.index.find, query)
        plan = Plan([[((term, idf(holders)),)] for term, holders in terms], [])
        [(products, scores)] = engine.backend.top([plan], 16)
        expected = oracle.get_scores(query)
        assert scores == pytest.approx(np.sort(expected)[::-1][:16], rel=1e-5)
        assert scores == pytest.approx(expected[products], rel=1e-5)


def test_the_reference_back_end_agrees_on_real_plans(pipeline, demo_index):
    kernel, reference = SearchEngine(demo_index, "okapi"), SearchEngine(demo_index, "rank-bm25")
    queries = read_table(DEMO / "pairs_es.tsv", ["typed"]).columns["typed"][::6]
    rewrites = [pipeline.rewrite(query) for query in [*queries, "ventilador de techo sin luz"]]
    plans = [kernel.planner.plan(SearchTask(r.translation, r.groups)) for r in rewrites]
    assert any(len(members) > 1 for plan in plans for members in plan.groups)
    for ours, theirs in zip(
        kernel.backend.top(plans, 16), reference.backend.top(plans, 16), strict=True
    ):
        assert ours[1] == pytest.approx(theirs[1], rel=1e-5)
        clear = [n for n, score in zip(*theirs, strict=True) if score > theirs[1][-1] * 1.0001]
        assert set(clear) <= set(ours[0])


@pytest.mark.parametrize("backend", ["kernel", "okapi", "rank-bm25"])
def test_only_matches_come_back_even_for_a_term_in_half_the_catalog(engine_on, backend):
    engine = engine_on({"a": "Red Mug", "b": "Blue Mug", "c": "Red Hat", "d": "Green Hat"}, backend)
    assert found(engine, "red") == ["a", "c"]
    assert found(engine, "sofa") == []


def test_ties_go_to_the_lower_id_whatever_the_files_order(engine_on):
    ids = [f"p{n:02}" for n in range(40)]
    shuffled = Random(1).sample(ids, len(ids))
    titles = {id_: "Oak Stool" if id_ < "p10" else "Ash Stool" for id_ in shuffled}
    assert found(engine_on(titles), "stool") == ids[:16]


def test_a_group_scores_by_its_best_member_not_their_sum(engine_on):
    engine = engine_on({"both": "Key Wrench Rack", "one": "Wrench Steel Rack", "x": "Key Ring Tag"})
    assert found(engine, "", group(("wrench", 1), ("key", 0.9)), group(("steel", 1)))[0] == "one"


def test_the_catalog_chooses_among_senses(engine_on):
    titles = {"1": "Kitchen Faucet", "2": "Brass Key", "3": "Kitchen Towel", "4": "Pipe Wrench"}
    senses = group(("spigot", 1), ("key", 0.5), ("faucet", 0.3))
    assert found(engine_on(titles), "", senses)[0] == "2"
    assert found(engine_on(titles), "", senses, group(("kitchen", 1)))[0] == "1"


def test_a_negation_excludes_unless_the_title_denies_it_too(engine_on):
    engine = engine_on({"1": "Microwave with Grill", "2": "Microwave", "3": "Microwave, No Grill"})
    assert found(engine, "", group(("microwave", 1)), group(("grill", 1), negated=True)) == [
        "3",
        "2",
    ]
    assert found(engine, "microwave without a grill") == ["3", "2"]


def test_a_title_does_not_match_what_it_is_without(engine_on):
    assert found(engine_on({"1": "Fan without Light", "2": "Quiet Fan with Light"}), "light") == [
        "2"
    ]


@pytest.mark.parametrize(
    "query", ['24" vanity', "24in vanity", "24 inch vanity", "vanity 24 inches"]
)
def test_a_size_matches_however_it_is_written(engine_on, query):
    titles = {
        "1": "Vanity 30 in. with 24 Knobs",
        "2": "Vanity 24 in. with 30 Knobs",
        "3": "24 ft. Vanity",
    }
    assert found(engine_on(titles), query)[0] == "2"


@pytest.mark.parametrize(
    ("query", "title", "rival"),
    [
        ("4x8 plywood", "Plywood 4 ft. x 8 ft.", "Plywood 8 ft. x 4 ft."),
        ("1-1/2 pipe", "Pipe 1-1/2 in.", "Pipe 1/2 in. x 1"),
        ("smt550 case", "Case for SM-T550", "Case for SM-T560 550"),
        ("showerhead", "Rain Shower Head", "Shower Curtain"),
        ("mice", "Wireless Mouse", "Rice Cooker"),
    ],
)
def test_other_spellings_of_sizes_codes_and_words(engine_on, query, title, rival):
    assert found(engine_on({"a": rival, "b": title}), query)[0] == "b"


def test_fields_count_by_their_weights(tmp_path):
    rows = [
        ("id", "title", "colour"),
        ("1", "Mug Cup", "teal"),
        ("2", "Teal Mug", ""),
        ("3", "Hat", ""),
    ]
    catalog = write_table(tmp_path / "c.tsv", *rows)
    for weights, expected in (
        ({}, ["2"]),
        ({"colour": 0.3}, ["2", "1"]),
        ({"colour": 5}, ["1", "2"]),
    ):
        assert found(SearchEngine(index_of(catalog, weights)), "teal") == expected


@given(st.text() | st.text('0123456789 ./x"-,inwft'))
def test_any_text_can_be_analysed_and_no_term_is_empty(text):
    terms = Analyzer("en").terms(text)
    assert all([*terms.words, *terms.pairs, *terms.sizes, *terms.lacking])


def test_an_index_is_memory_mapped_and_refused_when_damaged_or_newer(tmp_path):
    folder = tmp_path / "index"
    build_index(read_catalog(write_catalog(tmp_path / "c.tsv", {"1": "Oak Desk"})), folder)
    assert isinstance(SearchEngine(folder).index.products.base, np.memmap)

    np.save(folder / "products.npy", np.load(folder / "products.npy") + 7)
    with pytest.raises(InputError, match="damaged"):
        SearchEngine(folder)
    manifest = json.loads((folder / "manifest.json").read_text())
    (folder / "manifest.json").write_text(json.dumps(manifest | {"format_version": 99}))
    with pytest.raises(InputError, match="upgrade shopglot"):
        SearchEngine(folder)


def test_skipping_postings_never_changes_the_top(demo_index):
    engine, rng = SearchEngine(demo_index), Random(2)
    index = engine.index
    titles = [index.fields["title"][n].split() for n in range(0, len(index), 9)]

    def sense():
        return " ".join(
            rng.sample(title := rng.choice(titles), min(len(title), rng.randint(1, 2)))
        ), rng.random()

    tasks = [
        SearchTask(
            "",
            tuple(
                group(*(sense() for _ in range(rng.randint(1, 3))), negated=rng.random() < 0.1)
                for _ in range(5)
            ),
        )
        for _ in range(300)
    ]
    tasks += [SearchTask(" ".join(title[1:5])) for title in titles]
    plans = list(map(engine.planner.plan, tasks))
    # Nothing can be skipped when every product is wanted.
    for top, everything in zip(
        engine.backend.top(plans, 16), engine.backend.top(plans, len(index)), strict=True
    ):
        assert top == tuple(part[:16] for part in everything)


def test_the_thing_itself_ranks_above_its_accessories(engine_on):
    titles = {
        "1": "Ceiling Fan Light Switch",
        "2": "Large Nickel Indoor Ceiling Fan with Light Kit",
    }
    assert found(engine_on(titles), "ceiling fan with light") == ["2", "1"]
    assert found(engine_on(titles), "ceiling fan") == ["2", "1"]
