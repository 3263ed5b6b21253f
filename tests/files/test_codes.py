"""A SKU or a barcode finds its own product first."""

import pytest
from support import write_table

from shopglot.pipeline import Pipeline, Query

PRODUCTS = [
    ("id", "title", "sku", "barcode"),
    ("beanie", "Wool Beanie", "WB-100-NV WB-100-OL", "0012345678905 4006381333931"),
    ("scarf", "Wool Scarf", "WB-100", "4006381333948"),
    ("clip", "WB-100 Clip for WB-100-OL Beanie", "CL/20.5_B", ""),
    ("mug", "Stoneware Mug", "007", ""),
    ("cups", "7 Cups", "7", ""),
    ("rug", "Jute Rug", "LAMP-RED", ""),
    ("lamp", "Lamp, Red", "RED-LAMP", ""),
    ("vase", "Glass Vase", "SILAS", ""),
    ("chairs", "Chairs", "AB12", ""),
    ("table", "Table", "AB-12", ""),
]
OWNERS = {code: row[0] for row in PRODUCTS[1:] for code in f"{row[2]} {row[3]}".split()}


@pytest.fixture(scope="module")
def find(tmp_path_factory):
    pipeline = Pipeline.open(write_table(tmp_path_factory.mktemp("codes") / "c.tsv", *PRODUCTS))
    return lambda text, lang: list(pipeline.search_batch([Query(text, lang)])[0].product_ids)


@pytest.mark.parametrize("lang", ["en", "es"])
@pytest.mark.parametrize("code", OWNERS)
def test_an_exact_code_ranks_first(find, code, lang):
    assert find(code, lang)[:1] == find(code.lower(), lang)[:1] == [OWNERS[code]]


def test_a_barcode_one_digit_off_finds_nothing(find):
    assert find("4006381333932", "es") == []
