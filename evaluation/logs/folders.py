"""The folders that `shopglot pairs` writes. Each holds a pairs.csv that `eval` reads."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ...core.errors import InputError
from ...core.folders import check_replaceable, fingerprint_files, read_manifest, replacing
from ...core.reporting.spreadsheet import write_csv
from .mining import Found
from .noisy import Noisy
from .review import Drawn, Reviewed, write_sheet
from .survey import Survey

PAIRS, CORRECTOR_PAIRS, SHEET = "pairs.csv", "corrector_pairs.csv", "review.csv"
_SAMPLE = "sample.json"
_MINED, _VERSION = "mined-set", 1


def check_minable(folder: Path) -> None:
    """Mining again must not wipe out a reviewer's work."""
    check_replaceable(folder, _MINED)
    if (folder / SHEET).is_file():
        blank = read_manifest(folder, _MINED, _VERSION).get("blank_sheet")
        if fingerprint_files([folder / SHEET]) != blank:
            raise InputError(f"{folder / SHEET} has been edited: choose another folder")


def write_mined(folder: Path, survey: Survey, about: dict[str, Any]) -> None:
    check_minable(folder)
    fields = dict(about)
    with replacing(folder, _MINED, _VERSION, fields) as draft:
        write_csv(draft / PAIRS, Found._fields, survey.mined)
        write_csv(draft / CORRECTOR_PAIRS, Found._fields, survey.proposed)
        write_sheet(draft / SHEET, survey.sample)
        sample = [drawn._asdict() for drawn in survey.sample]
        (draft / _SAMPLE).write_text(json.dumps(sample), encoding="utf-8")
        fields["blank_sheet"] = fingerprint_files([draft / SHEET])


def read_sample(folder: Path) -> list[Drawn]:
    read_manifest(folder, _MINED, _VERSION)
    try:
        return [Drawn(**drawn) for drawn in json.loads((folder / _SAMPLE).read_bytes())]
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"{folder / _SAMPLE} is missing or damaged") from error


def write_reviewed(folder: Path, reviewed: Sequence[Reviewed], about: dict[str, Any]) -> None:
    rows = (
        (drawn.typed, right, reference, drawn.searches, drawn.source)
        for drawn, right, reference in reviewed
        if right
    )
    with replacing(folder, "reviewed-set", _VERSION, about) as draft:
        write_csv(draft / PAIRS, ("typed", "right", "reference", "searches", "flagged_by"), rows)


def write_noisy(folder: Path, rows: Sequence[Noisy], about: dict[str, Any]) -> None:
    with replacing(folder, "noisy-set", _VERSION, about) as draft:
        write_csv(draft / PAIRS, Noisy._fields, rows)
