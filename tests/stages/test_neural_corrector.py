import math
import shutil
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from serving.servers import Servers
from support import write_table

from shopglot.core.imported import open_neural
from shopglot.core.models import ModelFolder, writing_model
from shopglot.core.query import Kind, render, tokenize
from shopglot.core.stages import CorrectionTask
from shopglot.pipeline import Pipeline, Query
from shopglot.services.corrector.client import CorrectorClient
from shopglot.services.corrector.spans import spans
from shopglot.training.importing.importer import import_model
from shopglot.training.importing.request import Request

LEARNED = [
    ("sila roja", "silla roja"),
    ("silla roja", "silla roja"),
    ("mesa", "mesa"),
    ("meza", "mesa"),
    ("rellog", "reloj"),
    *[("baso", "vaso")] * 2,
    ("baso", "baso"),
    ("eco", "eco eco"),
    ("sal", "salsa de mesa"),
    ("dos", "2"),
    ("mar", "mar de sal de la isla del mar"),
]


@pytest.fixture(scope="module")
def mine(tmp_path_factory):
    """A variant whose corrector has learned some corrections, and some bad habits."""
    import torch

    from shopglot.training.recipe import Recipe
    from shopglot.training.trainer import train

    torch.set_num_threads(1)
    folder = tmp_path_factory.mktemp("neural")
    write_table(folder / "pairs.tsv", ("source", "target"), *LEARNED)
    recipe = Recipe(
        source_language="es",
        target_language="en",
        corpora=[{"path": "pairs.tsv"}],
        validation="pairs.tsv",
        tokenizer={"merges": 0, "masking": False, "max_words": 8},
        architecture={"width": 32, "feed_forward": 64, "encoder_layers": 1, "dropout": 0},
        noise={"typos": 0, "lost_accents": 0, "lost_function_words": 0},
        schedule={
            "examples": 9600,
            "batch_size": 24,
            "learning_rate": 0.012,
            "label_smoothing": 0,
            "checkpoints": 1,
        },
    )
    manifest = train(recipe, folder, folder / "trained", "cpu")
    limits = manifest.tokenization.model_copy(update={"output_ratio": 1.0})
    changes = {"kind": "corrector", "target_language": "es", "tokenization": limits}
    with writing_model(folder / "mine" / "tiny", manifest.model_copy(update=changes)) as draft:
        for name in ModelFolder.open(folder / "trained").manifest.files:
            shutil.copy(folder / "trained" / name, draft)
    (folder / "mine" / "variant.toml").write_text(
        'corrector = "tiny"\nthreshold = 0.3\nlanguage = "es"\ntranslator = "es-bpe"\n'
    )
    return folder / "mine"


@pytest.fixture(scope="module")
def served(mine, demo_index):
    glossary = write_table(mine.parent / "glossary.tsv", ("source", "target"), ("rellog", "logger"))
    return Pipeline.open(demo_index, variants=[mine], glossary=glossary)


def explained(pipeline, text, lang="es"):
    return pipeline.rewrite_batch([Query(text, lang, "mine", explain=True)])[0]


def tasks(*texts, threshold=0.3, model="mine/tiny"):
    return [CorrectionTask(tokenize(text), (model,), threshold, True) for text in texts]


@pytest.mark.parametrize(
    ("typed", "corrected", "why"),
    [
        ("sila roja", "silla roja", "sila roja → silla roja: confidence"),
        ("mesa", "mesa", "proposes no change"),
        ("meza m6x30 sila roja", "mesa m6x30 silla roja", "a number or code"),
        ("meza 机 🔥", "mesa 机 🔥", "an unknown character"),
        ("#meza meza", "#meza mesa", "a symbol"),
        ("meza rellog", "mesa rellog", "a glossary entry"),
        ("a" * 200, "a" * 200, "too long"),
        ("eco", "eco", "repeats a word"),
        ("sal", "sal", "“salsa de mesa” is too long"),
        ("dos", "dos", "adds a number"),
        ("mar", "mar", "did not end"),
    ],
)
def test_what_is_corrected_and_what_is_kept(served, typed, corrected, why):
    answer = explained(served, typed)
    assert answer.corrected == corrected
    assert any(why in note for note in answer.notes), answer.notes


def test_the_threshold_decides_a_doubtful_correction(served, mine):
    batch = [task for t in (0.3, 0.97, 2) for task in tasks("baso", "meza", threshold=t)]
    results = served.stages["corrector"].run(batch).results
    assert [render(r.tokens) for r in results] == ["vaso", "mesa", "baso", "mesa", "baso", "meza"]
    (found,) = open_neural(ModelFolder.open(mine / "tiny")).translate(["baso"], beam=4, count=4)
    chances = {text: math.exp(log_probability) for text, log_probability in found}
    confidence = results[2].notes[0].removeprefix("baso: kept; vaso has confidence ")
    assert float(confidence) == pytest.approx(
        chances["vaso"] / (chances["vaso"] + chances["baso"]), abs=0.02
    )


def test_the_language_is_still_detected(served):
    spanish = explained(served, "sila roja", "auto")
    english = explained(served, "wooden office chair", "auto")
    assert (spanish.language, spanish.corrected) == ("es", "silla roja")
    assert "language: es" in spanish.notes[0]
    assert (english.language, english.translation) == ("en", "wooden office chair")


def test_a_mixed_batch_over_grpc_equals_each_query_alone(served, mine, demo_index, tmp_path):
    batch = tasks("meza 42", "baso") + tasks("microndas", model="es-speller") + tasks("sila roja")
    alone = [served.stages["corrector"].run([task]).results[0] for task in batch]
    assert [render(one.tokens) for one in alone] == ["mesa 42", "vaso", "microondas", "silla roja"]
    with Servers(tmp_path, demo_index) as servers:
        client = CorrectorClient(servers.stage("corrector", f"--variant={mine}").ready().address)
        assert client.run(batch).results == alone
        client.close()


def test_spellers_do_not_load_ctranslate2(demo_index):
    script = (
        "import sys, pathlib; from shopglot.pipeline.variants import Variants;"
        "from shopglot.services.corrector.engine import CorrectorEngine;"
        "CorrectorEngine(Variants().model_store(['en']), pathlib.Path(sys.argv[1])).warm_up();"
        "print({'ctranslate2', 'sentencepiece'} & set(sys.modules))"
    )
    command = [sys.executable, "-P", "-c", script, demo_index]
    assert subprocess.check_output(command, text=True, timeout=120) == "set()\n"


def test_a_ctranslate2_corrector_imports(mine, demo_index, tmp_path):
    request = Request(str(mine / "tiny"), "es", corrector=True)
    imported = import_model(request, tmp_path / "own", ["meza", "sila roja"])
    assert imported.examples["meza"] == "mesa"
    answer = Pipeline.open(demo_index, variants=[tmp_path / "own"]).rewrite("meza 42", "es", "own")
    assert answer.corrected == "mesa 42" and "table" in answer.translation


@given(st.text("ab -'1#ñ", max_size=30))
def test_spans_hold_every_readable_word_once_and_nothing_else(text):
    tokens = tokenize(text)
    found = list(spans(tokens, lambda span: len(span) <= 6 and "ñ" not in span))
    assert all(token.kind is Kind.WORD for span in found for token in tokens[span])
    assert all(len(render(tokens[span])) <= 6 for span in found)
    shown = [word for span in found for word in render(tokens[span]).split()]
    plain = [w for w in text.split() if all(t.kind is Kind.WORD for t in tokenize(w))]
    assert shown == [word for word in plain if len(word) <= 6 and "ñ" not in word]
