"""The three studies of French-English systems from end to end, on a few made-up sentences."""

import json
from itertools import product

import pytest
from support import write_table

from shopglot.core.errors import InputError
from shopglot.experiments.studies.characters.systems import alphabet_runs, architecture_runs
from shopglot.experiments.studies.registry import SCALES, run_study, study_recipe
from shopglot.experiments.studies.workspace import Workspace
from shopglot.training.trainer import train

STUDIES = ("architectures", "char-vocabulary", "noise-types")
WHO = {"Tom": "Tom", "Zoé": "Zoe", "Max": "Max", "Papa": "Dad", "Il": "He", "Elle": "She"}
DOES = {"a": "has", "voit": "sees", "aime": "likes", "vend": "sells", "veut": "wants"}
WHAT = {"du thé": "tea", "du riz": "rice", "du sel": "salt", "du vin": "wine", "du jus": "juice"}
PAIRS = [
    (" ".join(french) + ".", " ".join(english) + ".")
    for french, english in (
        zip(*parts, strict=True) for parts in product(WHO.items(), DOES.items(), WHAT.items())
    )
]
NARROW = {"embedding": 8, "encoder_width": 4}
TINY = {
    "alphabets": [20],
    "beam": 1,
    "training.schedule": {"examples": 1, "batch_size": 2, "checkpoints": 1, "optimizer": "adam"},
    "training.tokenizer.max_words": 8,
    **{
        f"systems.{name}.architecture": {"width": 8, "encoder_layers": 1, "decoder_layers": 1} | own
        for name, own in {
            "char2char": NARROW | {"filters": [4]},
            "charcnn": NARROW | {"filters": [4]},
            "bilstm": NARROW,
            "transformer": {"feed_forward": 8},
        }.items()
    },
}


@pytest.fixture
def space(tmp_path):
    for folder in ("train/fr-en", "ugc", "pairs"):
        (tmp_path / folder).mkdir(parents=True)
    noisy = [(f"{s.lower()} {s} #midi ♥", f"{t.lower()} {t} #midi ♥") for s, t in PAIRS[:4]]
    files = {
        "train/fr-en/tatoeba": [("source", "target"), *PAIRS],
        "pairs/fr": [("typed", "right", "reference"), ("the vert", "thé vert", "green tea")],
        "ugc/pfsmb_subset": [("source", "target"), *noisy[:3], *PAIRS[:9]],
        "ugc/pmumt": [
            ("source", "target", "source_annotation"),
            *((*pair, "8e10-1[Tom],6-9[#midi],9-10[♥]") for pair in noisy),
        ],
        "ugc/pmumt_spans": [("row", "category", "noisy"), ("1", "10", "tom"), ("2", "9", "♥")],
        "ugc/pmumt_1type": [
            ("source", "target", "source_normalised", "target_normalised", "category"),
            *((s.upper(), t, s, t, "8") for s, t in PAIRS[:2]),
            (*noisy[0], *PAIRS[0], "6"),
            (*PAIRS[1], *PAIRS[1], "8"),
        ],
    }
    for name, rows in files.items():
        write_table(tmp_path / f"{name}.tsv", *rows)
    return Workspace(tmp_path / "out", tmp_path)


def tables_of(name, space, **more):
    run_study(name, space, study_recipe(name, overrides=TINY | more))
    assert "<svg" in (space.out / name / "report.html").read_text(encoding="utf-8")
    return json.loads((space.out / name / "results.json").read_bytes())["tables"]


def test_the_studies_share_models_and_translations(space):
    space.claim()
    recipe = study_recipe("architectures", overrides=TINY)
    # Here, since a study's own worker would spend seconds on loading PyTorch again.
    for run in (*architecture_runs(space, recipe), alphabet_runs(space, recipe)[20]):
        train(run.recipe, run.corpus, run.folder(space), "cpu")

    architectures = tables_of("architectures", space)
    assert [row["System"] for row in architectures["bleu"][::2]] == [
        "bi-LSTM",
        "Transformer",
        "charCNN",
        "char2char",
        "Untranslated source",
    ]
    assert len({row["Examples seen"] for row in architectures["models"]}) == 1
    parts = {row["Sentence pairs"] for row in architectures["robustness"]}
    assert parts == {"Same reference (2)", "All (3)"}

    measured = set((space.out / "measured").glob("*.json"))
    noise = tables_of("noise-types", space, ranked=2)
    assert set((space.out / "measured").glob("*.json")) == measured
    worst = {row["Annotated spans"]: row["char2char: worst"] for row in noise["ends"]}
    assert (worst["Casing"], worst["Name"], worst["Verb tense"], worst["All kinds"]) == (2, 2, 0, 8)
    assert noise["hash-signs"][0]["UGC"] == 4

    vocabulary = tables_of("char-vocabulary", space)
    assert len(list((space.out / "models").glob("*/manifest.json"))) == 5
    assert vocabulary["chrf"][0]["Clean"] == architectures["chrf"][6]["Clean"]
    assert [row["System"] for row in vocabulary["blind"]][:2] == ["char2char", "char2char, 20"]
    assert sum(row["Chosen"] == "yes" for row in vocabulary["blind"][:2]) == 1


@pytest.mark.parametrize(
    ("name", "missing", "cause"),
    [
        ("architectures", ["ugc/pmumt_1type.tsv"], "pmumt_1type.tsv, which is missing"),
        ("char-vocabulary", ["pairs/fr.tsv"], "fr.tsv, which is missing"),
        ("noise-types", [], "at most half of the 4 annotated"),
    ],
)
def test_faulty_input_is_refused_before_any_training(space, name, missing, cause):
    for file in missing:
        (space.data / file).unlink()
    with pytest.raises(InputError, match=cause):
        run_study(name, space, study_recipe(name, overrides=TINY))
    assert not (space.out / "models").exists()


@pytest.mark.parametrize("scale", SCALES)
def test_the_recipes_agree_so_that_nothing_is_trained_or_translated_twice(scale):
    first, *others = (study_recipe(name, scale).model_dump(exclude={"ranked"}) for name in STUDIES)
    assert others == [first, first]
