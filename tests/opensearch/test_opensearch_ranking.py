"""OpenSearch must answer as the embedded engine does."""

import pytest
from support import write_table

from shopglot.assets import DEMO_CATALOG
from shopglot.core.errors import InputError
from shopglot.core.stages import Alternative, Group, SearchTask
from shopglot.services.search.catalog import read_catalog
from shopglot.services.search.engine import SearchEngine
from shopglot.services.search.opensearch.location import Location

pytestmark = pytest.mark.opensearch

PRODUCTS = {
    "both": ("Sofa Couch Large", ""),
    "couch": ("Couch Large", ""),
    "sofa": ("Sofa Large", ""),
    "fan-lit": ("Ceiling Fan with Light", ""),
    "fan-plain": ("Ceiling Fan", ""),
    "fan-unlit": ("Ceiling Fan, No Light Bulb but Light Mount", ""),
    "drill": ("Cordless Drill", "DR-5501"),
    "case": ("Case for DR-5501", "DR-5502"),
    "é" * 256: ("Teapot “ñ” 🌸", ""),
} | {f"mug-{number:02}": ("Red Mug", "") for number in reversed(range(40))}


@pytest.fixture(scope="module")
def engine_on(server, admin, tmp_path_factory):
    """On three shards, whose own statistics and order must not show."""
    from shopglot.services.search.opensearch.loader import Loader

    template = {"index_patterns": ["sharded-*"], "template": {"settings": {"number_of_shards": 3}}}
    admin.indices.put_index_template(name="sharded", body=template)

    def engine_on(catalog):
        folder = tmp_path_factory.mktemp("sharded-")
        index = Loader(Location(url=server.url, alias=folder.name)).load(catalog, folder)
        assert admin.count(index=index)["_shards"]["total"] == 3
        return SearchEngine(folder)

    return engine_on


@pytest.fixture(scope="module")
def engine(engine_on, tmp_path_factory):
    rows = [(product, *fields) for product, fields in PRODUCTS.items()]
    path = write_table(tmp_path_factory.mktemp("catalog") / "c.tsv", ("id", "title", "sku"), *rows)
    return engine_on(read_catalog(path))


def found(engine, text, *groups):
    return list(engine.run([SearchTask(text, groups)]).results[0].product_ids)


def group(negated=False, **weights):
    return Group("source", tuple(Alternative(*sense) for sense in weights.items()), negated)


def test_a_group_scores_by_its_best_member_not_their_sum(engine):
    assert found(engine, "sofa", group(sofa=1, couch=1)) == ["couch", "sofa", "both"]


def test_weights_order_the_alternatives(engine):
    assert found(engine, "sofa", group(sofa=1, couch=0.3)) == ["sofa", "both", "couch"]
    assert found(engine, "couch", group(couch=1, sofa=0.3)) == ["couch", "both", "sofa"]


def test_a_negation_drops_products_unless_they_say_that_they_lack_it(engine):
    expected = {"fan-plain", "fan-unlit"}
    assert set(found(engine, "fan", group(fan=1), group(negated=True, light=1))) == expected
    assert set(found(engine, "fan without light")) == expected


def test_an_exact_sku_comes_before_a_title_that_mentions_it(engine):
    assert found(engine, "DR-5501") == ["drill", "case"]


def test_ties_go_by_product_id(engine):
    assert found(engine, "red mug") == [f"mug-{number:02}" for number in range(16)]


def test_a_batch_keeps_its_order_and_has_matches_only(engine):
    tasks = [SearchTask(text) for text in ("zebra", "cordless", "", '* "}\n{"', "teapot")]
    tasks.append(SearchTask("", (group(negated=True, ceiling=1),)))
    hits = [hits.product_ids for hits in engine.run(tasks).results]
    assert hits == [(), ("drill",), (), (), ("é" * 256,), ()]


def test_titles_and_notes_come_when_asked_for(engine):
    plain, full = engine.run([SearchTask("teapot"), SearchTask("teapot", (), True, True)]).results
    assert (plain.titles, plain.notes) == ((), ())
    assert full.titles == (PRODUCTS["é" * 256][0],)
    assert "the catalog supports teapot" in full.notes[0]


def test_the_demo_catalog_ranks_as_in_the_embedded_engine(engine_on, demo_index):
    catalog = read_catalog(DEMO_CATALOG)
    titles = catalog.fields["title"][:: len(catalog.ids) // 200]
    tasks = [SearchTask(" ".join(title.split()[1:4])) for title in titles]
    remote, embedded = engine_on(catalog).run(tasks), SearchEngine(demo_index).run(tasks)
    pairs = [
        (a.product_ids, b.product_ids)
        for a, b in zip(remote.results, embedded.results, strict=True)
    ]
    assert all(len(a) == len(b) for a, b in pairs)
    # Lucene rounds the weights, so near ties may change places.
    assert sum(len({*a} & {*b}) for a, b in pairs) > 0.97 * sum(len(b) for _, b in pairs) > 0
    assert sum(a[:1] == b[:1] for a, b in pairs) > 0.95 * len(pairs)
    assert remote.fingerprint != embedded.fingerprint


def test_a_query_past_the_clause_limit_is_its_own_fault(load):
    words = [str(number) for number in range(600)]
    load({word: f"Part {word}" for word in words})
    senses = (Group(word, (Alternative(f"part {word}", 1),)) for word in words)
    with pytest.raises(InputError, match="too many terms"):
        found(SearchEngine(load.folder), "part", *senses)
