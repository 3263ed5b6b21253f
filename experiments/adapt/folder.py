"""The variant folder that fitting writes. Its manifest holds the report."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ...core.errors import InputError
from ...core.folders import MANIFEST, fingerprint_files, read_manifest, replacing
from ...pipeline.variants import VARIANT_FILE, Variant, Variants

SHEET_FILE = "untranslated.csv"
_KIND = "adapted-variant"
_FORMAT_VERSION = 1
_EDITABLE = (SHEET_FILE, VARIANT_FILE)


@contextmanager
def writing_variant(out: Path, report: dict[str, Any]) -> Iterator[Path]:
    """A draft that takes `out`'s place once it is whole. `report` is read at the end."""
    if (name := out.resolve().name) in Variants().by_name:
        raise InputError(f"a bundled variant is named {name!r}: choose another folder")
    fields: dict[str, Any] = {}
    with replacing(out, _KIND, _FORMAT_VERSION, fields) as draft:
        _check_unedited(out)
        yield draft
        _check_unedited(out)
        fields |= report | {"as_written": _fingerprints(draft)}


def write_variant_file(folder: Path, variant: Variant) -> None:
    settings = variant.model_dump(exclude_defaults=True)
    lines = (f"{name} = {json.dumps(value)}\n" for name, value in settings.items())
    (folder / VARIANT_FILE).write_text("".join(lines), encoding="utf-8")


def _check_unedited(out: Path) -> None:
    """A filled-in sheet is someone's work."""
    if (out / MANIFEST).exists():
        written = read_manifest(out, _KIND, _FORMAT_VERSION).get("as_written", {})
        for name, found in _fingerprints(out).items():
            if written.get(name) != found:
                raise InputError(f"{out / name} has been edited: move it, or choose another folder")


def _fingerprints(folder: Path) -> dict[str, str]:
    paths = (folder / name for name in _EDITABLE)
    return {path.name: fingerprint_files([path]) for path in paths if path.exists()}
