"""Writing a folder beside its place, so that a kill or a power cut never leaves half of one."""

import ctypes
import errno
import fcntl
import glob
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_LOCK, _NEW, _OLD = "lock", "new", "old"
_SWAP = 2  # Linux's RENAME_EXCHANGE, and macOS's RENAME_SWAP
_WORKING_FOLDER = -100  # Linux's AT_FDCWD
_CANNOT_SWAP = (errno.EINVAL, errno.ENOSYS, errno.ENOTSUP)


@contextmanager
def drafting(folder: Path) -> Iterator[Path]:
    """An empty folder for `publish`, which is removed afterwards, as are those of killed runs."""
    prefix = f".{folder.name}.shopglot-draft-"
    folder.parent.mkdir(parents=True, exist_ok=True)
    for leftover in folder.parent.glob(f"{glob.escape(prefix)}*"):
        with suppress(OSError), _locked(leftover, fcntl.LOCK_NB):  # a live writer holds its lock
            _discard(leftover, folder)
    scratch = Path(tempfile.mkdtemp(prefix=prefix, dir=folder.parent))
    try:
        with _locked(scratch):
            (scratch / _NEW).mkdir()
            yield scratch / _NEW
    finally:
        _discard(scratch, folder)


def publish(draft: Path, folder: Path) -> None:
    for path in (*draft.rglob("*"), draft):
        _sync(path)
    if not folder.exists():
        draft.rename(folder)
    else:
        shutil.copymode(folder, draft)
        if not _swap(draft, folder):
            folder.rename(draft.parent / _OLD)  # `_discard` puts it back if we get no further
            draft.rename(folder)
    _sync(folder.parent)


def _swap(first: Path, second: Path) -> bool:
    """Exchange two folders in one step, if the system can. A rename replaces only an empty one."""
    libc = ctypes.CDLL(None, use_errno=True)
    one, other = os.fsencode(first), os.fsencode(second)
    if hasattr(libc, "renameat2"):
        failed = libc.renameat2(_WORKING_FOLDER, one, _WORKING_FOLDER, other, _SWAP)
    elif hasattr(libc, "renamex_np"):
        failed = libc.renamex_np(one, other, _SWAP)
    else:
        return False
    if failed and (code := ctypes.get_errno()) not in _CANNOT_SWAP:
        raise OSError(code, os.strerror(code))
    return not failed


def _discard(scratch: Path, folder: Path) -> None:
    if (scratch / _OLD).exists() and (scratch / _NEW).exists() and not folder.exists():
        (scratch / _OLD).rename(folder)
    shutil.rmtree(scratch, ignore_errors=True)


@contextmanager
def _locked(scratch: Path, flags: int = 0) -> Iterator[None]:
    with (scratch / _LOCK).open("ab") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX | flags)
        yield


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno != errno.EINVAL:  # some file systems cannot sync a folder
            raise
    finally:
        os.close(descriptor)
