import pytest

from shopglot.evaluation import Pair
from shopglot.experiments.bench.corrections import score_corrections
from shopglot.experiments.bench.growing import write_grown
from shopglot.experiments.bench.report import Line, Report, at_least, at_most
from shopglot.experiments.bench.rounds import medians
from shopglot.services.search.catalog import Catalog, read_catalog


@pytest.mark.parametrize(
    ("ours", "peer", "target", "met"),
    [
        (4, 2, at_least(2, of_ratio=True), True),
        (3, 2, at_least(2, of_ratio=True), False),
        (3, 2, at_least(2), True),
        (3, 2, at_most(1, of_ratio=True), False),
        (0, 2, at_most(0.02), True),
        (None, 2, at_most(1), False),
        (3, 0, at_least(2, of_ratio=True), False),
        (3, 2, None, None),
    ],
)
def test_a_target_is_met_only_by_a_measured_figure(ours, peer, target, met):
    assert Line("x", ours, peer, "peer", target).met is met


def test_a_line_in_markdown():
    line = Line("a|b", 1234.5678, 0.5, "peer", at_most(2, of_ratio=True))
    row = Report([line]).to_markdown().splitlines()[2]
    assert row == r"| a\|b | 1,235 | 0.500 (peer) | 2469.14× | ≤ 2× | NO |"


def test_contenders_take_turns_to_go_first():
    order = []

    def trial(name):
        return lambda turn: order.append(name) or {"figure": [5, 100, 1][turn]}

    assert medians({name: trial(name) for name in "ab"}, 3)["b"] == {"figure": 5}
    assert "".join(order) == "abbaab"


def test_corrections_are_counted_by_whole_queries():
    pairs = [
        Pair("cafe", "café"),
        Pair("mesq", "mesa"),
        Pair("sila", "silla"),
        Pair("ikea", "ikea"),
    ]
    changes = {"cafe": "café", "mesq": "mes", "ikea": "idea"}
    corrected = {text: changes.get(text, text) for pair in pairs for text in pair[:2]}
    assert score_corrections(pairs, corrected) == (1 / 3, 1 / 3, 0, 1 / 4)


def test_a_grown_catalog_is_seeded_and_keeps_its_titles(tmp_path):
    titles = ['"Big" 24" oak desk', 'brass lamp 3/4"', "red chair"]
    catalog = Catalog(["1", "2", "3"], {"title": titles, "brand": ["a", "", "c"]}, {})
    first, again, other = (
        read_catalog(write_grown(catalog, 50, tmp_path / "grown.tsv", seed)) for seed in (1, 1, 2)
    )
    assert first == again != other
    grown = first.fields["title"]
    assert (len(grown), grown[:3]) == (50, titles)
    assert len(set(grown)) > 3
    assert set(" ".join(grown).split()) == set(" ".join(titles).split())
