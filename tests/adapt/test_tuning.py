"""Reading a shipped model back into PyTorch, and training it further."""

import ctranslate2
import pytest
import sentencepiece
import torch
from support import write_catalog, write_table

from shopglot.assets import MODELS
from shopglot.core.errors import InputError
from shopglot.core.models import TOKENIZER_FILE, ModelFolder
from shopglot.core.neural import NeuralModel
from shopglot.experiments.adapt import fitting
from shopglot.training import tuning
from shopglot.training.batches import make_batches
from shopglot.training.loss import batch_loss
from shopglot.training.restore import restore


@pytest.mark.parametrize("name", ["es-bpe", "es-char"])
def test_a_restored_model_scores_as_the_exported_one(name):
    pair = ("silla roja de cocina", "blue garden chair")
    pieces = sentencepiece.SentencePieceProcessor(str(MODELS / name / TOKENIZER_FILE))
    source, target = pieces.encode(list(pair), out_type=str)
    translator = ctranslate2.Translator(str(MODELS / name), compute_type="float32", intra_threads=1)
    [scored] = translator.score_batch([source], [target])
    [batch] = make_batches([pair], pieces, 99, 1)
    with torch.no_grad():
        losses = batch_loss(restore(MODELS / name).eval(), batch, reduction="none")
    assert (-losses).tolist() == pytest.approx(scored.log_probs, abs=1e-3)


def test_a_cut_model_file_is_refused(tmp_path):
    (tmp_path / "model.bin").write_bytes((MODELS / "es-bpe" / "model.bin").read_bytes()[:9999])
    with pytest.raises(InputError, match="damaged"):
        restore(tmp_path)


def test_fine_tuning_learns_a_pair_and_stops_at_its_deadline(tmp_path, monkeypatch):
    monkeypatch.setattr(tuning, "_BATCH_SIZE", 2)
    base = ModelFolder.open(MODELS / "es-bpe")

    def tuned(seconds):
        seen = tuning.fine_tune(base, [("Silla", "throne")] * 60, tmp_path, seconds, 1)
        model = NeuralModel(tmp_path, base.manifest.tokenization)
        return seen, model.translate(["silla"], 2)[0][0].text == "throne"

    assert tuned(1e-9) == (0, False)
    assert tuned(600) == (120, True)


def test_a_model_that_does_worse_on_held_out_rows_is_dropped(tmp_path, monkeypatch):
    things = {"silla": "chair", "mesa": "table", "cama": "bed", "camisa": "shirt"}
    colours = {"roja": "red", "azul": "blue", "negra": "black", "verde": "green"}
    rows = [
        (f"{thing} {colour} {size}", f"{colours[colour]} {things[thing]} {size}")
        for thing in things
        for colour in colours
        for size in range(13)
    ]
    inputs = fitting.Inputs(
        write_catalog(tmp_path / "catalog.tsv", {"1": "Red Chair"}),
        write_table(tmp_path / "log.txt", ["silla"]),
        "es",
        write_table(tmp_path / "pairs.tsv", ("source", "target"), *rows),
    )
    monkeypatch.setattr(tuning, "_LEARNING_RATE", 0.5)  # ruinous
    monkeypatch.setattr(tuning, "_EPOCHS", 1)
    report = fitting.adapt(inputs, tmp_path / "out", 600, 1)
    assert report["fine_tuning"].startswith("dropped")
    assert "chrf" in report["fine_tuning"]
    assert not (tmp_path / "out" / "es-bpe").exists()
