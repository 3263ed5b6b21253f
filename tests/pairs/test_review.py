from random import Random

import openpyxl
import pytest
from support import write_table

from shopglot.core.errors import InputError
from shopglot.evaluation.logs.mining import Found
from shopglot.evaluation.logs.review import (
    Drawn,
    Reviewed,
    draw_for_review,
    misspelled_share,
    read_sheet,
    write_sheet,
)

COUNTS = {f"query {rank}": 1 + 3000 // (rank + 10) for rank in range(4000)}
_rng = Random(1)
WRONG = {query for query in COUNTS if _rng.random() < 0.12}
FLAGGED = {
    query: Found(query, "mended", "frequency", 1, 1)
    for query in COUNTS
    if _rng.random() < (0.7 if query in WRONG else 0.03)
}
SAMPLE = [Drawn(typed, 1, 1) for typed in ("silla", "007", "=sum(1;2) mesq", "???")]
IDS = [drawn.id for drawn in SAMPLE]


def judged(sample):
    return [Reviewed(d, "mended" if d.typed in WRONG else d.typed, "") for d in sample]


def test_half_of_the_sheet_is_flagged_in_no_order():
    sample = draw_for_review(COUNTS, COUNTS, FLAGGED, 200, Random(1))
    assert len({drawn.typed for drawn in sample}) == 200
    assert sum(drawn.typed in FLAGGED for drawn in sample) == 100
    assert 30 < sum(drawn.typed in FLAGGED for drawn in sample[:100]) < 70
    assert sum(drawn.weight for drawn in sample) == pytest.approx(sum(COUNTS.values()))


@pytest.mark.parametrize("filled", [300, 150])
def test_the_interval_holds_the_true_share(filled):
    truth = sum(COUNTS[query] for query in WRONG) / sum(COUNTS.values())
    samples = (draw_for_review(COUNTS, COUNTS, FLAGGED, 300, Random(seed)) for seed in range(200))
    shares = [misspelled_share(sample, judged(sample[:filled])) for sample in samples]
    assert sum(share.low <= truth <= share.high for share in shares) >= 184
    assert sum(share.value for share in shares) / 200 == pytest.approx(truth, abs=0.004)
    assert max(share.high - share.low for share in shares) < 0.16


def test_no_share_comes_from_one_half_alone():
    sample = draw_for_review(COUNTS, COUNTS, FLAGGED, 20, Random(1))
    assert misspelled_share(sample, judged(d for d in sample if d.source)) is None


def test_a_sheet_survives_a_spreadsheet(tmp_path):
    write_sheet(tmp_path / "review.csv", SAMPLE)
    assert '"\'=sum(1;2) mesq"' in (tmp_path / "review.csv").read_text(encoding="utf-8")
    book = openpyxl.Workbook()
    for row in (
        ("id", "typed", "verdict", "right", "reference"),
        (IDS[3], "???", "U"),
        (IDS[2], "'=sum(1;2) mesq", "misspelled", "'=sum(1;2) Mesa", "table"),
        (IDS[1], 7, "OK"),
        (IDS[0], "silla"),
    ):
        book.active.append(row)
    book.save(tmp_path / "filled.xlsx")
    assert read_sheet(tmp_path / "filled.xlsx", SAMPLE) == [
        Reviewed(SAMPLE[3], "", ""),
        Reviewed(SAMPLE[2], "=sum(1;2) mesa", "table"),
        Reviewed(SAMPLE[1], "007", ""),
    ]


@pytest.mark.parametrize(
    ("rows", "complaint"),
    [
        ([(IDS[0], "", "")], "no row marked"),
        ([(IDS[0], "maybe", "")], "line 2: the verdict is 'maybe'"),
        ([(IDS[0], "misspelled", "")], "no other spelling"),
        ([(IDS[0], "ok", "sillas")], "another spelling"),
        ([(IDS[0], "ok", "")] * 2, "line 3: .* twice"),
        ([("q123", "ok", "")], "another sample"),
    ],
)
def test_a_badly_filled_sheet_is_refused(tmp_path, rows, complaint):
    sheet = write_table(tmp_path / "sheet.tsv", ("id", "verdict", "right"), *rows)
    with pytest.raises(InputError, match=complaint):
        read_sheet(sheet, SAMPLE)
