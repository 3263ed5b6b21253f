import shutil

import pytest
from support import ROOT, shopglot, write_catalog, write_table

from shopglot.pipeline import Pipeline
from shopglot.training.alignment import Sentence, align
from shopglot.training.examples import Examples, mask_pair
from shopglot.training.recipe import load_recipe
from shopglot.training.sources import query_key
from shopglot.training.templates import Filler, make_templates


@pytest.mark.parametrize(
    ("source", "target", "names", "masked"),
    [
        ("broca 6,5mm", "6.5mm drill bit", False, ("broca ①", "① drill bit")),
        ("pesa 150 lb", "150lb weight", False, ("pesa ① lb", "① lb weight")),
        ("taza harry potter", "harry potter mug", True, ("taza ⓐ", "ⓐ mug")),
        ("taza harry potter", "harry potter mug", False, ("taza harry potter", "harry potter mug")),
        ("cama 90", "twin bed", False, None),
    ],
)
def test_masking_a_pair(source, target, names, masked):
    assert mask_pair(source, target, names) == masked


def test_alignment_finds_words_that_change_places():
    pairs = [("mesa roja", "red table"), ("silla roja", "red chair"), ("mesa azul", "blue table")]
    links = align([Sentence(source.split(), target.split(), 1) for source, target in pairs])
    assert list(links) == [[(0, 1), (1, 0)]] * 3


def test_a_template_cuts_out_only_terms_that_both_sides_have():
    terms = [Filler("noun", "mesa", "table"), Filler("modifier", "roja", "crimson")]
    assert make_templates([("mesa roja", "red table")], terms) == [("{noun0} roja", "red {noun0}")]


def test_a_new_language_needs_only_data(tmp_path):
    public, written, out = tmp_path / "public", tmp_path / "written", tmp_path / "store"
    for folder in (public / "pt-en", written / "vocabulary", written / "queries"):
        folder.mkdir(parents=True)
    shutil.copy(ROOT / "data/credits.toml", written)
    header = ("source", "target")
    write_table(public / "pt-en/queries.tsv", header, ("cadeira vermelha", "red chair"))
    write_table(public / "pt-en/wiktionary.tsv", header, ("vermelha", "red"), ("toalha", "towel"))
    write_table(public / "pt-en/shopify_categories.tsv", header, ("Sofás", "Sofas"))
    write_table(public / "english_queries.tsv", ("query",), ("blue lamp",))
    write_table(written / "queries/q.tsv", ("key", "pt"), (query_key("blue lamp"), "abajur azul"))
    write_table(written / "vocabulary/v.tsv", ("en", "pt"), ("chair", "cadeira"), ("blue", "azul"))
    result = shopglot("prepare", public, "--lang=pt", "--written", written, "--out", out)
    assert result.returncode == 0, result.stderr

    (out / "variant.toml").write_text(
        'corrector = "pt-speller"\nphrases = "pt-phrases"\nlanguage = "pt"'
    )
    catalog = write_catalog(tmp_path / "c.tsv", {"1": "Red Chair", "2": "Blue Chair", "3": "Lamp"})
    pipeline = Pipeline.open(catalog, lang="pt", variants=[out])
    answer = pipeline.search("cadiera vermelha", variant="store")
    assert (answer.corrected, answer.product_ids) == ("cadeira vermelha", ("1", "2"))
    assert pipeline.search("abajur", variant="store").product_ids == ("3",)

    corpora = [{"path": "templates.tsv", "fillers": "fillers.tsv"}]
    recipe = load_recipe(
        ROOT / "recipes/es-bpe.toml", {"corpora": corpora, "source_language": "pt"}
    )
    examples = Examples(recipe, out / "corpora/pt")
    assert ("azul vermelha", "red blue") in examples.draw(200, seed=1, noisy=False)
    assert examples.draw(200, seed=1) == examples.draw(200, seed=1) != examples.draw(200, seed=2)
