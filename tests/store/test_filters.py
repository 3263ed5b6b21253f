"""Filters, pages, titles and scores, from the catalog's file to each interface."""

import json
import math
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from serving.servers import get_json, until
from support import shopglot, write_catalog, write_table

from shopglot.assets import DEMO_CATALOG
from shopglot.core.errors import InputError
from shopglot.core.stages import SearchTask
from shopglot.core.tables import read_table
from shopglot.pipeline import Filters, Pipeline, Query, Selection
from shopglot.services.search.catalog import read_catalog
from shopglot.services.search.engine import SearchEngine
from shopglot.services.search.index_cache import index_of
from shopglot.services.search.offers import read_price, read_prices, read_stock

CHEAP = Selection(5, 2, Filters(in_stock=True, max_price=40.5), titles=True, scores=True)


@pytest.mark.parametrize(
    ("text", "price"),
    [
        ("$1,299.00", 1299),
        ("1.299,50 €", 1299.5),
        ("1\u202f299,5", 1299.5),
        ("CHF 1'299.–", 1299),
        ("15.00 USD", 15),
        ("Rs. 1,29,999", 129999),
        ("Rs.500", 500),
        ("¥1,200", 1200),
        ("0,125", 0.125),
        ("$.99", 0.99),
        ("19.989999999", 19.989999999),
        ("1.234.567", 1234567),
        ("0", 0),
    ],
)
def test_prices_as_people_write_them(text, price):
    assert read_price(text) == price


@pytest.mark.parametrize(
    "text", ["", "call us", "-5", "10-20", "2 for $5", "10 20", "1e5", "1.2.3"]
)
def test_what_is_not_one_amount_is_no_price(text):
    assert math.isnan(read_price(text))


@given(st.integers(0, 10**11), st.sampled_from([",.", ".,", " ,", "'."]))
def test_a_formatted_price_is_read_back(cents, marks):
    text = f"{cents / 100:,.2f}".translate(str.maketrans(",.", marks))
    assert read_prices([f"€ {text}"]) == [cents / 100]


def test_the_column_says_what_a_lone_point_means():
    assert read_prices(["1.299", "12,50"]) == [1299, 12.5]
    assert read_prices(["1.299", "12.50"]) == [1.299, 12.5]


def test_stock_as_people_write_it():
    assert all(map(read_stock, ["in_stock", "In Stock", "3", "10+", "TRUE", "schema.org/InStock"]))
    assert set(map(read_stock, ["out of stock", "0", "0.0", "-2", "preorder", "No"])) == {False}
    assert read_stock("ask") is None


def test_a_shopify_product_has_its_cheapest_price_and_any_variants_stock(tmp_path):
    inventory = [f"Variant Inventory {name}" for name in ("Tracker", "Qty", "Policy")]
    path = write_table(
        tmp_path / "export.tsv",
        ("Handle", "Title", "Variant SKU", "Variant Price", *inventory),
        ("a", "Hat", "A1", "100.00", "shopify", "0", "deny"),
        ("a", "", "A2", "20.00", "shopify", "3", "deny"),
        ("b", "Cap", "B1", "5.00", "shopify", "0", "deny"),
        ("b", "", "", "", "", "", ""),
        ("c", "Mug", "C1", "6.00", "shopify", "0", "continue"),
        ("d", "Pen", "D1", "7.00", "", "0", "deny"),
    )
    facets = read_catalog(path).facets
    assert (facets.prices, facets.stock) == ([20, 5, 6, 7], [True, False, True, True])


def test_a_merchant_feed_is_filtered_by_its_own_columns(tmp_path, caplog):
    sale = ("sale_price", "sale_price_effective_date")
    path = write_table(
        tmp_path / "feed.tsv",
        ("id", "title", "product_type", "brand", "availability", "price", *sale),
        ("1", "Mat", "Home > Bath > Mats", "Émile", "in_stock", "30.00 USD", "9.00 USD", ""),
        ("2", "Mat", "Car > Mats", "Emile Sport", "backorder", "20.00 USD", "8.00 USD", "a/b"),
        ("3", "Mat", "Home > Hall", "", "in stock", "ask", "", ""),
    )
    engine = SearchEngine(index_of(path))
    assert "line 4: the price is not one amount" in caplog.text
    for filters, expected in [
        (Filters(categories=("mats",)), "12"),
        (Filters(categories=("HOME>bath", "hall")), "13"),
        (Filters(brands=("emile",)), "1"),
        (Filters(brands=("nobody",)), ""),
        (Filters(in_stock=True), "13"),
        (Filters(max_price=9), "1"),
        (Filters(min_price=0), "12"),
        (Filters(categories=("mats",), in_stock=True, min_price=10), ""),
    ]:
        [hits] = engine.run([SearchTask("mat", selection=Selection(filters=filters))]).results
        assert "".join(sorted(hits.product_ids)) == expected, filters


@pytest.mark.parametrize(("backend", "trials"), [("kernel", 150), ("rank-bm25", 8)])
def test_a_page_is_a_slice_of_the_whole_ranking_filtered(demo_index, backend, trials):
    columns = read_table(DEMO_CATALOG, ["id"]).columns
    engine, rng = SearchEngine(demo_index, backend), random.Random(1)
    tasks, expected = [], []
    for _ in range(trials):
        at = rng.randrange(len(columns["id"]))
        text, top = columns["title"][at], rng.choice([12, 20, 40])
        category = rng.choice(["", columns["category"][at], rng.choice(columns["category"])])
        # With room for every product, the kernel can skip nothing.
        [(whole, _)] = engine.backend.top(
            [engine.planner.plan(SearchTask(text))], len(columns["id"])
        )
        passing = [
            columns["id"][n]
            for n in whole
            if float(columns["price"][n]) <= top
            and columns["stock"][n] != "0"
            and category in ("", columns["category"][n])
        ]
        size, offset = rng.choice([1, 16, 100]), rng.choice([0, 0, 7, 100])
        filters = Filters((category,) * bool(category), (), True, None, top)
        tasks.append(SearchTask(text, selection=Selection(size, offset, filters)))
        expected.append(passing[offset : offset + size])
    assert sum(map(bool, expected)) > trials / 2
    assert [list(hits.product_ids) for hits in engine.run(tasks).results] == expected


def test_a_filter_on_a_missing_field_fails_alone(tmp_path):
    store = Pipeline.open(write_catalog(tmp_path / "titles.tsv", {"1": "Chair"}))
    refused, answered = store.search_batch([Query("silla", selection=CHEAP), Query("chair", "en")])
    assert "the catalog has no price to filter by" in refused.error
    assert answered.product_ids == ("1",)


@pytest.mark.parametrize(
    "selection",
    [
        Selection(0),
        Selection(101),
        Selection(offset=-1),
        Selection(16, 985),
        Selection(filters=Filters(min_price=math.nan)),
        Selection(filters=Filters(min_price=5, max_price=4)),
        Selection(filters=Filters(brands=(" ",))),
        Selection(filters=Filters(brands=tuple(map(str, range(65))))),
    ],
)
def test_a_selection_past_a_limit_is_refused(pipeline, gateway, selection):
    for service in (pipeline, gateway):
        with pytest.raises(InputError, match=r"page|price|brand"):
            service.search("silla", selection=selection)


def test_every_interface_gives_the_same_page(pipeline, gateway, stack):
    def page(fields):
        return [fields[name] for name in ("product_ids", "titles", "scores")]

    expected = page(pipeline.search("lampara", selection=CHEAP).to_json(selection=CHEAP))
    assert list(map(len, expected)) == [5, 5, 5]
    assert expected[2] == sorted(expected[2], reverse=True)
    assert page(gateway.search("lampara", selection=CHEAP).to_json(selection=CHEAP)) == expected
    asked = {"size": 5, "offset": 2, "max_price": "40,50 €", "in_stock": 1, "titles": 1}
    assert (
        page(get_json(stack.http_url, "/v1/search", q="lampara", scores=1, **asked)[1]) == expected
    )
    options = ["--size=5", "--offset=2", "--max-price=$40.50", "--in-stock", "--titles", "--scores"]
    printed = shopglot("search", "lampara", "--json", f"--gateway={stack.address}", *options)
    assert page(json.loads(printed.stdout)) == expected
    assert get_json(stack.http_url, "/v1/search", q="lampara", max_price="cheap")[0] == 400


def test_results_are_cached_by_selection_and_rewrites_are_shared(gateway):
    text = "toalla de playa grande"
    until(lambda: gateway.search(text, selection=CHEAP).cached)
    until(lambda: gateway.rewrite(text).cached)
    assert not gateway.rewrite(text).scores
    other = gateway.search(text, selection=CHEAP._replace(offset=3))
    assert not other.cached
    assert other.timings_ms.keys() == {"search"}
    assert other.product_ids[:4] == gateway.search(text, selection=CHEAP).product_ids[1:]
