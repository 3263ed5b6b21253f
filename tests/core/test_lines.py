from hypothesis import given
from hypothesis import strategies as st

from shopglot.core.lines import HashedLines
from shopglot.core.phrases import Entry, PhraseTable, write_phrases

WORDS = st.text("abñ語", min_size=1, max_size=3)


@given(st.lists(WORDS), WORDS)
def test_hashed_lines_behave_as_a_list(words, wanted):
    lines = HashedLines("\n".join(words).encode())
    assert list(lines) == [lines[n] for n in range(len(lines))] == words
    assert lines.find(wanted) == (words.index(wanted) if wanted in words else -1)


@given(
    keys=st.sets(st.lists(WORDS, min_size=1, max_size=2).map(" ".join), max_size=70), wanted=WORDS
)
def test_a_phrase_table_gives_back_what_was_written(tmp_path_factory, keys, wanted):
    entries = {key: Entry(3, ((key.upper(), 0.75), ("other", 0.25))) for key in keys}
    path = tmp_path_factory.getbasetemp() / "phrases.xz"
    write_phrases(path, entries)
    table = PhraseTable(path)
    assert {key: table.get(key) for key in keys} == entries
    assert table.get(wanted) == entries.get(wanted)
    assert table.continues(wanted) == any(key.startswith(wanted + " ") for key in keys)
