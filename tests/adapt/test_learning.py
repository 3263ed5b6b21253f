"""What is learned from titles, the log and pairs, on tables small enough to read."""

from collections import Counter
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shopglot.core.glossary import Glossary
from shopglot.core.languages import language
from shopglot.core.lexicon import Lexicon, write_lexicon
from shopglot.core.phrases import Entry
from shopglot.core.text import fold
from shopglot.evaluation.pairs import Pair
from shopglot.experiments.adapt.back_translation import BackTranslator
from shopglot.experiments.adapt.collocations import collocations, with_catalog_wordings
from shopglot.experiments.adapt.held_out import Figure, worsened
from shopglot.experiments.adapt.new_entries import cognates, from_pairs
from shopglot.experiments.adapt.phrase_table import Store
from shopglot.experiments.adapt.rows import split
from shopglot.experiments.adapt.senses import contexts_of, goes_with, reweighed
from shopglot.experiments.adapt.spellings import Logged, store_words
from shopglot.experiments.adapt.titles import Titles

SPANISH = language("es")
TABLE = {
    "llav": Entry(50, (("key", 0.6), ("faucet", 0.4))),
    "cocina": Entry(50, (("kitchen", 1),)),
    "roja": Entry(50, (("red", 1),)),
}
TITLES = Titles(["Kitchen Faucet"] * 9 + ["Brass Key"] * 9, "en")


def best(table, key):
    return table[key].translations[0][0]


@pytest.fixture
def lexicon(tmp_path):
    def make(counts, pairs=None, brands=()):
        write_lexicon(tmp_path / "lexicon.npz", "es", counts, pairs or {}, brands)
        return Lexicon(tmp_path / "lexicon.npz")

    return make


def test_a_sense_that_the_catalog_lacks_gives_way():
    assert best(reweighed(TABLE, Titles(["Bath Faucet"] * 5, "en"), {}), "llav") == "faucet"
    assert reweighed(TABLE, Titles(["Sofa"], "en"), {}) == TABLE


def test_the_log_chooses_between_senses_that_the_catalog_has():
    assert best(reweighed(TABLE, TITLES, {}), "llav") == "key"
    assert best(reweighed(TABLE, TITLES, contexts_of([["llav", "cocina"]])), "llav") == "faucet"


def test_words_that_titles_put_together_become_a_phrase_with_no_log():
    found = collocations(TABLE, TITLES, [], set())
    assert found.keys() == {"llav cocina", "cocina llav"}
    assert best(found, "llav cocina") == "kitchen faucet"
    assert not collocations(TABLE, TITLES, [], apart={"cocina"})


def test_a_known_phrase_gains_the_catalogs_wording():
    table = TABLE | {"llav cocina": Entry(9, (("kitchen tap", 1),))}
    entry = with_catalog_wordings(table, TITLES)["llav cocina"]
    assert [text for text, _ in entry.translations] == ["kitchen tap", "kitchen faucet"]


def test_a_pair_teaches_its_one_new_word():
    pair = Pair("", "llave roja de cocina zumbona", "whistling red kitchen faucet")
    learned = from_pairs([pair], TABLE, SPANISH, TITLES)
    assert (best(learned, "zumbona"), best(learned, "llav")) == ("whistling", "faucet")


def test_a_cognate_is_a_near_spelling_that_is_no_brand(lexicon):
    catalog = lexicon({"ionizer": 5, "thermostat": 5, "bellota": 5}, brands=["bellota"])
    found = cognates(["termostatos", "bellotas", "cuchara"], SPANISH, catalog)
    assert found == {"termostatos": "thermostat"}


def test_a_guess_needs_titles_that_have_it_with_the_querys_other_words():
    assert goes_with("faucet", ["roja", "cocina"], TABLE, TITLES)
    assert not goes_with("key", ["roja", "cocina"], TABLE, TITLES)


@pytest.mark.parametrize(
    ("typed", "corrected", "searches", "others", "learned"),
    [
        ("silka", "silka", 1, 0, False),  # too rare to tell
        ("silka", "silka", 5, 0, True),
        ("silka", "silka", 5, 9, False),  # a typo that the corrector missed
        ("silka", "silla", 2, 0, False),
        ("silka", "silla", 50, 100, False),  # a common typo of a commoner word
        ("silka", "silla", 50, 1, True),  # the store's own word
        ("lampara", "lámpara", 50, 0, False),
        ("zorbex", "zorvex", 50, 0, False),  # the catalog knows how its brand is spelled
    ],
)
def test_which_strings_of_a_log_are_words(lexicon, typed, corrected, searches, others, learned):
    speller, catalog = lexicon({"silla": 9, "lámpara": 9}), lexicon({"zorvex": 9})
    log = [Logged(f"{typed} {n}", searches, f"{corrected} {n}", "") for n in (1, 2)]
    log += [Logged(typed, searches, corrected, "")] * (searches > 1)
    log.append(Logged("silla", others, "silla", ""))
    assert (typed in store_words(log, [], speller, catalog)) == learned


def test_catalog_phrases_are_back_translated_in_the_languages_order(lexicon):
    table = TABLE | {"llav roja": Entry(9, (("red key", 1),))}
    words = {"llave": 9, "llaves": 5, "cocina": 9, "roja": 9, "de": 99}
    speller = lexicon(words, {("llave", "de"): 30, ("de", "cocina"): 30})
    store = Store(SPANISH, lexicon({"kitchen": 9}), TITLES, Glossary())
    pairs = BackTranslator(table, store, speller).pairs(10, Random(0))
    assert pairs == [("llave de cocina", "kitchen faucet")]


texts = st.text("aábc", min_size=1, max_size=3)


@given(st.lists(texts, min_size=30), st.lists(st.builds(Pair, texts, texts), max_size=40))
def test_no_query_is_both_learned_and_held_out(queries, pairs):
    learned, held_out = split(Counter(queries), pairs)
    assert learned.searches | held_out.searches == Counter(queries)
    assert sorted(learned.pairs + held_out.pairs) == sorted(pairs)
    seen, unseen = (
        set(map(fold, [*rows.searches, *(pair.typed for pair in rows.pairs)]))
        for rows in (learned, held_out)
    )
    assert not seen & unseen


def test_worse_depends_on_the_figures_direction():
    low, high = (dict.fromkeys(("covered", "damaged"), Figure(value, 9)) for value in (0.1, 0.2))
    assert (worsened(low, high), worsened(high, low)) == (["damaged"], ["covered"])
    assert not worsened(low, low)
