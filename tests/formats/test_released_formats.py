"""What a release wrote must open in every later one. Add samples; never regenerate these."""

import json
import shutil
from pathlib import Path

import pytest
from support import shopglot

from shopglot.core.errors import InputError
from shopglot.pipeline import Filters, Pipeline, Selection

V1 = Path(__file__).parent / "v1"


def test_an_index_and_each_kind_of_model():
    pipeline = Pipeline.open(V1 / "index", lang="pt", variants=[V1 / "store"])
    answer = pipeline.search("cadiera azul", variant="store")
    assert (answer.corrected, answer.translation) == ("cadeira azul", "blue chair")
    assert answer.model_tokens > 0
    assert answer.product_ids == ("2", "1", "3")
    cheap = Selection(filters=Filters(max_price=30, brands=("Oakly",)), titles=True)
    assert pipeline.search("chair", "en", selection=cheap).titles == ("Red Chair",)
    assert (
        pipeline.search("BL-3", "en").product_ids
        == pipeline.search('24"', "en").product_ids
        == ("3",)
    )


def test_a_recurrent_model_and_a_neural_corrector():
    pipeline = Pipeline.open(V1 / "index", variants=[V1 / "charcnn", V1 / "respelling"])
    assert pipeline.search("tasse bleu", "xx", "charcnn").translation == "blue mug"
    assert pipeline.search("sila roja", "es", "respelling").corrected == "silla roja"


def test_an_index_with_one_byte_changed_is_named_as_damaged(tmp_path):
    index = shutil.copytree(V1 / "index", tmp_path / "index")
    (index / "id.text.npy").write_bytes((index / "id.text.npy").read_bytes()[:-1] + b"9")
    with pytest.raises(InputError, match="damaged"):
        Pipeline.open(index)


def test_a_live_log():
    result = shopglot("score", V1 / "live.jsonl", "--live", "--json")
    assert json.loads(result.stdout)["variants"]["default"]["requests"] == 1


def test_a_mined_set(tmp_path):
    sheet = (V1 / "mined/review.csv").read_text(encoding="utf-8-sig")
    sheet = sheet.replace('"sila de oficina","",""', '"sila de oficina","m","silla de oficina"')
    (tmp_path / "sheet.csv").write_text(sheet.replace('"","",""', '"ok","",""'))
    options = "--sheet", tmp_path / "sheet.csv", "--out", tmp_path / "out"
    assert shopglot("pairs", "reviewed", V1 / "mined", *options).returncode == 0
    assert '"sila de oficina","silla de oficina"' in (tmp_path / "out/pairs.csv").read_text()
