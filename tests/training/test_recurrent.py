import json
import os
import shutil
import subprocess
import sys
from random import Random

import numpy as np
import pytest
import sentencepiece
import torch
from support import write_table

from shopglot.core.errors import InputError
from shopglot.core.imported import open_neural
from shopglot.core.models import ModelFolder
from shopglot.core.recurrent.beam import beam_search
from shopglot.core.recurrent.model import RecurrentModel
from shopglot.core.settings import checked
from shopglot.core.unknowns import UNKNOWN_MARK, with_replacements
from shopglot.core.vocabulary import END, START, make_vocabulary
from shopglot.pipeline import Pipeline
from shopglot.training.batches import Batch, batches_with_unknowns
from shopglot.training.loss import batch_loss
from shopglot.training.networks import build_network
from shopglot.training.recipe import Architecture, Recipe, Tokenizer, merged
from shopglot.training.recurrent.export import export_recurrent
from shopglot.training.trainer import train
from shopglot.training.tuning import fine_tune
from shopglot.training.vocabulary import commonest_words, learn_vocabulary

NOUNS = {"lit": "bed", "tasse": "mug", "sac": "bag", "tapis": "rug"}
COLOURS = {"rouge": "red", "bleu": "blue", "noir": "black"}
RARE = "0123456789#$%&*+<=>@"
ALPHABET = 20  # the words' letters in both cases, and the full stop
RECIPE = {
    "source_language": "xx",
    "target_language": "en",
    "corpora": [{"path": "train.tsv"}],
    "validation": "validation.tsv",
    "tokenizer": {
        "verbatim": True,
        "unknowns": True,
        "masking": False,
        "fold_accents": False,
        "merges": 0,
        "max_characters": ALPHABET,
    },
    "architecture": {"width": 32, "encoder_layers": 1, "decoder_layers": 2, "dropout": 0},
    "noise": {"typos": 0, "lost_accents": 0, "lost_function_words": 0},
    "schedule": {"examples": 2000, "batch_size": 24, "learning_rate": 0.03, "checkpoints": 2},
}
RECURRENT = {"embedding": 16, "encoder_width": 16}
CHARACTERS = {**RECURRENT, "character_embedding": 8, "filters": [8, 8, 0, 16], "highway_layers": 1}
KINDS = {
    "char2char": {"architecture": CHARACTERS},
    "charcnn": {"architecture": CHARACTERS, "tokenizer": {"words": 8}},
    "bilstm": {"architecture": RECURRENT, "tokenizer": {"merges": 60}},
    "transformer": {
        "architecture": {"feed_forward": 32, "heads": 2},
        "tokenizer": {"merges": 60},
        "schedule": {"learning_rate": 0.015},
    },
}


def pairs(count, seed):
    """The colour changes places with the noun, and half the time a rare sign follows."""
    rng = Random(seed)
    for _ in range(count):
        noun, colour = rng.choice(list(NOUNS)), rng.choice(list(COLOURS))
        sign = f" {rng.choice(RARE)}" * (rng.random() < 0.5)
        yield f"{noun} {colour}{sign}", f"{COLOURS[colour].title()} {NOUNS[noun]}{sign}."


def recipe_of(kind, changes=None):
    own = merged(KINDS[kind], {"architecture": {"kind": kind}})
    return checked(Recipe, merged(merged(RECIPE, own), changes or {}), "the recipe")


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    torch.set_num_threads(1)
    folder = tmp_path_factory.mktemp("recurrent")
    write_table(folder / "train.tsv", ("source", "target"), *pairs(500, 1))
    write_table(folder / "validation.tsv", ("source", "target"), *pairs(10, 2))
    return folder


@pytest.fixture(scope="module")
def learned(data):
    def model_of(kind):
        if not (data / kind).exists():
            train(recipe_of(kind), data, data / kind, "cpu")
        return ModelFolder.open(data / kind)

    return model_of


@pytest.mark.parametrize("kind", KINDS)
def test_each_architecture_learns_replaces_unknowns_and_serves(learned, kind, demo_index):
    folder = learned(kind)
    model = open_neural(folder)
    sources, targets = zip(*pairs(30, 3), strict=True)
    outputs = model.translate_verbatim(sources, beam=2)
    assert sum(o.replaced == t for o, t in zip(outputs, targets, strict=True)) >= 27
    [unseen, empty] = model.translate_verbatim(["sac noir ♥", ""], beam=2)
    assert (unseen.text, unseen.replaced) == (f"Black bag {UNKNOWN_MARK}.", "Black bag ♥.")
    assert (unseen.unknowns, unseen.tokens) == (1, len(model.encode("Black bag ♥.")))
    assert empty == ("", "", 0, 0)
    assert "<unk>" not in "".join(found.text for found in model.translate(["sac noir ♥"], 2, 2)[0])

    pipeline = Pipeline.open(demo_index, variants=[folder.path])
    assert pipeline.search("Tasse rouge", "xx", kind).translation == "red mug"


def test_serving_imports_no_torch_and_leaves_no_telemetry(learned, tmp_path):
    script = (
        "import pathlib, sys; from shopglot.core import imported, models;"
        "model = imported.open_neural(models.ModelFolder.open(pathlib.Path(sys.argv[1])));"
        "print(model.translate(['sac noir'], 2)[0][0].text, 'torch' in sys.modules)"
    )
    environment = {"HOME": str(tmp_path), "PATH": os.environ["PATH"]}
    command = [sys.executable, "-P", "-c", script, learned("bilstm").path]
    served = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=100)
    assert served.stdout == "black bag False\n"
    assert not list(tmp_path.iterdir())


def test_an_answer_does_not_depend_on_batch_mates(learned):
    for kind in ("char2char", "charcnn", "bilstm"):
        model = open_neural(learned(kind))
        texts = ["sac noir", "lit bleu", "bleu sac", "rougetapis lit", "tapis rouge 7", "s"]
        for text, together in zip(texts, model.translate(texts, 3, 3), strict=True):
            [alone] = model.translate([text], 3, 3)
            assert [found.text for found in together] == [found.text for found in alone]
            assert [f[1] for f in together] == pytest.approx([f[1] for f in alone], abs=1e-4)


@pytest.mark.parametrize("kind", ["char2char", "charcnn", "bilstm"])
def test_the_runtimes_scores_match_pytorchs_on_a_padded_batch(tmp_path, kind):
    recipe, rows = recipe_of(kind, {"architecture": {"encoder_layers": 2}}), list(pairs(99, 4))
    by_word = kind == "charcnn"
    proto, shape = learn_vocabulary(rows, recipe.tokenizer, None, by_word)
    words = commonest_words(rows, 8) if by_word else []
    vocabulary = make_vocabulary(sentencepiece.SentencePieceProcessor(model_proto=proto), words)
    torch.manual_seed(0)
    network = build_network(recipe.architecture, vocabulary, shape.max_tokens)
    export_recurrent(network, proto, words, tmp_path)

    sources = [vocabulary.split(text) for text in ("s", "lit ♥♥ bleu", "tapisserie rouge et noir")]
    padded = torch.from_numpy(vocabulary.source_numbers(sources))
    for at, _, result in RecurrentModel(tmp_path, shape)._searched(sources, 3, 3, unknowns=True):
        assert result.scores == sorted(result.scores, reverse=True)
        assert len({tuple(tokens) for tokens in result.hypotheses}) == 3
        for tokens, score in zip(result.hypotheses, result.scores, strict=True):
            target = torch.tensor([[START, *map(vocabulary.targets.index, tokens)]])
            loss = batch_loss(network, Batch(padded[at : at + 1], target))
            assert score == pytest.approx(-loss.item(), abs=1e-4)


def test_unlikely_paths_that_end_early_do_not_stop_the_search():
    def step(tokens, memory, state):
        """Sure of token 4 six times and then of the end, which is always its second choice."""
        following = np.full((len(tokens), 6), -20, np.float32)
        following[:, END] = -9
        following[np.arange(len(tokens)), np.where(state[0, :, 0] < 6, 4, END)] = 0
        return following, np.ones((len(tokens), 1)), state + 1

    [paths] = beam_search(step, np.zeros((1, 1, 1, 1)), np.zeros((1, 1, 1)), 2, 20, [START])
    assert paths[0].tokens == [4] * 6 + [END]


def test_each_rare_character_is_one_unknown_token_on_both_sides():
    settings = Tokenizer(**RECIPE["tokenizer"])
    proto, shape = learn_vocabulary(list(pairs(200, 5)), settings, None)
    vocabulary = make_vocabulary(sentencepiece.SentencePieceProcessor(model_proto=proto), [])
    [batch] = batches_with_unknowns([("a♥#7b", "<s>")], vocabulary, 20, 1)
    assert (batch.source == 0).tolist() == [[False, False, True, True, True, False, False]]
    assert (batch.target == 0).sum() == 2
    assert len(shape.alphabet) == ALPHABET

    rows = [("aB", "c.")] * 6000 + [("É", "?")]
    assert learn_vocabulary(rows, settings, None)[1].alphabet == ".?BacÉ"


@pytest.mark.parametrize(
    ("output", "unseen", "replaced"),
    [
        (["<unk>", "x", "<unk>"], [0, 2], "♥x#"),  # as many: in order, whatever the attention
        (["x", "<unk>"], [0, 2], "x#"),
        (["<unk>", "<unk>", "<unk>"], [0, 2], "#♥#"),
        (["x", "<unk>"], [], "xa"),
    ],
)
def test_unknown_tokens_are_replaced_from_the_source(output, unseen, replaced):
    attention = [[0.1, 0.6, 0.3]] * 3
    assert with_replacements(output, attention, "♥a#", unseen).replaced == replaced


def test_a_long_text_is_translated_in_parts_and_an_overrun_is_cut(learned):
    folder = learned("char2char")
    shape = folder.manifest.tokenization.model_copy(update={"max_tokens": 10})
    model = RecurrentModel(folder.path, shape)
    assert model.translate(["sac noir"], 1) == [[]]
    outputs = model.translate_verbatim(["sac noir", "sac noir lit bleu"], 1)
    assert [output.text for output in outputs] == ["Black bag", "Black bag Blue bed."]


def test_a_recurrent_run_resumes_to_the_same_weights(data, tmp_path):
    recipe = recipe_of("charcnn", {"schedule": {"examples": 380}, "architecture": {"dropout": 0.1}})

    def interrupt(seen, planned):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(recipe, data, tmp_path / "killed", "cpu", progress=interrupt)
    seen = []
    train(recipe, data, tmp_path / "killed", "cpu", progress=lambda now, _: seen.append(now))
    train(recipe, data, tmp_path / "whole", "cpu")
    assert seen == [384]
    killed, whole = (ModelFolder.open(tmp_path / name) for name in ("killed", "whole"))
    assert killed.fingerprint == whole.fingerprint


def test_what_cannot_be_done_is_refused_by_name(learned, data, tmp_path, monkeypatch):
    folder = learned("bilstm")
    with pytest.raises(InputError, match="only a Transformer can be fine-tuned"):
        fine_tune(folder, [("lit", "bed")], tmp_path, seconds=1, threads=1)
    damaged = shutil.copytree(folder.path, tmp_path / "damaged")
    (damaged / "decoder.onnx").write_bytes(bytes(folder.manifest.files["decoder.onnx"]))
    with pytest.raises(InputError, match="cannot load the model"):
        open_neural(ModelFolder.open(damaged))
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(InputError, match=r"needs onnxruntime.*\[recurrent\]"):
        open_neural(folder)
    with pytest.raises(InputError, match="needs onnxruntime"):
        train(recipe_of("bilstm"), data, tmp_path / "unmade", "cpu")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"tokenizer": {"merges": 10}}, "reads characters"),
        ({"tokenizer": {"masking": True}}, "verbatim needs"),
        ({"architecture": {"heads": 2}}, "a char2char has no heads"),
        ({"architecture": {"filters": [0]}}, "filters must"),
    ],
)
def test_a_recipe_that_contradicts_itself_is_refused(changes, message):
    with pytest.raises(InputError, match=message):
        recipe_of("char2char", changes)


def test_a_transformers_manifest_names_no_architecture(learned):
    assert "architecture" not in json.loads(
        (learned("transformer").path / "manifest.json").read_text()
    )
    assert Architecture().kind == learned("transformer").manifest.architecture
