import json
import signal
import subprocess
import sys
from random import Random

import ctranslate2
import pytest
import sentencepiece
import torch
from support import ROOT, shopglot, write_table

from shopglot.core.errors import InputError
from shopglot.core.models import ModelFolder
from shopglot.core.neural import NeuralModel
from shopglot.pipeline import Pipeline
from shopglot.training.batches import make_batches
from shopglot.training.export import export
from shopglot.training.recipe import Architecture, Tokenizer, load_recipe
from shopglot.training.trainer import Trainer, train
from shopglot.training.transformer import Transformer
from shopglot.training.vocabulary import learn_vocabulary

RECIPE = """
source_language = "xx"
target_language = "en"
validation = "validation.tsv"
corpora = [{ path = "train.tsv" }]
tokenizer = { merges = 0, masking = false, max_words = 3 }
architecture = { width = 48, feed_forward = 96, heads = 2, encoder_layers = 1, dropout = 0.0 }
noise = { typos = 0, lost_accents = 0, lost_function_words = 0 }
schedule = { examples = 24000, batch_size = 64, learning_rate = 0.01, checkpoints = 6 }
"""


def strings(count, seed):
    rng = Random(seed)
    return ["".join(rng.choices("abcdefgh", k=rng.randint(3, 8))) for _ in range(count)]


@pytest.fixture(scope="module", autouse=True)
def one_thread():
    torch.set_num_threads(1)


@pytest.fixture(scope="module")
def recipe(tmp_path_factory):
    folder = tmp_path_factory.mktemp("copy")
    for name, texts in (("train", strings(4000, 1)), ("validation", strings(60, 2))):
        write_table(folder / f"{name}.tsv", ("source", "target"), *((text, text) for text in texts))
    (folder / "copy.toml").write_text(RECIPE)
    return folder / "copy.toml"


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_a_tiny_model_learns_to_copy_and_serves_as_a_variant(recipe, tmp_path, demo_index, device):
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("no GPU")
    manifest = train(load_recipe(recipe), recipe.parent, tmp_path / "copier", device)
    unseen = [text for text in strings(100, 3) if text not in strings(4000, 1)]
    model = NeuralModel(tmp_path / "copier", manifest.tokenization)
    copies = [found[0].text if found else "" for found in model.translate(unseen, beam=2)]
    assert sum(map(str.__eq__, copies, unseen)) >= 0.9 * len(unseen)
    assert ModelFolder.open(tmp_path / "copier").manifest.scores["validation_chrf"] > 90
    pipeline = Pipeline.open(demo_index, variants=[tmp_path / "copier"])
    assert pipeline.search("badge 42 cafe", "xx", "copier").translation == "badge 42 cafe"


def test_pretraining_comes_first_and_only_for_its_share(recipe):
    write_table(recipe.parent / "general.tsv", ("source", "target"), ("aaa", "aaa"))
    first = {"pretraining": {"corpora": [{"path": "general.tsv"}], "share": 0.25}}
    small = {"schedule.examples": 2048, "schedule.optimizer": "adam", "schedule.plateau": {}}
    trainer = Trainer(
        load_recipe(recipe, first | small),
        recipe.parent,
        recipe.parent / "work",
        torch.device("cpu"),
    )
    different = []
    trainer._learn = lambda pool, done: different.append(len(pool[0].source.unique(dim=0)))
    trainer.fit(0, lambda seen, planned: None)
    assert [count > 1 for count in different] == [False, True, True, True]


def test_a_killed_run_resumes_to_the_same_weights(recipe, tmp_path):
    arguments = ["train", recipe, "--threads=1", "--device=cpu", "--set=schedule.examples=9000"]
    arguments += ["--set=architecture.dropout=0.1"]
    command = [sys.executable, "-m", "shopglot", *arguments, "--out", tmp_path / "killed"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as run:
        next(line for line in run.stderr if "validation loss" in line)
        run.send_signal(signal.SIGKILL)
    assert not (tmp_path / "killed").exists()

    with pytest.raises(InputError, match="another recipe"):
        train(load_recipe(recipe), recipe.parent, tmp_path / "killed", "cpu")
    resumed = shopglot(*arguments, "--out", tmp_path / "killed")
    assert "resuming from checkpoint" in resumed.stderr
    assert json.loads(resumed.stdout)["examples"] >= 9000

    overrides = {"schedule.examples": 9000, "architecture.dropout": 0.1}
    train(load_recipe(recipe, overrides), recipe.parent, tmp_path / "whole", "cpu")
    assert (tmp_path / "killed/model.bin").read_bytes() == (
        tmp_path / "whole/model.bin"
    ).read_bytes()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["killed", "whole"]


def test_training_stops_early_when_validation_gets_no_better(recipe, tmp_path):
    rows = zip(strings(60, 4), strings(60, 5), strict=True)
    unrelated = write_table(tmp_path / "unrelated.tsv", ("source", "target"), *rows)
    overrides = {"validation": unrelated, "schedule.patience": 2, "schedule.checkpoints": 24}
    manifest = train(load_recipe(recipe, overrides), recipe.parent, tmp_path / "model", "cpu")
    assert manifest.scores["examples"] < 12_000


@pytest.mark.parametrize(("quantization", "tolerance"), [("float32", 1e-3), ("int8", 0.1)])
def test_the_exports_scores_match_pytorchs(tmp_path, quantization, tolerance):
    pairs = list(zip(strings(300, 6), strings(300, 7), strict=True))
    vocabulary, tokenization = learn_vocabulary(pairs, Tokenizer(merges=20), "")
    pieces = sentencepiece.SentencePieceProcessor(model_proto=vocabulary)
    torch.manual_seed(0)
    shape = Architecture(width=32, feed_forward=64, encoder_layers=2, decoder_layers=2)
    model = Transformer(shape, len(pieces), tokenization.max_tokens).eval()
    for name, weight in model.named_parameters():
        if "norm" in name:  # or a norm exported in another's place would pass
            weight.data += 0.2 * torch.randn_like(weight)
    export(model, vocabulary, tmp_path, quantization)
    # In float32, since the rounding of int8 arithmetic differs from one processor to the next.
    translator = ctranslate2.Translator(str(tmp_path), compute_type="float32")
    for pair in pairs[:10]:
        [(source, target)] = make_batches([pair], pieces, tokenization.max_tokens, 1)
        expected = model(source, target[:, :-1]).log_softmax(-1).gather(2, target[:, 1:, None])
        [scored] = translator.score_batch(*([pieces.encode(side, out_type=str)] for side in pair))
        assert scored.log_probs == pytest.approx(expected.flatten().tolist(), abs=tolerance)


def test_merges_and_the_alphabet_cap_shape_the_vocabulary():
    pairs = [(text, text + "ijklmnop"[: len(text)]) for text in strings(500, 8)] + [("½²™", "a")]

    def learned(**settings):
        vocabulary, tokenization = learn_vocabulary(pairs, Tokenizer(**settings), None)
        return sentencepiece.SentencePieceProcessor(model_proto=vocabulary), tokenization

    (characters, by_character), (merged, by_piece) = learned(merges=0), learned(merges=50)
    assert len(merged) == len(characters) + 50
    assert by_character.max_tokens > by_piece.max_tokens
    assert characters.encode("½²™", out_type=str) == ["▁", "½", "²", "™"]
    assert len(learned(merges=0, max_characters=10)[1].alphabet) == 10
    assert len(learned(merges=32_000)[0]) < 32_000


def test_a_misspelled_key_in_a_recipe_is_named(recipe):
    result = shopglot("train", recipe, "--out", "unused", "--set", "schedule.exampels=5")
    assert result.returncode == 2
    assert "exampels" in result.stderr
    assert result.stderr.count("\n") == 1


@pytest.mark.parametrize("code", ["es", "fr", "de"])
def test_a_languages_two_shipped_models_see_the_same_examples(code):
    bpe, char = (load_recipe(ROOT / f"recipes/{code}-{kind}.toml") for kind in ("bpe", "char"))
    assert (bpe.corpora, bpe.noise, bpe.schedule) == (char.corpora, char.noise, char.schedule)
    assert bpe.tokenizer.merges > char.tokenizer.merges == 0
    bpe, char = (
        ModelFolder.open(ROOT / f"assets/models/{code}-{kind}") for kind in ("bpe", "char")
    )
    assert bpe.manifest.scores["examples"] == char.manifest.scores["examples"]
