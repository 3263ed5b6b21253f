import json
import shutil

import ctranslate2
import pytest
from support import shopglot, write_table

from shopglot.assets import DEMO, MODELS
from shopglot.core.chrf import corpus_chrf
from shopglot.core.errors import InputError
from shopglot.core.languages import language
from shopglot.core.tables import read_table
from shopglot.pipeline import Pipeline, Query


@pytest.mark.parametrize("variant", ["default", "plain-bpe", "plain-char"])
@pytest.mark.parametrize("lang", ["es", "fr", "de"])
def test_each_shipped_model_translates(pipeline, lang, variant):
    pairs = read_table(DEMO / f"pairs_{lang}.tsv", ["right", "reference"]).columns
    answers = pipeline.search_batch([Query(text, lang, variant) for text in pairs["right"]])
    translated = corpus_chrf([answer.translation for answer in answers], pairs["reference"])
    assert translated > corpus_chrf(pairs["right"], pairs["reference"]) + 0.35


def test_the_gpu_translates_as_the_cpu_does(pipeline, demo_index):
    if not ctranslate2.get_cuda_device_count():
        pytest.skip("no GPU")
    queries = [
        Query(text) for text in read_table(DEMO / "pairs_es.tsv", ["typed"]).columns["typed"]
    ]
    on_gpu = Pipeline.open(demo_index, device="cuda").search_batch(queries)
    on_cpu = Pipeline.open(demo_index, device="cpu").search_batch(queries)
    same = sum(a.translation == b.translation for a, b in zip(on_gpu, on_cpu, strict=True))
    assert same > 0.9 * len(queries)


def test_only_the_variants_with_a_corrector_correct_and_only_default_has_groups(pipeline):
    variants = ["default", "corrected-bpe", "corrected-char", "plain-bpe", "plain-char"]
    answers = pipeline.search_batch([Query("ventiladr de techo", "es", name) for name in variants])
    assert [a.corrected == "ventilador de techo" for a in answers] == [True] * 3 + [False] * 2
    assert [bool(answer.groups) for answer in answers] == [True] + [False] * 4


@pytest.mark.parametrize("variant", ["default", "plain-char"])
@pytest.mark.parametrize(
    ("query", "lang"),
    [
        ("silla plegable de madera", "es"),
        ("chaise pliante en bois", "fr"),
        ("klappstuhl aus holz", "de"),
        ("wooden folding chair", "en"),
    ],
)
def test_auto_finds_the_language(pipeline, variant, query, lang):
    answer = pipeline.search(query, "auto", variant, details=True)
    assert answer.language == lang
    assert "Chair" in answer.titles[0]


def test_the_catalogs_language_is_corrected_and_not_translated(pipeline):
    answer = pipeline.search("red pie dsih", "en-US")
    assert answer.corrected == answer.translation == "red pie dish"
    assert "translator" not in answer.timings_ms


@pytest.mark.parametrize("variant", ["default", "corrected-bpe", "corrected-char"])
def test_the_glossary_wins_by_its_longest_match_even_when_misspelled(demo_index, tmp_path, variant):
    entries = [
        ("source", "target"),
        ("Cacharro", "kettle"),
        ("cacharro eléctrico", "Blender"),
        ("zorp", "tent"),
    ]
    pipeline = Pipeline.open(demo_index, glossary=write_table(tmp_path / "g.tsv", *entries))
    for query, wanted in [
        ("cacharro rojo", "kettle"),
        ("CACHARRO ELECTRICO", "blender"),
        ("cacharro eletrico", "blender"),
        ("zorp grande", "tent"),
    ]:
        answer = pipeline.search(query, "es", variant, details=True)
        assert wanted in answer.translation.split()
        assert wanted in answer.titles[0].lower()


def test_a_variant_folder_brings_its_own_models_and_options(demo_index, tmp_path):
    folder = tmp_path / "careful"
    shutil.copytree(MODELS / "es-char", folder / "es-mine")
    (folder / "variant.toml").write_text(
        'corrector = "{lang}-speller"\ntranslator = "{lang}-mine"\nbeam = 1'
    )
    pipeline = Pipeline.open(demo_index, variants=[folder])
    answer = pipeline.search("sila roja", "es", "careful", explain=True)
    assert answer.translation == "red chair"
    assert any("careful/es-mine" in note for note in answer.notes)
    with pytest.raises(InputError, match="needs the model 'careful/fr-mine'"):
        pipeline.search("chaise", "fr", "careful")


def test_a_query_that_breaks_a_stage_fails_alone(pipeline):
    class Fragile:
        snapshot = pipeline.stages["search"].snapshot

        def run(self, tasks, deadline=None):
            if any("666" in task.text for task in tasks):
                raise ZeroDivisionError("a secret")
            return pipeline.stages["search"].run(tasks)

    fragile = Pipeline(pipeline.stages["corrector"], pipeline.stages["translator"], Fragile())
    texts = ["silla", "mesa", "mesa 666", "toalla", "lámpara"]
    answers = fragile.search_batch([Query(text) for text in texts])
    assert answers.pop(2).error == "the search failed on this query"
    assert [a.product_ids for a in answers] == [
        pipeline.search(a.query).product_ids for a in answers
    ]


def test_explain_accounts_for_every_word(demo_index):
    result = shopglot(
        "search", "microndas brisaro 20l sin grill", "--explain", "--catalog", demo_index
    )
    for reason in (
        "microndas → microondas: letters, confidence",
        "brisaro: kept, a brand in the catalog",
        "20l: kept, a number or code",
        "microondas → microwave",
        "microondas: the catalog supports microwave",
        "products with grill are left out",
    ):
        assert reason in result.stdout


def test_json_has_one_object_a_line_in_input_order(demo_index, tmp_path):
    queries = ["silla", "x" * 600, "toalla"]
    (tmp_path / "q.txt").write_text("\n".join(queries))
    result = shopglot("search", "--queries", tmp_path / "q.txt", "--json", "--catalog", demo_index)
    objects = [json.loads(line) for line in result.stdout.splitlines()]
    assert [found["query"] for found in objects] == queries
    assert ["error" in found for found in objects] == [False, True, False]
    assert objects[0].keys() >= {"corrected", "translation", "product_ids", "degraded", "cached"}
    assert len(objects[0]["product_ids"]) == 16


@pytest.mark.parametrize(("lang", "typed"), [("es", "ventiladr"), ("en", "blendr")])
def test_a_correction_below_the_threshold_still_counts_as_an_alternative(
    demo_index, tmp_path, lang, typed
):
    options = 'corrector = "{lang}-speller"\nphrases = "{lang}-phrases"\nthreshold = 1.0'
    (tmp_path / "timid.toml").write_text(options)
    pipeline = Pipeline.open(demo_index, variants=[tmp_path / "timid.toml"])
    answer = pipeline.search(typed, lang, "timid")
    assert answer.corrected == answer.translation == typed
    assert answer.product_ids[0] in pipeline.search(typed, lang).product_ids


@pytest.mark.parametrize("lang", ["es", "fr", "de"])
def test_no_function_word_is_searched_for(pipeline, lang):
    for word in language(lang).function_words - {"unas"}:  # also uñas without its tilde
        answer = pipeline.rewrite(f"laptop {word} iphone", lang)
        assert {part for group in answer.groups for part in group.source.split()} <= {
            "laptop",
            "iphone",
        }, word
