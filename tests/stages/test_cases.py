"""Faults that users of similar systems report, each with its right outcome."""

import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import shopglot, write_catalog, write_table

from shopglot.assets import DEMO, MODELS
from shopglot.core.models import ModelFolder
from shopglot.core.neural import NeuralModel
from shopglot.core.tables import read_table
from shopglot.pipeline import Pipeline, Query

PRODUCTS = {
    "planner": "2027 Weekly Planner",
    "planner-old": "2026 Weekly Planner",
    "screw": "Machine Screw M6x30",
    "screw-35": "Machine Screw M6x35",
    "coded": "Mineral Water 4006381333931",
    "bit": "Drill Bit 1/4in/6.5mm",
    "bit-5.5": "Drill Bit 7/32in/5.5mm",
    "hose": 'Garden Hose 1/2" 15m',
    "hose-3/4": 'Garden Hose 3/4" 25m',
    "boot": "Leather Boots",
    "ball": "Rubber Ball",
    "mouse": "Wireless Mouse",
    "mouse-2": "Ergonomic Wireless Mouse",
    "mouse-typo": "Compact Wirless Mouse",
    "mouse-wired": "Wired Mouse",
    "lamp": "Floor Lamp",
    "bow": "Satin Hair Bow",
    "jumpsuit": "Denim Jumpsuit",
    "case": "Silicone Phone Case",
    "corkscrew": "Wing Corkscrew",
    "shirt": "Oxford Shirt",
    "sink": "Stainless Steel Sink",
    "sink-white": "Ceramic Sink",
    "pot": "Stainless Steel Pot",
    "earrings": "Pearl Earrings",
    "sneakers": "Puma Court Sneakers",
    "sneakers-other": "Court Sneakers",
    "table": "Oak Dining Table",
    "amp": "Mesa Guitar Amplifier",
    "fryer": "Air Fryer 5 Liter",
    "fryer-3": "Air Fryer 3 Liter",
    "towel": "Cotton Towel",
    "dress": "Long Blue Dress",
    "dress-red": "Short Red Dress",
    "chair": "Folding Chair",
    "microwave": "Compact Microwave Oven",
    "microwave-grill": "Microwave with Grill",
    "vacuum": "Cordless Vacuum Cleaner",
    "vacuum-corded": "Vacuum Cleaner",
    "monitor": "Monitor 24 in.",
    "monitor-27": "Monitor 27 in. 24 Month Warranty",
    "speaker": "Bluetooth Speaker",
    "fridge": "Top Freezer Refrigerator",
}
BRANDS = {"sneakers": "Puma", "amp": "Mesa"}
VARIANTS = ["default", "plain-bpe", "plain-char", "corrected-bpe", "corrected-char"]


@pytest.fixture(scope="module")
def catalog(tmp_path_factory):
    rows = [(id_, title, BRANDS.get(id_, "")) for id_, title in PRODUCTS.items()]
    return write_table(tmp_path_factory.mktemp("cases") / "c.tsv", ("id", "title", "brand"), *rows)


@pytest.fixture(scope="module")
def store(catalog):
    return Pipeline.open(catalog)


FIRST_RESULTS = """
es | agenda 2027 | planner
fr | agenda 2027 | planner
de | terminplaner 2027 | planner
es | tornillo m6x35 | screw-35
es | tornillo m6x30 | screw
fr | vis m6x35 | screw-35
de | schraube m6x35 | screw-35
es | 4006381333931 | coded
es | broca 6,5mm | bit
es | broca 5,5mm | bit-5.5
fr | foret 5,5mm | bit-5.5
de | bohrer 5,5 mm | bit-5.5
es | manguera 3/4" 25m | hose-3/4
fr | tuyau 3/4" 25m | hose-3/4
de | schlauch 3/4" 25m | hose-3/4
es | bota | boot
es | bola | ball
fr | botte | boot
es | moño | bow
es | mono | jumpsuit
es | fundaparamovil | case
fr | coquedetelephone | case
de | handy hülle | case
es | saca corchos | corkscrew
fr | tirebouchon | corkscrew
de | korken zieher | corkscrew
es | camisaz | shirt
fr | chemisez | shirt
de | hemdrn | shirt
de | edelstahlspülbecken | sink
de | edelstahlspuelbecken | sink
de | keramikspülbecken | sink-white
fr | boucles d oreilles | earrings
es | zapatillas puma | sneakers
fr | baskets puma | sneakers
de | puma turnschuhe | sneakers
es | mesa | table
es | amplificador mesa | amp
es | air fryer 5 litros | fryer
fr | air fryer 3 litres | fryer-3
de | air fryer 3 liter | fryer-3
es | short red dress | dress-red
de | garden hose 25m | hose-3/4
es | vestido 🌸 largo azul | dress
fr | robe 🌸 courte rouge | dress-red
de | kleid 🌸 kurz rot | dress-red
es | aspiradora sin cable | vacuum
fr | aspirateur sans fil | vacuum
de | staubsauger ohne kabel | vacuum
es | monitor 24 pulgadas | monitor
es | monitor 24in | monitor
es | monitor 24" | monitor
es | monitor 27pulgadas | monitor-27
fr | écran 24 pouces | monitor
de | monitor 24 zoll | monitor
es | altavoz | speaker
es | bocina | speaker
es | nevera | fridge
es | refrigerador | fridge
es | funda móvil silicona | case
de | kuehlschrank | fridge
"""


@pytest.mark.parametrize("case", FIRST_RESULTS.strip().splitlines())
def test_the_first_result(store, case):
    lang, query, product = case.split(" | ")
    assert store.search(query, lang).product_ids[0] == product


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize(
    ("lang", "query", "kept"),
    [
        ("es", "agenda 2027", ["2027"]),
        ("es", 'manguera 1/2" 15m', ['1/2"', "15m"]),
        ("es", "funda मोबाइल", ["मोबाइल"]),
        ("fr", "coque чехол m6x30", ["чехол", "m6x30"]),
        ("de", "bohrer 6,5mm ケース", ["6.5mm", "ケース"]),
        ("es", "vestido 🌸 largo azul", ["long", "blue", "dress"]),
        ("es", " ".join(f"mesa {n}cm" for n in range(40)), [f"{n}cm" for n in range(40)]),
    ],
)
def test_what_must_survive_translation(store, variant, lang, query, kept):
    assert set(kept) <= set(store.search(query, lang, variant).translation.split())


@pytest.mark.parametrize(
    ("query", "right"),
    [
        ("fundaparamovil", "funda para móvil"),
        ("saca corchos", "sacacorchos"),
        ("camisaz", "camisas"),
        ("bota", "bota"),
    ],
)
def test_spaces_and_single_letters(store, query, right):
    assert store.search(query).corrected == right


@pytest.mark.parametrize("lang", ["es", "fr", "de", "en"])
def test_a_barcode_one_digit_off_finds_nothing(store, lang):
    assert store.search("4006381333932", lang).product_ids == ()


def test_a_typo_in_the_catalog_does_not_hide_the_real_word(store):
    ids = store.search("wirless mouse", "en").product_ids
    assert set(ids[:2]) == {"mouse", "mouse-2"}
    assert "mouse-typo" in ids


@pytest.mark.parametrize(
    ("lang", "word"), [("es", "lámpara"), ("fr", "écharpe"), ("de", "kühlschrank")]
)
def test_accents_case_and_unicode_forms_give_the_same_ids(pipeline, lang, word):
    decomposed = unicodedata.normalize("NFD", word)
    forms = [word, word.upper(), decomposed, decomposed.encode("ascii", "ignore").decode()]
    [ids] = {pipeline.search(form, lang).product_ids for form in forms}
    assert ids


@pytest.mark.parametrize(
    ("lang", "query"),
    [
        ("es", "microondas sin grill"),
        ("fr", "micro-ondes sans gril"),
        ("de", "mikrowelle ohne grill"),
    ],
)
def test_a_negation_excludes(store, lang, query):
    ids = store.search(query, lang).product_ids
    assert ids[0] == "microwave"
    assert "microwave-grill" not in ids


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize(
    ("lang", "towel"), [("es", "toalla"), ("fr", "serviette de bain"), ("de", "handtuch")]
)
def test_output_does_not_loop(store, variant, lang, towel):
    assert store.search(towel, lang, variant).translation.count("towel") == 1
    words = store.search("jajajajaja", lang, variant).translation.split()
    assert len(words) == len(set(words))
    assert len("".join(words)) <= 20


@pytest.mark.parametrize("lang", ["es", "fr", "de"])
@pytest.mark.parametrize("query", ["x", "???", "qwzrtk"])
def test_nothing_is_invented(store, lang, query):
    assert store.search(query, lang).translation == query


@pytest.mark.parametrize("variant", ["default", "plain-bpe", "plain-char"])
def test_batch_mates_change_nothing(pipeline, variant):
    texts = read_table(DEMO / "pairs_es.tsv", ["typed"]).columns["typed"]
    mates = [Query(" ".join(texts[at : at + 3]), "es", variant) for at in range(31)]
    for text in texts[::40]:
        alone = pipeline.search(text, "es", variant)
        among = pipeline.search_batch([*mates, Query(text, "es", variant)])[-1]
        assert (among.translation, among.product_ids) == (alone.translation, alone.product_ids)


def test_one_long_query_fails_alone(store):
    long, chair = store.search_batch([Query("silla " * 834), Query("silla")])
    assert "limit" in long.error
    assert (chair.error, chair.product_ids[0]) == ("", "chair")


def test_a_catalog_with_only_blank_titles_is_refused(tmp_path):
    result = shopglot(
        "search", "silla", "--catalog", write_catalog(tmp_path / "c.tsv", {"1": "", "2": " "})
    )
    assert result.returncode == 2
    assert "nothing to index" in result.stderr


@given(
    st.text(max_size=80) | st.text("sin de-'ñ 1,/\"x🌸ⓐ①▁&", max_size=30),
    st.sampled_from(["es", "fr", "de", "en", "auto"]),
    st.sampled_from(VARIANTS),
)
def test_any_query_gets_an_answer_or_a_clear_refusal(store, text, lang, variant):
    [answer] = store.search_batch([Query(text, lang, variant, details=True, explain=True)])
    assert answer.error in {"", "the query is empty"}
    assert set(answer.product_ids) <= PRODUCTS.keys()


def test_batch_mates_do_not_move_a_models_scores_at_all():
    folder = ModelFolder.open(MODELS / "es-bpe")
    model = NeuralModel(folder.path, folder.manifest.tokenization)
    texts = read_table(DEMO / "pairs_es.tsv", ["typed"]).columns["typed"]
    assert model.translate(texts, 2, 2) == [model.translate([text], 2, 2)[0] for text in texts]
