import csv
import gzip
import io
import json

import pyarrow
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from openpyxl import Workbook
from pyarrow.parquet import write_table

from shopglot.core.errors import InputError
from shopglot.core.tables import read_lines, read_table, source
from shopglot.core.tables.table import MAX_CELL_LENGTH

HEADER = ("id", "title")
ROWS = [("007", 'Lámpara, 24" high'), ("1e5", "Café; table | 5 €"), ("NA", '"Big" desk')]


def delimited(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def workbook(*sheets, number_format="General"):
    book = Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
        for cell in sheet["A"]:
            cell.number_format = number_format
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def parquet(**columns):
    write_table(pyarrow.table(columns), saved := io.BytesIO())
    return saved.getvalue()


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")

    def write(content, name="file"):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return folder / name

    return write


def rows_of(path):
    return list(read_table(path, HEADER).rows(*HEADER))


CSV = delimited([HEADER, *ROWS])
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
JSON_LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)
XLSX = workbook([["Notes"]], [["Spring range"], [], ["ID ", "Title"], *ROWS])
PARQUET = parquet(id=[row[0] for row in ROWS], title=[row[1] for row in ROWS])
SAVED = {
    "commas": CSV,
    "semicolons": delimited([HEADER, *ROWS], delimiter=";"),
    "bars": delimited([HEADER, *ROWS], delimiter="|"),
    "tabs, quoted": delimited([HEADER, *ROWS], delimiter="\t"),
    "tabs, unquoted": "".join("\t".join(row) + "\n" for row in [HEADER, *ROWS]),
    "all quoted": delimited([HEADER, *ROWS], quoting=csv.QUOTE_ALL),
    "old Mac": CSV.replace("\r\n", "\r"),
    "BOM": CSV.encode("utf-8-sig"),
    "UTF-16": CSV.encode("utf-16"),
    "Windows-1252": CSV.encode("cp1252"),
    "title rows": "sep=,\nProducts, as of May\n\n" + CSV,
    "empty rows": CSV.replace("\r\n", "\n,\n\n"),
    "header case and spaces": CSV.replace("id,title", " ID , Title"),
    "trailing separators": CSV.replace("\r\n", ",,\n"),
    "two files joined": delimited([HEADER, ROWS[0], HEADER, *ROWS[1:]]),
    "JSON Lines": JSON_LINES,
    "JSON array": json.dumps(RECORDS, indent=2),
    "xlsx": XLSX,
    "Parquet": PARQUET,
    "gzip": gzip.compress(CSV.encode()),
    "gzip of JSON Lines": gzip.compress(JSON_LINES.encode()),
}


@pytest.mark.parametrize("form", SAVED)
def test_every_form_gives_the_same_rows(save, form):
    assert rows_of(save(SAVED[form])) == ROWS


@pytest.mark.parametrize(
    ("separator", "titles"),
    [
        ("\t", ['"3/4 pipe', "Elbow", 'Monitor 24"']),
        ("\t", ['"Big" desk', '"Tall, thin"']),
        ("\t", ['"Classic"', "Desk"]),
        ("\t", ['"', '"']),
        (",", ['"3/4 pipe', 'Monitor 24"', 'Tablet 10"']),
        (";", ['"Big" desk', 'Monitor 24"']),
    ],
)
def test_inch_marks_are_text(save, separator, titles):
    rows = [(str(number), title) for number, title in enumerate(titles)]
    assert rows_of(save("\n".join(map(separator.join, [HEADER, *rows])))) == rows


def test_a_typed_csv_may_mix_quotes_and_inch_marks(save):
    path = save('id, title\n1, Monitor 24"\n2, "Desk, oak"\n')
    assert rows_of(path) == [("1", 'Monitor 24"'), ("2", "Desk, oak")]


CELL = st.text('aé1 ",;|\t\n', max_size=8).map(str.strip)


@given(
    st.lists(st.tuples(CELL, CELL).filter(any), max_size=4),
    st.sampled_from(",;|\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_a_csv_writer_wrote_is_read_back(save, rows, separator, quoting):
    text = delimited([HEADER, *rows], delimiter=separator, quoting=quoting)
    if quoting == csv.QUOTE_MINIMAL:  # such a cell can look like two rows with inch marks
        assume(not any("\n" in cell and separator in cell for row in rows for cell in row))
    assert rows_of(save(text)) == rows


@given(
    st.sampled_from([CSV.encode(), JSON_LINES.encode(), XLSX, PARQUET, SAVED["gzip"]]),
    st.integers(0, 5000),
    st.binary(max_size=3),
    st.booleans(),
)
def test_a_damaged_file_is_read_or_refused(save, whole, at, noise, cut):
    at %= len(whole)
    path = save(whole[:at] + noise + (b"" if cut else whole[at + len(noise) :]))
    try:
        assert all(isinstance(cell, str) for row in rows_of(path) for cell in row)
    except InputError as error:
        assert str(path) in str(error)


def test_lines_are_those_of_the_file(save):
    path = save('Export\n\nid,title\n1,"Two\nlines"\n\n2,Desk\n')
    assert read_table(path, HEADER).lines == [4, 7]


def test_a_row_may_omit_optional_columns(save):
    table = read_table(save("id\ttitle\tBrand Name\n1\tDesk\n2\tLamp\tAcme\n"), HEADER)
    assert table.columns["brand_name"] == ["", "Acme"]


def test_numbers_become_the_ids_that_people_see(save):
    numbers = '{"id": 1e5, "title": ["a", "b"]}\n{"id": 1.10}\n'
    assert rows_of(save(numbers)) == [("1e5", "a b"), ("1.10", "")]
    sheet = workbook([HEADER, (7, "a"), (4006381333931, "b")], number_format="000")
    assert rows_of(save(sheet)) == [("007", "a"), ("4006381333931", "b")]
    floats = parquet(id=[12.0], title=[None])
    assert rows_of(save(floats)) == [("12", "")]


REFUSED = {
    "line 3: 3 cells under a header of 2": "id,title\n1,Lamp\n2,Desk, oak\n",
    "line 2: 3 cells under a header of 2": "id,title,\n2,Desk, oak\n",
    "line 3: 1 cell under": "id\ttitle\n1\tLamp\n2 Desk\n",
    "line 3: a quoted cell does not end": 'id,title\n1,"Desk, oak"\n2,"Lamp\n3,Rug\n',
    "line 3: cannot tell": 'id,title\n1,Rug\n2,"3/4 pipe\n3,Monitor 24"\n',
    "line 1: two columns are named id": "id,title,ID\n",
    "no header with the columns id, title: it starts with 'sku,name'": "sku,name\n",
    "it is empty": "",
    "line 2: broken JSON": '{"id": 1, "title": "a"}\n{"id": 2,\n{"id": 3}\n',
    "line 1: broken JSON": '{"id": 1, "title": "\\ud800"}',
    "line 2: a row must be a JSON object": '{"id": 1, "title": "a"}\n3\n',
    "cut short": '[{"id": 1, "title": "a"},',
    "line 2: broken XML": "<rss>\n<item></rss>",
    "may not declare XML entities": '<!DOCTYPE a [<!ENTITY e "x">]><a><item>&e;</item></a>',
    "damaged gzip": SAVED["gzip"][:-9],
    "damaged Parquet": PARQUET[:-9],
    "damaged workbook": XLSX[:-90],
    "on the sheets": workbook([HEADER, ROWS[0]], [HEADER, ROWS[1]]),
    "is not text": b"\x89PNG\0\0",
    "line 2: title has 1,000,001 characters": f"id,title\n1,{'a' * (MAX_CELL_LENGTH + 1)}",
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_fault_is_named(save, message):
    with pytest.raises(InputError, match=message):
        rows_of(save(REFUSED[message]))


def test_the_size_limit_counts_unpacked_bytes(save, monkeypatch):
    monkeypatch.setattr(source, "MAX_FILE_SIZE", 20_000)
    long = "a" * 30_000
    packed = [
        gzip.compress(f"id,title\n1,{long}".encode()),
        workbook([HEADER, ("1", long)]),
        parquet(id=["1"], title=[long]),
    ]
    for content in packed:
        assert len(content) < 20_000
        with pytest.raises(InputError, match="limit of 20,000 bytes"):
            rows_of(save(content))


QUERIES = ["lámpara", "broca 6,5mm", 'manguera 1/2"']
LISTS = {
    "lines.txt": "\r\n\r\n".join(QUERIES).encode("utf-16"),
    "lines.txt.gz": gzip.compress("\n".join(QUERIES).encode()),
    "typed.csv": "\n".join(QUERIES),
    "column.csv": delimited(zip(QUERIES)),
    "headed.csv": delimited(zip(["Query", *QUERIES])),
    "log.tsv": "count\tSearch term\n" + "".join(f"3\t{query}\n" for query in QUERIES),
    "objects.jsonl": "\n".join(json.dumps({"query": query}) for query in QUERIES),
    "strings.json": json.dumps(QUERIES),
    "column.xlsx": workbook(zip(QUERIES)),
    "headed.xlsx": workbook(zip(["Query", *QUERIES])),
    "log.parquet": parquet(query=QUERIES),
}


@pytest.mark.parametrize("name", LISTS)
def test_a_list_of_queries(save, name):
    assert read_lines(save(LISTS[name], name)) == QUERIES


def test_every_line_of_a_text_file_is_a_query(save):
    queries = ['{"a": 1}', "query", '"red, wool"', "<b>"]
    assert read_lines(save("\n".join(queries), "odd.txt")) == queries


def test_a_log_must_name_its_column_of_queries(save):
    with pytest.raises(InputError, match="no header with the columns query"):
        read_lines(save("text,count\nsilla,3\n", "log.csv"))
