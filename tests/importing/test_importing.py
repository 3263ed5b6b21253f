import json
import os
import shutil
import subprocess
import sys

import pytest
from support import shopglot

from shopglot.assets import MODELS
from shopglot.core.errors import InputError, UnavailableError
from shopglot.core.imported import open_neural
from shopglot.core.imported.stand_ins import Disguised
from shopglot.core.imported.subwords import load_subwords
from shopglot.core.models import ModelFolder
from shopglot.pipeline import Pipeline
from shopglot.training.fairseq.environment import Environment
from shopglot.training.importing.importer import import_model
from shopglot.training.importing.request import Request
from shopglot.training.importing.samples import sample_queries

SAMPLE = ["silla roja", "mesa grande"]


def imported(source, out, **options):
    import_model(Request(str(source), "es", **options), out, SAMPLE)
    return open_neural(ModelFolder.open(out / "es-imported"))


@pytest.mark.parametrize(("to", "column"), [("en", 1), ("fr", 2)])
def test_a_converted_model_agrees_with_transformers(tiny, phrases, tmp_path, to, column):
    model = imported(tiny.folder, tmp_path / "out", target_language=to)
    for row in phrases:
        encoded = tiny.encode(row[0], to, row[column])
        tokens = tiny.tokenizer.convert_ids_to_tokens(encoded["input_ids"])
        assert model.source_tokens(row[0]) == tokens
        tensors = encoded.convert_to_tensors("pt", prepend_batch_axis=True)
        tag = None if tokens[0].startswith(">>") else int(tensors["labels"][0, 0])
        ids = tiny.model.generate(tensors["input_ids"], forced_bos_token_id=tag, max_new_tokens=30)
        theirs = tiny.tokenizer.decode(ids[0, 1 + bool(tag) :], skip_special_tokens=True).strip()
        assert model.translate([row[0]], beam=1)[0][0].text == theirs == row[column]


def test_pickled_weights_need_the_flag(tiny, tmp_path):
    import torch

    source = shutil.copytree(tiny.folder, tmp_path / "pickled")
    (source / "model.safetensors").unlink()
    torch.save(tiny.model.state_dict(), source / "pytorch_model.bin")
    with pytest.raises(InputError, match="--allow-pickle"):
        imported(source, tmp_path / "out")
    assert not (tmp_path / "out").exists()
    model = imported(source, tmp_path / "out", allow_pickle=True)
    assert model.translate(["reloj"], beam=1)[0][0].text == "watch"


def test_a_model_that_copies_nothing_still_keeps_codes(tiny, tmp_path, demo_index):
    imported(tiny.folder, tmp_path / "mine", alone=True)
    pipeline = Pipeline.open(demo_index, variants=[tmp_path / "mine"])
    assert pipeline.rewrite("silla roja m6x30", "es", "mine").translation == "m6x30 red chair"


def test_a_ctranslate2_folder_imports_and_serves_without_torch(tmp_path):
    script = (
        "import sys; sys.modules.update(torch=None, transformers=None);"
        "from shopglot.cli.main import main; main()"
    )
    for arguments in (
        ["models", "import", MODELS / "es-bpe", "--lang", "es", "--out", tmp_path / "mine"],
        ["search", "toallla azul", "--variant", tmp_path / "mine", "--json"],
    ):
        command = [sys.executable, "-P", "-c", script, *arguments]
        done = subprocess.run(command, capture_output=True, text=True, timeout=200)
        assert done.returncode == 0, done.stderr
    answer = json.loads(done.stdout)
    assert answer["corrected"] == "toalla azul"
    assert "towel" in answer["translation"] and answer["product_ids"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"prompt": "translate:"}, "must hold {query}"),
        ({"source_tag": "__es__"}, "no token '__es__'"),
        ({"tokenizer": "missing.spm"}, "neither a file"),
        ({"tokenizer": str(MODELS / "es-bpe/config.json")}, "cannot read"),
        ({"target_language": "English"}, "not a language code"),
    ],
)
def test_mistakes_are_named(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        imported(MODELS / "es-bpe", tmp_path / "out", **options)


def test_a_fairseq_checkpoint_is_not_opened_unasked(tmp_path):
    (tmp_path / "model.pt").touch()
    done = shopglot("models", "import", "model.pt", "--lang", "es", "--out", "out", cwd=tmp_path)
    assert done.returncode == 2 and "--allow-pickle" in done.stderr


def test_stand_ins_avoid_the_query_and_must_come_back_once():
    text = Disguised("funda nokia ⓐ ① ②", ["37"], ["Nokia", "Bosch"])
    assert text.text == "funda nokia Bosch 37"
    assert text.restore("bosch 37-inch nokia case") == "ⓐ ①-inch nokia case"
    for spoiled in ("bosch 370 case", "bosch bosch 37", "37 case"):
        assert text.restore(spoiled) is None


def test_bpe_codes_merge_within_words(tmp_path):
    (tmp_path / "codes").write_text("#version: 0.2\nm e\ns a</w>\nme sa</w>\n")
    codes = load_subwords("bpe-codes", tmp_path / "codes")
    tokens = codes.encode("mesa mesas ñu")
    assert tokens == ["mesa", "me@@", "s@@", "a@@", "s", "ñ@@", "u"]
    assert codes.decode(tokens) == "mesa mesas ñu"


def test_flan_t5_by_name(tmp_path, demo_index):
    request = Request("google/flan-t5-small", "fr", alone=True)
    try:
        manifest, *_ = import_model(request, tmp_path / "flan", sample_queries("fr")[:12])
    except UnavailableError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))
    assert manifest.imported.prompt == "translate French to English: {query}"
    assert manifest.imported.code_stand_ins and manifest.imported.name_stand_ins
    pipeline = Pipeline.open(demo_index, variants=[tmp_path / "flan"])
    words = pipeline.rewrite("voiture rouge m6x30", "fr", "flan").translation.split()
    assert {"car", "m6x30"} <= set(words) and "37" not in words


@pytest.mark.fairseq
def test_a_real_fairseq_checkpoint(tmp_path, phrases, pieces):
    try:
        environment = Environment.find().prefix
    except InputError as error:
        pytest.skip(str(error))
    for column, code in enumerate(("es", "en")):
        lines = (" ".join(pieces.processor.encode(r[column], out_type=str)) for r in phrases)
        (tmp_path / f"text.{code}").write_text("\n".join(lines) + "\n", encoding="utf-8")
    shape = " ".join(
        f"--{side}-layers 1 --{side}-embed-dim 32 --{side}-ffn-embed-dim 64"
        f" --{side}-attention-heads 2"
        for side in ("encoder", "decoder")
    )
    for command in (
        "fairseq-preprocess -s es -t en --trainpref text --validpref text --destdir data",
        f"fairseq-train data --arch transformer {shape} --cpu --dropout 0 --optimizer adam"
        " --lr 0.005 --batch-size 1 --max-update 200 --num-workers 0 --no-epoch-checkpoints"
        " --disable-validation --required-batch-size-multiple 1 --save-interval 40",
    ):
        program, *arguments = command.split()
        subprocess.run(
            [environment / "bin" / program, *arguments], cwd=tmp_path, check=True, timeout=200
        )
    model = imported(
        tmp_path / "checkpoints/checkpoint_last.pt",
        tmp_path / "out",
        tokenizer=str(pieces.path),
        fairseq_data=tmp_path / "data",
        allow_pickle=True,
    )
    outputs = model.translate([row[0] for row in phrases], beam=1)
    assert [found[0].text for found in outputs] == [row[1] for row in phrases]
