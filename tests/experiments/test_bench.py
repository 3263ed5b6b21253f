"""Each benchmark runs small, and reports what it says. No speed is checked."""

import json
import subprocess
import sys
from xml.etree import ElementTree

import grpc
import psutil
import pytest
from support import require, shopglot, write_catalog, write_table

from shopglot.assets import DEMO, DEMO_CATALOG
from shopglot.experiments.bench.measuring_sets import MeasuringSets
from shopglot.experiments.bench.stack import ordinary_stack
from shopglot.services.client import CHANNEL_OPTIONS
from shopglot.v1.gateway_pb2 import Query, SearchRequest
from shopglot.v1.gateway_pb2_grpc import GatewayServiceStub

ONCE = ("--rounds", 1)


def bench(*arguments):
    ended = shopglot("bench", *arguments, "--json")
    assert ended.returncode == 0, ended.stderr
    report = json.loads(ended.stdout)
    assert report["hardware"]["cores"] >= 1
    return {line["what"]: line for line in report["lines"]}, report["tables"]


def without(modules, *arguments):
    """Run the command where `modules` cannot be imported."""
    hide = f"import sys; sys.modules.update(dict.fromkeys({modules!r}))"
    program = f"{hide}; from shopglot.cli.main import main; main()"
    command = [sys.executable, "-P", "-c", program, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300)


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """Measuring sets in small. Only the odd judged rows name a product of their catalog."""
    folder = tmp_path_factory.mktemp("data")
    for name in ("pairs", "judged", "catalog"):
        (folder / name).mkdir()
    for code in ("es", "fr", "en"):
        lines = (DEMO / f"pairs_{code}.tsv").read_text(encoding="utf-8").splitlines(keepends=True)
        (folder / f"pairs/{code}.tsv").write_text(
            "".join(lines[: 161 if code == "es" else 41]), encoding="utf-8"
        )
    write_table(folder / "pairs/de_words.tsv", ("wrong", "right"), *[("schuhee", "schuhe")] * 2)
    (folder / "catalog/general.tsv").symlink_to(DEMO_CATALOG)
    write_catalog(folder / "judged/products.tsv", {"1": "Hammer", "2": "Chair", "3": "Lamp"})
    write_table(
        folder / "judged/queries.tsv",
        ("query_id", "en", "es", "fr", "de"),
        ("a", "hammer", "martillo", "marteau", "hammer"),
        ("b", "window", "ventana", "fenêtre", "fenster"),
    )
    header = ("query_id", "product_id", "relevance")
    write_table(folder / "judged/qrels.tsv", header, ("a", "1", "3"), ("b", "3", "3"))
    return folder


def test_quality_agrees_with_eval_and_draws_its_curves(data, tmp_path):
    lines, tables = bench("quality", data, "--out", tmp_path / "charts")
    scores = json.loads(shopglot("eval", data / "pairs/es.tsv", "--json").stdout)
    for figure, what in {
        "fixed": "Fixed exactly, es",
        "damaged": "Damaged, es",
        "equal": "Equal on misspelled rows, es",
        "ndcg": "NDCG on misspelled rows, es",
        "chrf": "chrF, es",
    }.items():
        assert lines[what]["ours"] == pytest.approx(scores[figure]), what
    assert lines["Judged nDCG@16, en"]["ours"] == 0.5

    parts = {row["Variant"]: row for row in tables["What each part adds"]}
    assert len(parts) == 6
    assert parts["default"]["chrF es"] == lines["chrF, es"]["ours"]
    assert parts["default"]["Slipped es"] > parts["default without the corrector"]["Slipped es"]
    recalls = [row["es recall"] for row in tables["The corrector at each threshold"]]
    assert recalls[0] > recalls[-1]
    chart = ElementTree.parse(tmp_path / "charts/corrector-precision.svg")
    assert {"es", "fr", "en"} <= {text.strip() for text in chart.getroot().itertext()}


def test_odd_and_even_rows_share_nothing_and_make_the_whole(data):
    whole, odd, even = (MeasuringSets.read(data, rows, seed=1) for rows in ("all", "odd", "even"))
    for kind in ("typed", "slipped", "judged"):
        for code, pairs in getattr(whole, kind).items():
            assert getattr(odd, kind)[code] == pairs[::2]
            assert getattr(even, kind)[code] == pairs[1::2]
    assert len(odd.german_words) == len(even.german_words) == 1
    assert [pair.right for pair in whole.slipped["de"]] == ["hammer", "fenster"]
    assert all(pair.misspelled for pair in whole.slipped["de"])


def test_stack_times_both_sides_and_every_process():
    lines, tables = bench("stack", *ONCE, "--seconds", 0.2)
    assert all(line["ours"] > 0 and line["peer"] > 0 for line in lines.values())
    assert sum(line["met"] is not None for line in lines.values()) == 5
    assert len(tables["CPU ms a query"]) == 8
    roles = ("corrector", "translator", "search", "gateway")
    rss = {row["Stack"]: row for row in tables["Memory, MiB"] if row["Measure"] == "RSS"}
    total = sum(rss["ordinary"][role] for role in roles)
    assert lines["Memory of all four, RSS MiB"]["peer"] == pytest.approx(total)


def test_the_ordinary_stack_does_the_whole_job_and_then_ends(demo_index, pipeline):
    request = SearchRequest(query=Query(text="zapatos negrros"))
    with (
        ordinary_stack(demo_index, "es") as served,
        grpc.insecure_channel(served.address, CHANNEL_OPTIONS) as channel,
    ):
        answer = GatewayServiceStub(channel).Search(request, timeout=60).answer
    assert answer.corrected == "zapatos negros"
    assert answer.translation == pipeline.rewrite(answer.corrected, "es", "plain-bpe").translation
    assert len(answer.product_ids) == 16
    assert not any(map(psutil.pid_exists, served.pids.values()))


def test_cache_times_hits_against_the_faster_echo():
    require("redis-server")
    lines, tables = bench("cache", *ONCE, "--seconds", 0.2)
    assert lines["Share of answers that were hits"]["ours"] > 0.9
    echoes = [r["Queries/s"] for r in tables["Each server"] if r["Server"].startswith("gRPC echo")]
    assert lines["Cache hits over gRPC, queries/s"]["peer"] == max(echoes)


def test_search_gives_the_peers_the_same_work():
    lines, tables = bench("search", *ONCE, "--grow", 7000)
    rows = tables["Queries a second"]
    assert [row["Catalog"] for row in rows] == ["6,760 products", "7,000 products"]
    for row in rows:
        assert min(row["Shared with bm25s"], row["Shared with tantivy"]) > 0.7
        line = lines[f"{row['Catalog']}, same terms, queries/s"]
        assert line["ratio"] == row["Kernel"] / max(row["bm25s"], row["tantivy"])


def test_index_holds_growth_against_the_catalogs(tmp_path):
    catalog = write_catalog(tmp_path / "small.tsv", {"1": "red oak chair", "2": "brass desk lamp"})
    lines, tables = bench("index", *ONCE, "--catalog", catalog, "--grow", 500)
    assert [line["target"]["limit"] for line in lines.values()] == [250, 250]
    small, large = tables["Each catalog"]
    assert large["On disk, MiB"] > small["On disk, MiB"]
    assert 10 < small["Peak MiB"] < 1000


def test_models_needs_no_server_library():
    hidden = ["aiohttp", "grpc", "numba", "redis", "uvloop"]
    ended = without(hidden, "bench", "models", *ONCE, "--seconds", 0.1, "--batch", 8)
    assert ended.returncode == 0, ended.stderr
    assert "| es-char, CPU ms a query, batches of 8 |" in ended.stdout
    assert "Hardware: " in ended.stdout
    probe = "import sys, shopglot.experiments.bench.model_probe; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-P", "-c", probe], text=True, timeout=60)
    assert not {*hidden, "typer"} & set(loaded.split())


def test_interfaces_times_each_one():
    lines, tables = bench("interfaces", *ONCE, "--large", 30)
    assert lines["`shopglot --help`, s"]["ours"] > 0
    rows = tables["Each interface"]
    assert {row["Interface"].split(",")[0] for row in rows} == {"CLI", "Python", "gRPC", "HTTP"}
    assert all(row["Queries/s"] == pytest.approx(30 / row["30 queries, s"]) for row in rows)


def test_eval_is_timed_on_each_size():
    lines, tables = bench("eval", "--variant", "plain-bpe", "--pairs", 1, "--pairs", 20)
    one, many = tables["Each run"]
    assert (one["Pairs"], many["Pairs"]) == (1, 20)
    assert many["Start-up, s"] == one["Seconds"]
    assert many["Pairs/s"] == 20 / lines["`shopglot eval`, plain-bpe, 20 pairs, s"]["ours"]
    assert 50 < many["Peak MiB"] < 2000


def test_train_times_a_real_run():
    tiny = "width=8", "feed_forward=8", "heads=1", "encoder_layers=1"
    settings = *(f"architecture.{s}" for s in tiny), "schedule.batch_size=4", "schedule.examples=96"
    options = "--tokens", "bpe", "--rows", 100, *(f"--set={setting}" for setting in settings)
    lines, tables = bench("train", *options)
    [run] = tables["Each run"]
    assert lines["Training, bpe, 100 rows, examples/s"]["ours"] == run["Examples/s"] > 0
    assert min(run["Start-up, s"], run["Export, s"]) > 0
    assert 100 < run["Peak MiB"] < 4000


def test_a_missing_peer_names_the_extra():
    ended = without(["tantivy"], "bench", "search")
    assert ended.returncode == 2
    [line] = ended.stderr.splitlines()
    assert "tantivy" in line and "[bench]" in line


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("quality", "no-such-folder"), "no-such-folder"),
        (("index", "--grow", 5), "--grow must be above"),
        (("models", "--batch", 5000), "--batch 5000"),
        (("cache", "--lang", "xx"), "'xx'"),
        (("train", "--set", "schedule.exmples=9"), "exmples"),
    ],
)
def test_a_mistake_is_one_line(arguments, cause):
    ended = shopglot("bench", *arguments)
    assert (ended.returncode, ended.stdout) == (2, "")
    [line] = ended.stderr.splitlines()
    assert cause in line
