"""Indexes made on the fly for a catalog file, kept so that the next start is quick."""

import fcntl
import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from ...core.errors import InputError
from ...core.folders import MANIFEST, code_fingerprint, fingerprint, fingerprint_files

_KEPT = 8
_in_use: dict[Path, int] = {}  # each one's shared lock, held while this process lives


def index_of(catalog: Path, weights: Mapping[str, float] | None = None) -> Path:
    """`catalog` itself if it is an index; otherwise its index in the user's cache."""
    if catalog.is_dir():
        return catalog
    try:
        key = fingerprint(fingerprint_files([catalog]), weights, code_fingerprint())
    except OSError as error:
        raise InputError(f"cannot read {catalog}: {error.strerror}") from error
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "shopglot", "indexes")
    folder = cache / key
    try:
        cache.mkdir(parents=True, exist_ok=True, mode=0o700)
        turn = _lock(cache, fcntl.LOCK_EX)  # services that start together build it once
    except OSError as error:
        raise InputError(
            f"cannot keep an index in {cache}: {error.strerror}; set XDG_CACHE_HOME, or give a"
            " folder that `shopglot index` wrote"
        ) from error
    try:
        if not (folder / MANIFEST).exists():
            from .catalog import read_catalog
            from .indexer import build_index

            build_index(read_catalog(catalog, weights), folder)
        if folder not in _in_use:
            _in_use[folder] = _lock(folder, fcntl.LOCK_SH)
        os.utime(folder)
        _remove_oldest(cache)
    finally:
        os.close(turn)
    return folder


def _remove_oldest(cache: Path) -> None:
    for folder in sorted(cache.glob("[!.]*"), key=lambda path: path.stat().st_mtime)[:-_KEPT]:
        with suppress(BlockingIOError):
            unused = _lock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
            shutil.rmtree(folder, ignore_errors=True)
            os.close(unused)


def _lock(folder: Path, how: int) -> int:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, how)
    except OSError:
        os.close(descriptor)
        raise
    return descriptor
