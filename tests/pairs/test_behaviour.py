import json

import pytest
from support import shopglot, write_table

from shopglot.core.errors import InputError
from shopglot.evaluation.logs.behaviour import behaviour_table
from shopglot.evaluation.logs.reader import read_log
from shopglot.evaluation.pairs import Pair

PAIRS = [Pair("sila", "silla"), Pair("mesq", "mesa"), Pair("sofq", "sofá"), Pair("mesa", "mesa")]


@pytest.fixture
def report(tmp_path):
    rows = ["silla 1000 500", "sila 10 1", "mesa 5 1", "mesq 5 2", "sofá 100 90", "sofq 4 0"]
    table = write_table(tmp_path / "log.tsv", *map(str.split, ["query searches clicks", *rows]))
    return read_log(table)


def test_each_distinct_pair_with_enough_searches_counts_once(report):
    table = behaviour_table(report, [*PAIRS, PAIRS[0]], 5, 2, seed=1)
    assert (table.pairs, list(table.rates)) == (2, ["click"])
    click = table.rates["click"]
    assert (click.typed, click.right) == pytest.approx(((10 + 40) / 2, (50 + 20) / 2))
    assert click.difference == pytest.approx((10, -20, 40))


def test_too_few_pairs_give_no_table(report):
    with pytest.raises(InputError, match=r"only 2 of 3 .* 90 are needed"):
        behaviour_table(report, PAIRS, 5, 90, seed=1)


def test_a_log_without_events_gives_no_table(tmp_path):
    log = read_log(write_table(tmp_path / "log.txt", ["silla"]))
    with pytest.raises(InputError, match="records no clicks"):
        behaviour_table(log, PAIRS, 1, 2, seed=1)


def test_planted_differences_are_recovered(store, tmp_path):
    pairs = write_table(tmp_path / "pairs.tsv", ("typed", "right"), *store.truth.items())
    table = json.loads(shopglot("pairs", "behaviour", store.path, pairs, "--json").stdout)
    assert table["pairs"] >= 90
    for name, planted in (("click", 20), ("add", 10)):
        assert 0 < table[name]["low"] < planted < table[name]["high"]
    assert table["reformulation"]["high"] < 0
