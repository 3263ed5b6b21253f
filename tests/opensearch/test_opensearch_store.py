"""Filters on our own index, and rewrites for an index that shopglot did not build."""

import pytest

from shopglot.assets import DEMO_CATALOG
from shopglot.core.errors import InputError
from shopglot.core.stages import Alternative, Filters, Group, SearchTask, Selection
from shopglot.pipeline.engine_query import MAX_FIELDS, engine_query
from shopglot.services.search.catalog import read_catalog
from shopglot.services.search.engine import SearchEngine
from shopglot.services.search.opensearch.location import Location

pytestmark = pytest.mark.opensearch

FIELDS = ["name^2", "maker", "code", "grams"]
PRODUCTS = {
    "lit": {"name": "Ceiling Fan with Light", "maker": "Aero"},
    "bare": {"name": "Ceiling Fan without Light", "maker": "Aero"},
    "plain": {"name": "Ceiling Fans, Quiet", "maker": "Brisa"},
    "chair": {"name": "Office Chair", "code": "SILAS-7", "grams": 9000},
    "saddle": {"name": "Office Saddle"},
}


def group(negated=False, **weights):
    return Group("", tuple(Alternative(*pair) for pair in weights.items()), negated)


@pytest.fixture(scope="module")
def find(admin):
    english = {"type": "text", "analyzer": "english"}
    spare = {f"spare{number}": english for number in range(MAX_FIELDS)}
    own = {
        "name": english,
        "maker": english,
        "code": {"type": "keyword"},
        "grams": {"type": "long"},
    }
    admin.indices.create(index="their-own", body={"mappings": {"properties": own | spare}})
    for name, product in PRODUCTS.items():
        admin.index(index="their-own", id=name, body=product, refresh=True)

    def find(query):
        hits = admin.search(index="their-own", body={"query": query})["hits"]["hits"]
        return [hit["_id"] for hit in hits]

    return find


def test_a_rewrite_finds_products_in_a_stores_own_index(find, pipeline):
    def first(text):
        return find(pipeline.rewrite(text, fields=FIELDS).engine_query)[:1]

    assert first("sila de oficina") == first("SILAS-7") == ["chair"]
    assert first("ventiladr de techo brisa") == ["plain"]


def test_weights_and_negations_count(find):
    for chair, saddle, order in ((1, 0.2, ["chair", "saddle"]), (0.2, 1, ["saddle", "chair"])):
        assert find(engine_query("x", "x", [group(chair=chair, saddle=saddle)], FIELDS)) == order
    unlit = engine_query("x", "x", [group(fan=1), group(negated=True, light=1)], FIELDS)
    assert set(find(unlit)) == {"bare", "plain"}


@pytest.mark.parametrize("text", ["*", "name:*", 'cha* OR /.*/ "', "{{x}} \\ (", "_exists_:name"])
def test_a_shoppers_text_has_no_syntax(find, pipeline, text):
    assert find(engine_query(text, text, (), FIELDS)) == []
    assert find(pipeline.rewrite(text, "en", fields=FIELDS).engine_query) == []


@pytest.mark.parametrize("variant", ["default", "plain-bpe"])
def test_the_longest_query_fits_the_clause_limit(find, pipeline, variant):
    fields = ["name", *(f"spare{number}" for number in range(MAX_FIELDS - 1))]
    text = "office chair " + " ".join(map(str, range(145)))
    assert "chair" in find(pipeline.rewrite(text, "en", variant, fields=fields).engine_query)
    groups = [group(chair=1), *(group(**{f"w{n}": 1, f"v{n}": 0.5}) for n in range(200))]
    assert find(engine_query(text, text, groups, fields)) == ["chair"]


def test_filters_and_pages_agree_with_the_embedded_engine(server, alias, tmp_path, demo_index):
    from shopglot.services.search.opensearch.loader import Loader

    Loader(Location(url=server.url, alias=alias)).load(read_catalog(DEMO_CATALOG), tmp_path / "i")
    remote, embedded = SearchEngine(tmp_path / "i"), SearchEngine(demo_index)

    def page(engine, *selection):
        task = SearchTask("bath mat", selection=Selection(*selection, scores=True))
        return engine.run([task]).results[0]

    for filters in (
        Filters(categories=("bath",), in_stock=True, min_price=20.99, max_price=40.99),
        Filters(brands=("aquelle bay", "nobody")),
    ):
        found, expected = page(remote, 100, 0, filters), page(embedded, 100, 0, filters)
        assert 5 < len(expected.product_ids) < 100
        assert set(found.product_ids) == set(expected.product_ids)
        assert found.scores == pytest.approx(expected.scores, rel=0.01)
        assert page(remote, 3, 2, filters).product_ids == found.product_ids[2:5]


def test_a_filter_on_a_missing_field_is_refused(load):
    load({"1": "Mug"})
    task = SearchTask("mug", selection=Selection(filters=Filters(in_stock=True)))
    with pytest.raises(InputError, match="no stock to filter by"):
        SearchEngine(load.folder).run([task])
