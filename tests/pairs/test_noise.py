import json
import re
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import shopglot, write_table

from shopglot.assets import DEMO_CATALOG
from shopglot.core.languages import language
from shopglot.core.noise import KINDS
from shopglot.evaluation.logs.noisy import add_noise, read_clean
from shopglot.evaluation.pairs import Pair, read_pairs


def noisy(queries, kinds, facts, seed=1):
    return list(add_noise([Pair(query, query) for query in queries], kinds, facts, seed, True))


@pytest.mark.parametrize(
    ("kind", "lang", "right", "typed"),
    [
        ("missed_key", "es", "mesa 42", "(esa|msa|mea|mes) 42"),
        ("swapped_keys", "es", "mesa 42", "(emsa|msea|meas) 42"),
        ("extra_key", "es", "mesa 42", r"\w{5} 42"),
        ("letter", "es", "mesa 42", r"(\w{3}|\w{5}) 42"),
        ("diacritics", "fr", "café ½ 2×3", "cafe ½ 2×3"),
        ("diacritics", "de", "tür", "tue?r"),
        ("phonetic", "es", "bota", "vota"),
        ("tokenisation", "es", "de té", "deté"),
        ("verb_tense", "fr", "fer forgé", "fer forger"),
        ("tag", "es", "mesa", "#mesa|mesa @mesa|www.mesa.com"),
        ("agreement", "es", "para rojos", "para (rojas|rojo)"),
        ("casing", "es", "mesa", "MESA|mESA"),
        ("emoji", "es", "mesa", r"mesa ?\W"),
        ("contraction", "fr", "sac pour chat", "sac pr chat"),
        ("stretching", "es", "mesa", "me{3,}sa|mesa{3,}|mesa[!?.]{3,}"),
    ],
)
def test_each_kind_does_what_its_name_says(kind, lang, right, typed):
    for seed in range(20):
        [row] = noisy([right], [kind], language(lang), seed)
        assert re.fullmatch(typed, row.typed)


@pytest.mark.parametrize(("layout", "keys"), [("qwerty", "qwsz"), ("azerty", "zq")])
def test_slips_follow_the_layout(layout, keys):
    facts = language("es").on_keyboard(layout)
    typed = "".join(KINDS["wrong_key"]("aaaa", facts, Random(seed)) for seed in range(60))
    assert set(typed) == {"a", *keys}


@pytest.mark.parametrize("lang", ["es", "fr", "de", "en"])
def test_every_shipped_language_has_every_kind(lang):
    clean = read_clean(DEMO_CATALOG.with_name(f"pairs_{lang}.tsv"), lang)
    made = {row.kind for row in add_noise(clean, list(KINDS), language(lang), 1, True)}
    assert set(KINDS) - made <= ({"diacritics"} if lang == "en" else set())


@given(st.text(min_size=1), st.sampled_from(["es", "fr", "de", "xx"]))
def test_codes_are_kept_and_rows_differ(text, lang):
    for row in noisy([f"{text} m6x30"], list(KINDS), language(lang)):
        assert row.typed != row.right
        assert row.typed.endswith(" m6x30")


def test_a_row_depends_on_the_seed_and_not_on_other_rows():
    facts, kinds = language("es"), list(KINDS)
    alone = noisy(["silla de oficina"], kinds, facts)
    assert noisy(["mesa roja", "silla de oficina"], kinds, facts)[-len(alone) :] == alone
    assert noisy(["silla de oficina"], kinds, facts, seed=2) != alone


def test_the_command_keeps_references_and_ids(tmp_path):
    header = ("query_id", "es", "reference")
    clean = write_table(tmp_path / "q.tsv", header, ("7", 'Manguera 1/2"', "hose"), ("8", "x", "x"))
    command = ("pairs", "noise", clean, "--out", tmp_path / "out", "--json", "--kind")
    assert json.loads(shopglot(*command, "wrong_key").stdout) == {"wrong_key": 1}
    [pair] = read_pairs(tmp_path / "out" / "pairs.csv")
    assert (pair.misspelled, *pair[1:]) == (True, 'manguera 1/2"', "hose", "7")
    for kind, complaint in (("typo", "no kind of noise"), ("diacritics", "changes no query")):
        run = shopglot(*command, kind)
        assert (run.returncode, complaint in run.stderr) == (2, True)
