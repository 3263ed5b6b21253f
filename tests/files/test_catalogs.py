import json
from pathlib import Path

import pytest
from support import shopglot, write_table

from shopglot.core.errors import InputError
from shopglot.services.search.catalog import read_catalog

FEEDS = Path(__file__).parent / "feeds"


def test_shopify_variants_are_merged_into_their_product():
    catalog = read_catalog(FEEDS / "shopify.csv")
    assert catalog.ids == ["desk-lamp", "wool-beanie"]
    assert catalog.fields == {
        "title": ["Desk Lamp", "Wool Beanie"],
        "brand": ["Brightwick", "Northfell"],
        "category": ["Home > Lighting", "Hats"],
        "tags": ["", "winter, knit"],
        "options": ["", "Navy Olive"],
        "description": ["", "Warm & soft Merino Ribbed"],
        "sku": ["DL-7", "WB-100-NV WB-100-OL"],
        "barcode": ["", "0012345678905 4006381333931"],
    }


def test_shopifys_newer_column_names(tmp_path):
    rows = [("Title", "URL handle", "SKU"), ("Mug", "mug", "M-1"), ("", "mug", "M-2")]
    catalog = read_catalog(write_table(tmp_path / "export.tsv", *rows))
    assert (catalog.ids, catalog.fields["sku"]) == (["mug"], ["M-1 M-2"])


@pytest.mark.parametrize("name", ["google.tsv", "google_rss.xml", "google_atom.xml"])
def test_google_feeds(name):
    catalog = read_catalog(FEEDS / name)
    assert catalog.ids == ["007", "008"]
    assert catalog.fields == {
        "title": ["Wool Beanie", "Desk Lamp"],
        "brand": ["Northfell", "Brightwick"],
        "category": ["Apparel > Hats", ""],
        "description": ["Warm & soft", ""],
        "sku": ["WB-100", "DL-7"],
        "barcode": ["0012345678905", ""],
    }


def test_esci_gives_the_store_of_the_catalogs_language(tmp_path, caplog):
    path = write_table(
        tmp_path / "esci.tsv",
        ("product_id", "product_title", "product_brand", "product_locale"),
        ("B01", "Mug", "Acme", "us"),
        ("B01", "Taza", "Acme", "es"),
    )
    assert read_catalog(path).fields == {"title": ["Mug"], "brand": ["Acme"]}
    assert "product_locale is not us: 1" in caplog.text
    assert read_catalog(path, language="es").fields["title"] == ["Taza"]


def test_wands(tmp_path):
    path = write_table(
        tmp_path / "product.csv",
        ("product_id", "product_name", "product_class", "category hierarchy"),
        ("0", '"48"" bed"', "Beds", "Furniture / Beds"),
        ("1", "rug", "", "Rugs / Area Rugs"),
    )
    assert read_catalog(path).fields == {
        "title": ['48" bed', "rug"],
        "category": ["Beds", "Rugs / Area Rugs"],
    }


def test_weights_add_change_and_remove_fields():
    weights = {"Image Src": 0.2, "brand": 2, "description": 0}
    catalog = read_catalog(FEEDS / "shopify.csv", weights)
    assert (catalog.weights["image_src"], catalog.weights["brand"]) == (0.2, 2)
    assert catalog.fields["image_src"] == ["", "a.jpg b.jpg"]
    assert "description" not in catalog.fields


def test_what_only_looks_like_html_is_kept(tmp_path):
    title = "R&D kit <5 kg> salt&pepper&copy"
    path = write_table(tmp_path / "c.tsv", ("id", "title"), ('="007"', title))
    catalog = read_catalog(path)
    assert (catalog.ids, catalog.fields["title"]) == (["007"], [title])


@pytest.mark.parametrize(
    ("cell", "read"),
    [
        ("4 006381 333931", "4006381333931"),
        ("4,006,381,333,931", "4006381333931"),
        ("978-3-16-148410-0", "9783161484100"),
        ("96385074, 4006381333931", "96385074 4006381333931"),
        ("123 456", "123 456"),
    ],
)
def test_barcodes_as_people_write_them(tmp_path, cell, read):
    path = write_table(tmp_path / "c.tsv", ("id", "title", "GTIN"), ("1", "Mug", cell))
    assert read_catalog(path).fields["barcode"] == [read]


def test_doubtful_rows_are_kept_and_reported(tmp_path, caplog):
    rows = [("id", "title", "ean"), ("1", "Mug", "4.00638E+12"), ("2", "", "")]
    assert read_catalog(write_table(tmp_path / "c.tsv", *rows)).ids == ["1", "2"]
    assert "line 2: a spreadsheet has rounded the barcode" in caplog.text
    assert "line 3: the product has no title" in caplog.text


REFUSED = {
    "line 4: ID 1 is also on line 2": "id,title\n1,a\n2,b\n1,c\n",
    "line 1: ID 1 is also on line 1": '[{"id": 1, "title": "a"}, {"id": 1, "title": "b"}]',
    "line 2: the product has no ID": "id,title\n,a\n",
    "nothing to index": "id,title\n1,\n",
    "line 2: id has 257 characters": f"id,title\n{'1' * 257},a\n",
    "line 2: title has 5,001 characters": f"id,title\n1,{'a' * 5001}\n",
    "line 3: handle a is also on line 2": "Handle,Title,Variant SKU\na,Mug,1\na,Rug,2\n",
    "line 3: no row gives b a title": "Handle,Title,Variant SKU\na,Mug,1\nb,,2\n",
    "--column id=COLUMN": "Nr,Name\n1,Mug\n",
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_fault_is_named(tmp_path, message):
    (tmp_path / "catalog").write_text(REFUSED[message])
    with pytest.raises(InputError, match=message):
        read_catalog(tmp_path / "catalog")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weights": {"colour": 1}}, "no column colour: it has id, title"),
        ({"columns": {"brand": "Maker"}}, "no column maker"),
        ({"columns": {"bradn": "brand"}}, "no field bradn"),
    ],
)
def test_a_misspelled_option_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        read_catalog(FEEDS / "google.tsv", **options)


def test_options_name_the_columns_of_any_other_file(tmp_path):
    path = tmp_path / "artikel.csv"
    path.write_text("Artikel Nr;Name;Farbe\n007;Mug;teal\n008;Rug;red\n")
    options = ["--column", "id=Artikel Nr", "--column", "title=Name", "--field", "Farbe=0.5"]
    built = shopglot("index", path, "--out", tmp_path / "index", *options)
    assert built.returncode == 0, built.stderr
    found = shopglot("search", "teal", "--lang", "en", "--catalog", tmp_path / "index", "--json")
    assert json.loads(found.stdout)["product_ids"] == ["007"]
