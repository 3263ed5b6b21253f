import json
from random import Random

import pytest
import torch
from support import write_table

from shopglot.core.unknowns import UNKNOWN_MARK
from shopglot.experiments.studies.characters.copy_reading import bleu_kept
from shopglot.experiments.studies.characters.copy_strings import Strings
from shopglot.experiments.studies.characters.copy_task import character_bleu, copy_runs
from shopglot.experiments.studies.characters.systems import (
    SENTENCES,
    SentenceCorpus,
    alphabet_runs,
    architecture_runs,
)
from shopglot.experiments.studies.registry import run_study, study_recipe
from shopglot.experiments.studies.workspace import Workspace
from shopglot.training.recurrent.network import Recurrent
from shopglot.training.trainer import train
from shopglot.training.transformer import Transformer

TINY = {
    "vocabularies": [14, 10],
    "strings": {"characters": 14, "shortest": 4, "longest": 4, "training": 2000, "test": 150},
    "strings.validation": 20,
    "training.architecture": {"filters": [16, 16], "pool_stride": 1, "encoder_width": 16},
    "training.architecture.width": 32,
    "training.architecture.embedding": 16,
    "training.schedule": {"examples": 3000, "batch_size": 32, "checkpoints": 1},
    "training.schedule.learning_rate": 0.03,
}


@pytest.fixture
def space(tmp_path):
    rng = Random(0)
    rows = [(f"Phrase n° {rng.randrange(400)} !", f"Sentence {n % 300}.") for n in range(600)]
    (tmp_path / SENTENCES).parent.mkdir(parents=True)
    write_table(tmp_path / SENTENCES, ("source", "target"), *rows, ("x" * 65, "Too long."))
    space = Workspace(tmp_path / "out", tmp_path)
    space.claim()
    return space


def test_only_a_capped_model_copies_unseen_characters(tmp_path):
    torch.set_num_threads(1)
    space, recipe = Workspace(tmp_path), study_recipe("copy-task", overrides=TINY)
    space.claim()
    for run in copy_runs(space, recipe).values():  # here, since a worker is slow to start
        train(run.recipe, run.corpus, run.folder(space), "cpu")
    run_study("copy-task", space, recipe)

    tables = json.loads((tmp_path / "copy-task/results.json").read_text())["tables"]
    ours = {(r["Test"], r["Measure"]): r for r in tables["copies"] if r["Origin"] == "ours"}
    assert ours["in-test", "BLEU"]["14"] > 95
    assert ours["in-test", "% unknown"]["14"] == 0
    assert ours["in-test", "% unknown"]["10"] == pytest.approx(100 * 4 / 14, abs=6)
    assert ours["in-test", "BLEU"]["10: verdict"] == "worse"
    replaced = ours["out-test", "BLEU, replaced"]
    assert replaced["14"] < 90 < replaced["10"]
    assert replaced["10: verdict"] == "better"
    assert sum(row["Count"] for row in tables["damage"]) == 150


def test_the_strings_are_drawn_as_stated_and_scored_as_the_formula_predicts():
    strings = Strings(training=1000, test=1000)
    seen = set("".join(text for text, _ in strings.corpus()["train"]))
    tests = strings.tests()
    unseen = {
        name: sum(letter not in seen for letter in "".join(texts)) / len("".join(texts))
        for name, texts in tests.items()
    }
    assert unseen == pytest.approx(
        {"in-test": 0, "out-test": 0.09, "uniform out-test": 541 / 705}, abs=0.012
    )
    assert (len(seen), len(set("".join(tests["uniform out-test"])))) == (164, 705)
    texts = tests["out-test"]
    assert {len(text) for text in texts} == set(range(5, 16))
    marked = ["".join(c if c in seen else UNKNOWN_MARK for c in text) for text in texts]
    expected = bleu_kept(unseen["out-test"], tokens_each=3)
    assert character_bleu(marked, texts).value == pytest.approx(expected, abs=2.5)


def test_the_sentence_systems_share_their_examples_and_none_of_the_tests(space):
    recipe = study_recipe("architectures", overrides={"alphabets": [90, 12]})
    corpus = SentenceCorpus(space, recipe)
    for side in (0, 1):
        assert not {pair[side] for pair in corpus.test} & {pair[side] for pair in corpus.train}
    assert corpus.longest == len("Phrase n° 399 !")
    runs, capped = architecture_runs(space, recipe), alphabet_runs(space, recipe)
    assert list(capped) == [len(set("Phrasen°!Sentence.0123456789")), 12]
    assert capped[max(capped)] == runs[0]
    drawn = ("examples", "batch_size", "seed")
    schedules = [run.recipe.schedule for run in (*runs, *capped.values())]
    assert len({tuple(getattr(own, name) for name in drawn) for own in schedules}) == 1


def test_the_paper_scale_recipes_build_their_networks(space):
    runs = architecture_runs(space, study_recipe("architectures", "paper"))
    copying = study_recipe("copy-task", "paper", {"strings.training": 9, "strings.test": 9})
    millions = {}
    for name, recipe, _ in (*runs, copy_runs(space, copying)[164]):
        shape, tokenizer = recipe.architecture, recipe.tokenizer
        pieces = tokenizer.merges + tokenizer.max_characters
        with torch.device("meta"):
            if shape.kind == "transformer":
                network = Transformer(shape, pieces, 100)
            else:
                network = Recurrent(shape, pieces, tokenizer.words if name == "charcnn" else pieces)
        millions[name] = round(sum(weight.numel() for weight in network.parameters()) / 1e6)
    # The paper's have 69, 65, 49 and 69, with separate embeddings for source, target and output.
    expected = {"char2char": 63, "charcnn": 39, "bilstm": 42, "transformer": 52}
    assert millions == expected | {"copy-164": 63}
