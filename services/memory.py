"""Keeping a server's memory near what it really holds. The allocator's part needs glibc."""

import ctypes
import gc

_LIBC = ctypes.CDLL(None)


def tidy_memory() -> None:
    """Give back what loading or a swap left over, and spare the collector what stays."""
    gc.unfreeze()
    gc.collect()
    gc.freeze()
    if hasattr(_LIBC, "malloc_trim"):
        _LIBC.malloc_trim(0)
