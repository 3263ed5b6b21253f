import pytest
from support import write_table

from shopglot.core.errors import InputError
from shopglot.evaluation import Judgments, Pair, read_outputs, read_pairs

OUTPUTS = ("typed", "right", "typed_translation", "right_translation")
QRELS = ("query_id", "product_id", "relevance")


def test_case_spaces_and_unicode_form_are_no_misspelling(tmp_path):
    path = write_table(tmp_path / "p", ("typed", "right"), ("LA\u0301MPARA  roja", "lámpara roja"))
    assert read_pairs(path) == [Pair("lámpara roja", "lámpara roja")]


def test_a_table_of_languages_stands_for_pairs(tmp_path):
    path = write_table(tmp_path / "p", ("query_id", "en", "es"), ("7", "chair", "silla"))
    assert read_pairs(path, "es-MX") == [Pair("silla", "silla", "", "7")]
    with pytest.raises(InputError, match="typed, right"):
        read_pairs(path, "fr")


@pytest.mark.parametrize(("ratings", "gains"), [("13", [0, 2]), ("23", [1, 2]), ("01", [0, 1])])
def test_gains(tmp_path, ratings, gains):
    path = write_table(tmp_path / "q", QRELS, ("1", "a", ratings[0]), ("1", "b", ratings[1]))
    assert list(Judgments.read(path).gains["1"].values()) == gains


def test_a_repeated_product_counts_once(tmp_path):
    header, cells = (*OUTPUTS, "typed_ids", "right_ids"), ("a", "b", "X", "y", "1 1 2", "")
    [row] = read_outputs(write_table(tmp_path / "o", header, cells))
    assert (row.typed[:2], row.right[:2]) == (("x", ("1", "2")), ("y", ()))


@pytest.mark.parametrize(
    ("read", "rows", "message"),
    [
        (read_pairs, [("typed", "right")], "no rows"),
        (read_pairs, [("typed", "right"), ("a", "a"), ("b", "")], "line 3: the right query is"),
        (read_outputs, [("typed", "right"), ("a", "b")], "typed_translation"),
        (read_outputs, [(*OUTPUTS, "typed_ids"), "abcd1"], "both typed_ids and right_ids"),
        (Judgments.read, [QRELS, ("1", "a", "good")], "line 2: 'good' is no rating"),
        (Judgments.read, [QRELS, ("1", "a", "nan")], "no rating"),
        (Judgments.read, [QRELS, "1a2", "1a3"], "line 3: .* two ratings"),
        (Judgments.read, [QRELS, "1a1"], "no rating above 1"),
    ],
)
def test_a_faulty_file_is_refused(tmp_path, read, rows, message):
    with pytest.raises(InputError, match=message):
        read(write_table(tmp_path / "table", *rows))
