import json
import os
import subprocess
import sys
from itertools import product

import psutil
import pytest
from serving.servers import until
from support import ROOT, shopglot, write_catalog, write_table

from shopglot.core.errors import InputError, ShopglotError
from shopglot.core.text import fold
from shopglot.experiments.studies.registry import RECIPES, run_study, study_recipe
from shopglot.experiments.studies.spelling.corrector_corpus import (
    CorrectorCorpus,
    Mixture,
    lost_accents,
)
from shopglot.experiments.studies.spelling.corrector_thresholds import Point, best_threshold
from shopglot.experiments.studies.workspace import Workspace
from shopglot.training.fairseq.environment import CONVERTER, Environment, set_up
from shopglot.training.sources import held_out

THINGS = {"lámpara": "lamp", "sofá": "sofa", "mesa": "table", "silla": "chair", "cojín": "cushion"}
SORTS = {"azul": "blue", "marrón": "brown", "grande": "large", "verde": "green", "gris": "grey"}
QUERIES = [(f"{t} {s}", f"{SORTS[s]} {THINGS[t]}") for t, s in product(THINGS, SORTS)]


@pytest.fixture
def space(tmp_path):
    """Half of the real queries are typed without their accents."""
    data, written = tmp_path / "data", tmp_path / "written"
    for folder in (data / "train/es-en", data / "pairs", data / "catalog", written / "vocabulary"):
        folder.mkdir(parents=True)
    sized = [(f"{es} {size}", f"{en} {size}") for es, en in QUERIES for size in range(12)]
    typed = [(fold(es) if at % 2 else es, es, en) for at, (es, en) in enumerate(sized)]
    write_table(data / "train/es-en/queries.tsv", ("source", "target"), *sized)
    write_table(data / "train/es-en/tatoeba.tsv", ("source", "target"), *QUERIES)
    write_table(data / "train/es-en/typed_queries.tsv", ("typed", "right", "reference"), *typed)
    pairs = [(fold(es), es, en) for es, en in QUERIES]
    write_table(data / "pairs/es.tsv", ("typed", "right", "reference"), *pairs)
    write_catalog(data / "catalog/general.tsv", {en: en for _, en in QUERIES})
    write_table(written / "vocabulary/home.tsv", ("en", "es"), ("rug", "alfombra"))
    (written / "credits.toml").write_bytes((ROOT / "data/credits.toml").read_bytes())
    return Workspace(tmp_path / "out", data, written)


def test_the_base_set_loses_accents_as_real_queries_do_and_the_other_adds_stripped_pairs(space):
    mixture = Mixture(pairs=3000, validation_pairs=10, typos=0.2, augmentation=0.033)
    corpus = CorrectorCorpus(space, mixture)
    assert len(corpus.base) == 3000 and corpus.augmented[:3000] == corpus.base
    added = corpus.augmented[3000:]
    assert len(added) == 99 and all(typed == fold(right) != right for typed, right in added)
    assert lost_accents(corpus.base) == pytest.approx(lost_accents(corpus.real), abs=0.04)
    assert any(fold(typed) != fold(right) for typed, right in corpus.base)
    assert not any(held_out(typed, 4) for typed, _ in corpus.real)
    assert CorrectorCorpus(space, mixture).augmented == corpus.augmented


def test_the_chosen_threshold_weighs_damage_by_the_traffic():
    points = [Point(0, 0.6, 0.1), Point(0.5, 0.5, 0.02), Point(0.6, 0.5, 0.02), Point(0.9, 0.2, 0)]
    assert best_threshold(points) == 0.6


@pytest.mark.parametrize("scale", ["small", "paper"])
def test_without_fairseq_the_study_stops_before_it_trains(space, tmp_path, monkeypatch, scale):
    monkeypatch.delenv("FAIRSEQ_ENV", raising=False)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    with pytest.raises(InputError, match="shopglot fairseq setup"):
        run_study("corrector", space, study_recipe("corrector", scale))
    assert [path.name for path in space.out.iterdir()] == ["manifest.json"]


def test_the_setup_spares_other_folders_and_an_unfinished_one_is_not_used(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match="micromamba is not on PATH"):
        set_up(tmp_path / "new")
    assert not any(tmp_path.iterdir())
    failing = tmp_path / "micromamba"
    failing.write_text("#!/bin/sh\nexit 3\n")
    failing.chmod(0o755)
    with pytest.raises(InputError, match="holds other files"):
        set_up(tmp_path)
    for _ in range(2):
        with pytest.raises(ShopglotError, match="micromamba failed with status 3"):
            set_up(tmp_path / "new")
    (tmp_path / "new/env/bin").mkdir(parents=True)
    (tmp_path / "new/env/bin" / CONVERTER).touch()
    with pytest.raises(InputError, match="shopglot fairseq setup"):
        Environment.find(tmp_path / "new")


@pytest.mark.fairseq
def test_the_study_with_real_fairseq_resumes_after_a_kill(space, tmp_path):
    try:
        Environment.find()
    except InputError as error:
        pytest.skip(str(error))
    (tmp_path / "sweep.toml").write_text(
        f"extends = {json.dumps(str(RECIPES / 'small/bpe-sweep.toml'))}\n"
        "training = { schedule = { examples = 6000, batch_size = 32, checkpoints = 1 } }\n"
    )
    flags = {"max_update": 480, "total_num_update": 480, "save_interval_updates": 80}
    flags |= {"batch_size": 24, "lr": 0.01, "warmup_updates": 10, "encoder_layers": 1}
    flags |= {f"{side}_embed_dim": 32 for side in ("encoder", "decoder")}
    settings = {f"training.fairseq.{name}": value for name, value in flags.items()}
    settings |= {"mixture.pairs": 2000, "mixture.validation_pairs": 20, "training.merges": 30}
    settings["sweep"] = tmp_path / "sweep.toml"
    arguments = ["study", "corrector", f"--data={space.data}", f"--written={space.written}"]
    arguments += [f"--out={space.out}", "--jobs=1", "--device=cpu"]
    arguments += [f"--set={key}={value}" for key, value in settings.items()]

    with subprocess.Popen([sys.executable, "-P", "-m", "shopglot", *arguments]) as first:
        try:
            until(lambda: first.poll() or any(space.out.glob("fairseq/*/*/*_80.pt")), 300)
            children = psutil.Process(first.pid).children(recursive=True)
        finally:
            first.kill()
    assert children
    until(lambda: not any(map(_runs, children)))
    (work,) = space.out.glob("fairseq/*")
    assert not (work / "trained").exists()
    os.truncate(work / "checkpoints/checkpoint_last.pt", 1000)  # as if killed while copying

    done = shopglot(*arguments)
    assert done.returncode == 0, done.stderr
    assert "Loaded checkpoint" in (work / "fairseq.log").read_text()
    tables = json.loads((space.out / "corrector/results.json").read_text())["tables"]
    none, base, augmented, *_ = tables["wrongly-spelled"]
    assert none["Accuracy"] == 0
    for row in (base, augmented):
        assert row["Accuracy"] > 0.8 and row["Accuracy: verdict"] == "better"
    assert [row["Same as fairseq"] for row in tables["data"]] == [None, 1, 1]


def _runs(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
