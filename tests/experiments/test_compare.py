import csv
import html
import json

import pytest
from support import shopglot, write_catalog, write_table

from shopglot.core.folders import fingerprint_files

MARKUP = "<img src=x onerror=boom()></td><script>boom()</script>"
FORMULA = '=hyperlink("x") lampara'
CORRECTING = "<b>$^$ [red]"  # a variant's name is text too
PAIRS = [
    *((f"wirelss mouse {at}", f"wireless mouse {at}") for at in range(12)),
    *((f"keybaord {letter}", f"keyboard {letter}") for letter in "abcdefgh"),
    (f"keybaord {MARKUP}", f"keyboard {MARKUP}"),
    (FORMULA, FORMULA),
    ("desk lamp", "desk lamp"),
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """English queries, so that no translation decides the outcome."""
    folder = tmp_path_factory.mktemp("compare")
    write_table(
        folder / "pairs.tsv", ("typed", "right", "reference"), *((t, r, r) for t, r in PAIRS)
    )
    titles = ["Mouse", "Wireless Mouse", "Wireless Keyboard", f"Keyboard {MARKUP}", "Desk Lamp"]
    # The catalog's reader drops tags, and turns entities into the characters that they stand for.
    products = {f"@{at}": html.escape(title) for at, title in enumerate(titles)}
    write_catalog(folder / "catalog.tsv", products)
    (folder / f"{CORRECTING}.toml").write_text('corrector = "{lang}-speller"')
    return folder


def compare(folder, out, *variants, options=()):
    common = ("pairs.tsv", "--lang=en", "--catalog=catalog.tsv", "--rounds=1", "--out", out)
    return shopglot("compare", *common, *(f"--variant={v}" for v in variants), *options, cwd=folder)


@pytest.fixture(scope="module")
def ran(folder):
    variants = ("plain-bpe", f"{CORRECTING}.toml", "plain-bpe")
    return compare(folder, "out", *variants, options=("--no-worse=ndcg", "--max=ram_mib=9999"))


@pytest.fixture
def results(folder, ran):
    assert ran.returncode == 0, ran.stderr
    return json.loads((folder / "out/results.json").read_text())


def test_the_corrector_wins_and_the_baseline_ties_with_itself(results, ran):
    variants = results["variants"]
    assert variants[CORRECTING]["verdicts"]["ndcg"]["outcome"] == "better"
    assert {v["outcome"] for v in variants["plain-bpe (2)"]["verdicts"].values()} == {"tied"}
    assert results["recommendation"]["variant"] == CORRECTING
    assert f"Ship {CORRECTING}." in ran.stdout


def test_results_say_what_was_measured(folder, results):
    assert (results["format_version"], results["passed"]) == (1, True)
    assert results["hashes"]["pairs"] == fingerprint_files([folder / "pairs.tsv"])
    assert results["hardware"]["cores"] >= 1
    plain, correcting = (results["variants"][name] for name in ("plain-bpe", CORRECTING))
    assert (list(plain["models"]), list(correcting["models"])) == ([], ["en-speller"])
    assert "corrector_p99_ms" in correcting["cost"].keys() - plain["cost"].keys()
    # In one process, or with the parent's peak inherited, the third would be no smaller.
    assert results["variants"]["plain-bpe (2)"]["cost"]["ram_mib"] < correcting["cost"]["ram_mib"]


def test_no_cell_of_the_csv_is_a_formula(folder, results):
    with (folder / "out/queries.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 3 * len(PAIRS)
    assert f"'{FORMULA}" in {row["typed"] for row in rows}
    assert not [cell for row in rows for cell in row.values() if cell.startswith(tuple("=+-@"))]


def test_the_report_keeps_markup_as_text_and_filters(folder, results, page):
    page.goto((folder / "out/report.html").as_uri())
    assert page.locator("h2").first.inner_text() == f"Ship {CORRECTING}"
    assert page.locator("svg text", has_text=CORRECTING).count() == page.locator("svg").count() == 4
    shown = page.locator("#changes tbody tr:visible")
    assert shown.count() > 1
    page.fill("#words", f"keybaord {MARKUP}")
    assert shown.count() == 1
    assert f"Keyboard {MARKUP}" in shown.locator("li").all_inner_texts()
    page.select_option("#outcome", "loss")
    assert shown.count() == 0
    assert (page.locator("img").count(), page.problems) == (0, [])


def test_a_loss_fails_the_gate_and_still_leaves_a_report(folder):
    gate = ("--no-worse=ndcg", "--min=judged_ndcg=0")
    ran = compare(folder, "gated", "corrected-bpe", "plain-bpe", options=gate)
    assert ran.returncode == 1
    assert "plain-bpe: ndcg is worse" in ran.stderr
    assert "judged_ndcg was not measured" in ran.stderr
    assert "Keep corrected-bpe" in (folder / "gated/report.html").read_text()


@pytest.mark.parametrize(
    ("out", "variants", "message"),
    [
        ("new", ["default"], "at least twice"),
        ("new", ["default", "best"], "unknown variant 'best'"),
        (".", ["default", "plain-bpe"], "is not a shopglot comparison"),
    ],
)
def test_mistakes_are_refused(folder, out, variants, message):
    ran = compare(folder, out, *variants)
    assert (ran.returncode, ran.stdout, len(ran.stderr.splitlines())) == (2, "", 1)
    assert message in ran.stderr
