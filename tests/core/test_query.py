import unicodedata
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import OSA

from shopglot.core.errors import InputError
from shopglot.core.languages import language
from shopglot.core.masking import CODE_MASKS, NAME_MASKS, Masker
from shopglot.core.noise import misspell, slip
from shopglot.core.query import MAX_QUERY_CHARACTERS, Kind, english_code, parse, render, tokenize
from shopglot.core.text import fold, normalise

QUERIES = st.text() | st.text("ab ñé-'’.,/\"15x🌸")


@given(QUERIES)
def test_tokens_join_back_into_the_normalised_query(text):
    assert render(tokenize(text)) == normalise(text)


@given(QUERIES)
def test_unicode_forms_parse_alike(text):
    assert tokenize(unicodedata.normalize("NFD", text)) == tokenize(
        unicodedata.normalize("NFC", text)
    )


@pytest.mark.parametrize(
    "code", ["2027", "m6x30", "6,5mm", '1/2"', "1-1/2", "sm-t550", "4k", "100%", "wh-1000xm4", "½"]
)
def test_a_code_is_one_token(code):
    assert [(token.text, token.kind) for token in tokenize(f"broca {code} roja")][1] == (
        code,
        Kind.CODE,
    )


@pytest.mark.parametrize("word", ["मोबाइल", "чехол", "ケース", "கைபேசி"])
def test_a_word_in_another_script_is_one_token(word):
    assert [token.text for token in tokenize(f"funda {word}")] == ["funda", word]


@pytest.mark.parametrize(
    ("typed", "english"),
    [("6,5mm", "6.5mm"), ("1,000", "1,000"), ("0,75l", "0.75l"), ("24”", '24"')],
)
def test_a_decimal_comma_becomes_a_point(typed, english):
    assert english_code(typed) == english


def test_folding_keeps_what_it_is_told_to_and_other_scripts():
    assert fold("moño lámpara größe œuf", keep="ñ") == "moño lampara grosse oeuf"
    assert fold("मोबाइल й") == "मोबाइल й"


@pytest.mark.parametrize(
    ("query", "cause"),
    [("", "empty"), (" \u200b ", "empty"), ("a" * (MAX_QUERY_CHARACTERS + 1), "limit")],
)
def test_refusals_name_their_cause(query, cause):
    with pytest.raises(InputError, match=cause):
        parse(query)


def test_each_masked_span_comes_back_exactly_once():
    masker = Masker()
    size, brand = masker.mask("6.5mm", CODE_MASKS), masker.mask("dravok", NAME_MASKS)
    assert masker.unmask([brand, size, "bit"]) == ["dravok", "6.5mm", "bit"]
    assert masker.unmask([size, size, CODE_MASKS[3], "bit"]) == ["dravok", "6.5mm", "bit"]


@given(st.integers(), st.sampled_from(["es", "fr", "de"]))
def test_noise_is_seeded_and_spares_codes(seed, code):
    query = "taladro percutor m6x30 2027"
    typed = slip(query, language(code), Random(seed))
    assert typed == slip(query, language(code), Random(seed))
    assert OSA.distance(typed, query) == 1
    assert typed.endswith(" m6x30 2027")
    assert misspell(query, language(code), Random(seed)).endswith(" m6x30 2027")
