"""Keeping a server's memory near what it really holds. The allocator's part needs glibc."""

import ctypes
import gc
import sys

_LIBC = ctypes.CDLL(None)
_ALLOCATIONS_A_COLLECTION = 20_000  # more than a batch makes, so that most of it dies unvisited


def hide_scipy() -> None:
    """Where SciPy is installed, Numba loads it for linear algebra, of which search has none.

    Only for a process of our own: in it, no later import of SciPy works.
    """
    sys.modules.setdefault("scipy", None)  # type: ignore[arg-type]


def tidy_memory() -> None:
    """Give back what loading or a swap left over, and spare the collector what stays."""
    gc.unfreeze()
    gc.collect()
    gc.freeze()
    gc.set_threshold(_ALLOCATIONS_A_COLLECTION)
    if hasattr(_LIBC, "malloc_trim"):
        _LIBC.malloc_trim(0)
