import csv
import json
from collections import Counter
from pathlib import Path

import pytest
from support import shopglot, write_table

from shopglot.core.languages import language
from shopglot.evaluation.logs.likeness import Likeness
from shopglot.evaluation.logs.mining import mine
from shopglot.evaluation.logs.proposals import Proposer
from shopglot.evaluation.logs.reader import Log, Search, read_log

SPANISH = Likeness(language("es"))


def mined(counts, visits=(), likeness=SPANISH):
    log = Log(Path("log"), Counter(counts), list(visits))
    return {pair.typed: pair.right for pair in mine(log, likeness)}


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(
    ("rare", "common"),
    [
        ("zapatilas rojas", "zapatillas rojas"),
        ("fundamovil", "funda movil"),
        ("saca corchos", "sacacorchos"),
        ("lampara", "lámpara"),
        ("camisaz", "camisas"),
    ],
)
def test_a_rare_form_of_a_common_query_is_a_misspelling(rare, common):
    assert mined({rare: 2, common: 50}) == {rare: common}


@pytest.mark.parametrize(
    ("rare", "common"),
    [
        ("tornillo m6x30", "tornillo m6x35"),
        ("agenda 2027", "agenda 2026"),
        ("camisa talla m", "camisa talla l"),
        ("talla s", "tallas"),
        ("zapatilla", "zapatillas"),
        ("gato negra", "gato negro"),
        ("bota agua", "bola navidad"),
        ("silla roja", "silla"),
    ],
)
def test_another_wish_is_not(rare, common):
    assert mined({rare: 2, common: 50}) == {}
    assert mined({rare: 1, common: 1}, [[Search(rare), Search(common)]]) == {}


def test_accents_are_right_even_if_most_leave_them_out():
    assert mined({"lampara": 90, "lámpara": 10}) == {"lampara": "lámpara"}


def test_the_word_list_protects_a_real_word(pipeline):
    listed = Likeness(language("es"), Proposer(pipeline, "default", "es").listed)
    counts = {"bota": 2, "bolla": 2, "bola": 50, "bolw": 2}
    assert mined(counts)["bota"] == "bola"
    assert "bota" not in mined(counts, likeness=listed)
    assert mined(counts, likeness=listed)["bolw"] == "bola"


@pytest.mark.parametrize(
    ("first", "seconds", "is_pair"),
    [({}, 10, True), ({"click": 1}, 10, False), ({}, 600, False)],
)
def test_only_a_prompt_retyping_of_a_fruitless_search_counts(first, seconds, is_pair):
    visit = [Search("taladro percutro", time=0, **first), Search("taladro percutor", time=seconds)]
    found = mined({search.query: 1 for search in visit}, [visit])
    assert found == ({"taladro percutro": "taladro percutor"} if is_pair else {})


def test_a_second_try_may_be_the_wrong_one():
    visit = [Search("taladro"), Search("talador")]
    assert mined({"taladro": 3, "talador": 1}, [visit]) == {}


def test_planted_misspellings_are_found_by_the_log_alone(store):
    found = mine(read_log(store.path), SPANISH)
    right = sum(store.truth.get(pair.typed) == pair.right for pair in found)
    assert right / len(found) > 0.95
    assert right / len(store.truth) > 0.85
    assert {pair.source for pair in found} == {"reformulation", "frequency"}


def test_from_a_log_through_review_to_scores(store, tmp_path):
    folder, sheet = tmp_path / "mined", tmp_path / "mined" / "review.csv"
    run = shopglot("pairs", "mine", store.path, "--out", folder, "--review-rows", 200, "--json")
    assert json.loads(run.stdout)["misspelled_share"] == pytest.approx(store.share, abs=0.02)
    assert {row["source"] for row in rows_of(folder / "corrector_pairs.csv")} == {"corrector"}
    assert "corrector" not in {row["source"] for row in rows_of(folder / "pairs.csv")}

    rows = rows_of(sheet)
    filled = [
        (row["id"], "" if row["typed"] in store.truth else "ok", store.truth.get(row["typed"], ""))
        for row in rows
    ]
    write_table(sheet, ("id", "verdict", "right"), *filled)
    run = shopglot("pairs", "reviewed", folder, "--out", tmp_path / "reviewed", "--json")
    summary = json.loads(run.stdout)
    assert summary["misspelled"] == sum(row["typed"] in store.truth for row in rows)
    assert summary["misspelled_share"] == pytest.approx(store.share, abs=0.03)

    run = shopglot("eval", tmp_path / "reviewed" / "pairs.csv", "--json")
    assert 0 < json.loads(run.stdout)["fixed"] <= 1

    again = shopglot("pairs", "mine", store.path, "--out", folder)
    assert (again.returncode, "has been edited" in again.stderr) == (2, True)
    assert sheet.read_text().startswith("id\tverdict")


def test_a_language_without_models_needs_no_corrector(tmp_path):
    log = write_table(tmp_path / "log.tsv", ("query", "n"), ("krzesło", "40"), ("krzesko", "1"))
    command = ("pairs", "mine", log, "--lang", "pl", "--out", tmp_path / "out")
    assert shopglot(*command).returncode == 2
    assert shopglot(*command, "--no-corrector").returncode == 0
    assert [row["right"] for row in rows_of(tmp_path / "out" / "pairs.csv")] == ["krzesło"]
