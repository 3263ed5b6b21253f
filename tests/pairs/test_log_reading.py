import gzip
import json
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import write_table

from shopglot.core.errors import InputError
from shopglot.evaluation.logs.reader import read_log


def queries_of(log):
    return [[search.query for search in visit] for visit in log.visits]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("log.txt", "Silla\n\nsilla \nmesa, roja\n"),
        ("log.txt", "query\nsilla\nsilla\nmesa, roja\n"),
        ("log.csv", '# Site search\nSearch term,Total searches\nsilla,2\n"mesa, roja",1\n'),
        ("log.tsv", "keyword\tfreq\nsilla\t1\nmesa, roja\t1.0\nSILLA\t1\nsofá\t0\n"),
        ("log.jsonl", "\n".join(json.dumps({"q": q}) for q in ("silla", "mesa, roja", "silla"))),
    ],
)
@pytest.mark.parametrize("packed", [False, True])
def test_each_shape_gives_the_same_counts(tmp_path, name, content, packed):
    path = tmp_path / (name + ".gz" * packed)
    path.write_bytes(gzip.compress(content.encode()) if packed else content.encode())
    assert read_log(path).counts == {"silla": 2, "mesa, roja": 1}


@pytest.mark.parametrize("before", [1, 3])
def test_a_search_for_a_column_name_is_no_header(tmp_path, before):
    path = write_table(tmp_path / "log.txt", *[["silla"]] * before, ["q"], ["mesa"])
    assert read_log(path).counts == {"silla": before, "q": 1, "mesa": 1}


@given(st.lists(st.tuples(st.text("abñ 1", min_size=1), st.integers(1, 10**7)), min_size=1))
def test_counts_add_up(tmp_path_factory, rows):
    rows = [("x" + query, count) for query, count in rows]
    cells = [(query, f"{count:,}") for query, count in rows]
    log = read_log(write_table(tmp_path_factory.mktemp("l") / "l.tsv", ("query", "count"), *cells))
    expected = Counter()
    for query, count in rows:
        expected[" ".join(query.split())] += count
    assert log.counts == expected


def test_visits_follow_the_clock_and_end_at_a_long_pause(tmp_path):
    log = read_log(
        write_table(
            tmp_path / "log.tsv",
            ("Session ID", "timestamp", "query"),
            ("a", "2026-01-01T11:00:20+01:00", "second"),
            ("a", "1767261600000", "first"),
            ("a", "2026-01-01 12:00:00 UTC", "later"),
            ("-", "1767261600", "nobody's"),
            ("b", "1767261600", "x" * 600),
        )
    )
    assert queries_of(log) == [["first", "second"], ["later"]]
    assert log.behaviours == {"reformulation": {"first": 1}}
    assert (log.counts.total(), log.skipped) == (4, 1)


def test_events_go_to_their_own_search(tmp_path):
    log = read_log(
        write_table(
            tmp_path / "log.tsv",
            ("visit", "event", "query"),
            ("a", "search", "silla"),
            ("b", "search", "mesa"),
            ("a", "click", ""),
            ("a", "click", ""),
            ("b", "page_view", ""),
            ("b", "search", "sofá"),
            ("b", "Add to cart", "mesa"),
        )
    )
    assert log.counts == {"silla": 1, "mesa": 1, "sofá": 1}
    assert log.behaviours == {
        "click": {"silla": 1},
        "add": {"mesa": 1},
        "reformulation": {"mesa": 1},
    }


def test_a_report_of_events_by_query_needs_no_order(tmp_path):
    rows = [("silla", "click", "3"), ("silla", "search", "10")]
    log = read_log(write_table(tmp_path / "log.tsv", ("query", "event", "count"), *rows))
    assert (log.counts, log.behaviours) == ({"silla": 10}, {"click": {"silla": 3}})


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("", "no searches"),
        ("query\tcount\n", "no searches"),
        ("query\tcount\nsilla\t-3\n", "line 2: count is '-3'"),
        ("query\tclicks\nsilla\t0.25\n", "line 2: clicks is '0.25'"),
        ("query\tvisit\ttime\nsilla\ta\tMonday\n", "line 2: time is 'Monday'"),
        ("wish\tcount\nsilla\t3\n", "no header with the columns query"),
        ("query\tevent\nsilla\tlookup\n", "no row's event is 'search'"),
    ],
)
def test_mistakes_are_named(tmp_path, content, complaint):
    (path := tmp_path / "log.txt").write_text(content)
    with pytest.raises(InputError, match=complaint):
        read_log(path)
