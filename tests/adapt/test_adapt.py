"""The command, on a small store whose catalog and log are made to teach it something."""

import csv
import json
import shutil
import subprocess
import sys

import pytest
from support import shopglot, write_catalog, write_table

from shopglot.pipeline import Pipeline

TITLES = [
    *(f"Zorvex {colour} Office Chair" for colour in ("Red", "Blue", "Black", "Green")),
    *(f"Zorvex {colour} Kitchen Table" for colour in ("Red", "Blue", "Black", "Green")),
    *(f"{colour} Garden Gazebo" for colour in ("Red", "Blue", "Black")),
]
THINGS = ("silla", "mesa", "lámpara", "cama", "alfombra", "cortina")
COLOURS = ("roja", "azul", "negra", "verde", "blanca")
WITHOUT_EXTRA = (
    "import sys; sys.modules.update(torch=None, wordfreq=None);"
    "from shopglot.cli.main import main; main()"
)


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("store")
    write_catalog(folder / "catalog.tsv", {f"p{n}": title for n, title in enumerate(TITLES)})
    write_table(
        folder / "log.tsv",
        ("query", "count"),
        *((f"{thing} {colour}", "5") for thing in THINGS for colour in COLOURS),
        *((f"{thing} zorvex", "9") for thing in THINGS),
        *((f"lampra {colour}", "2") for colour in COLOURS),
        *((f"kwuxol {colour}", "20") for colour in COLOURS),
        ("jyqwazt", "1"),
    )
    write_table(folder / "pairs.tsv", ("source", "target"), ("quimbolo", "gazebo"), ("otro", ""))
    return folder


def arguments(store, out, *more):
    files = ("--catalog", store / "catalog.tsv", "--log", store / "log.tsv", "--out", out)
    return ["adapt", *map(str, (*files, *more))]


@pytest.fixture(scope="module")
def report(store):
    """Of a run in which the train extra cannot be imported."""
    given = arguments(store, store / "fitted", "--pairs", store / "pairs.tsv", "--json")
    done = subprocess.run(
        [sys.executable, "-P", "-c", WITHOUT_EXTRA, *given], capture_output=True, timeout=300
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_it_works_without_the_train_extra(store, report):
    assert "train extra" in report["fine_tuning"]
    models = {path.name for path in (store / "fitted").iterdir() if path.is_dir()}
    assert models == {"es-speller", "es-phrases"}


def test_the_variant_finds_what_the_default_cannot(store, report):
    pipeline = Pipeline.open(store / "catalog.tsv", variants=[store / "fitted"])
    assert not pipeline.search("quimbolo").product_ids
    assert set(pipeline.search("quimbolo", variant="fitted").product_ids) == {"p8", "p9", "p10"}
    assert pipeline.search("silla azul", variant="fitted").product_ids[0] == "p1"
    assert pipeline.search("lampra", variant="fitted").corrected == "lámpara"
    assert pipeline.search("blue kitchen table", variant="fitted").product_ids[0] == "p5"


def test_it_learns_brands_and_jargon_but_no_typo(report):
    assert report["new_words"] == ["kwuxol", "quimbolo", "zorvex"]


def test_the_sheet_lists_untranslated_words_by_searches(store, report):
    with (store / "fitted" / "untranslated.csv").open(encoding="utf-8-sig") as file:
        rows = [(row["source"], row["target"], row["searches"]) for row in csv.DictReader(file)]
    assert rows == [("kwuxol", "", "100"), ("jyqwazt", "", "1")]


def test_held_out_queries_are_measured_and_not_learned(report):
    assert report["held_out"]["covered"]["rows"] == 4
    assert report["queries"] <= 47 - 4


def test_a_filled_in_sheet_is_never_overwritten(store, report, tmp_path):
    out = shutil.copytree(store / "fitted", tmp_path / "mine")
    (out / "untranslated.csv").write_text("source,target\nkwuxol,stool\n")
    done = shopglot(*arguments(store, out))
    assert done.returncode == 2
    assert "untranslated.csv has been edited" in done.stderr
    assert "stool" in (out / "untranslated.csv").read_text()


def test_the_catalogs_own_language_gets_a_speller_in_place_of_an_earlier_result(
    store, report, tmp_path
):
    out = shutil.copytree(store / "fitted", tmp_path / "mine")
    log = write_table(tmp_path / "log.txt", ["zorvex chair"], ["red table"])
    done = shopglot(*arguments(store, out, "--lang", "en", "--log", log))
    assert "New words for the speller: 1 (zorvex)" in done.stdout, done.stderr
    assert [path.name for path in out.iterdir() if path.is_dir()] == ["en-speller"]
    pipeline = Pipeline.open(store / "catalog.tsv", lang="en", variants=[out])
    assert pipeline.search("zorvx chair", variant="mine").corrected == "zorvex chair"


@pytest.mark.parametrize(
    ("name", "more", "cause"),
    [
        ("out", ("--lang", "xx"), "unknown language 'xx'"),
        ("out", ("--lang", "auto"), "one language"),
        ("out", ("--log", "absent.tsv"), "absent.tsv"),
        ("default", (), "a bundled variant is named"),
    ],
)
def test_a_mistake_is_named_and_leaves_nothing(store, tmp_path, name, more, cause):
    done = shopglot(*arguments(store, tmp_path / name, *more))
    assert done.returncode == 2
    assert cause in done.stderr
    assert not list(tmp_path.iterdir())
