"""Folders that shopglot writes: stamped with a format, and replaced whole or not at all."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from .drafts import drafting, publish
from .errors import InputError

MANIFEST = "manifest.json"


def write_manifest(folder: Path, kind: str, version: int, fields: dict[str, Any]) -> None:
    stamped = {"format": f"shopglot-{kind}", "format_version": version, **fields}
    text = json.dumps(stamped, indent=2, ensure_ascii=False)
    (folder / MANIFEST).write_text(text + "\n", encoding="utf-8")


def read_manifest(folder: Path, kind: str, version: int) -> dict[str, Any]:
    """The manifest's fields, if `folder` is a `kind` in a format no newer than `version`."""
    try:
        fields = json.loads((folder / MANIFEST).read_bytes())
        found, found_version = fields.pop("format"), int(fields.pop("format_version"))
    except (FileNotFoundError, NotADirectoryError) as error:
        raise InputError(f"{folder} is not a shopglot {kind}: it has no {MANIFEST}") from error
    except OSError as error:
        raise InputError(f"cannot read {folder / MANIFEST}: {error.strerror}") from error
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError) as error:
        raise InputError(f"{folder / MANIFEST} is damaged, or not shopglot's") from error
    if found != f"shopglot-{kind}":
        raise InputError(f"{folder} is not a shopglot {kind} but a {found}")
    if found_version > version:
        raise InputError(
            f"{folder} has {kind} format {found_version}, and this release reads up to {version}:"
            " upgrade shopglot"
        )
    return dict(fields)


def check_replaceable(folder: Path, kind: str) -> None:
    """Refuse a destination that holds anything but an earlier `kind`."""
    try:
        if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
            return
    except OSError as error:
        raise InputError(f"cannot write {folder}: {error.strerror}") from error
    try:
        made = set(json.loads((folder / MANIFEST).read_bytes())["files"]) | {MANIFEST}
        read_manifest(folder, kind, version=2**31)
    except (OSError, ValueError, KeyError, TypeError, InputError):
        raise InputError(
            f"{folder} exists and is not a shopglot {kind}, or its {MANIFEST} is damaged: choose"
            " another folder"
        ) from None
    if added := sorted(path.name for path in folder.iterdir() if path.name not in made):
        raise InputError(
            f"{folder} also holds {added[0]}, which shopglot did not write: move it, or choose"
            " another folder"
        )


@contextmanager
def replacing(folder: Path, kind: str, version: int, fields: dict[str, Any]) -> Iterator[Path]:
    """A draft folder that takes `folder`'s place, with a manifest, once it is written whole.

    `fields` is read at the end, so the writer may still add to it.
    """
    check_replaceable(folder, kind)
    folder = folder.resolve()
    try:
        with drafting(folder) as draft:
            yield draft
            files = {path.name: path.stat().st_size for path in sorted(draft.iterdir())}
            write_manifest(draft, kind, version, {**fields, "files": files})
            check_replaceable(folder, kind)  # again: the writing may have taken hours
            publish(draft, folder)
    except OSError as error:
        raise InputError(f"cannot write {folder}: {error.strerror or error}") from error


def check_whole(folder: Path, files: dict[str, int]) -> None:
    """Catch a half-copied folder before a library trips over it."""
    for name, size in files.items():
        path = folder / name
        if not path.is_file() or path.stat().st_size != size:
            raise InputError(f"{folder} is damaged: {name} is missing or has the wrong size")


def fingerprint_files(paths: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for path in sorted(paths):
        with path.open("rb") as file:
            digest.update(path.name.encode() + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:16]


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


@cache
def code_fingerprint() -> str:
    """Changes with any source that could change an answer, released or not."""
    root = Path(__file__).parent.parent
    folders = (root / name for name in ("core", "services", "pipeline"))
    return fingerprint_files(
        path for folder in folders for kind in ("py", "toml") for path in folder.rglob(f"*.{kind}")
    )
