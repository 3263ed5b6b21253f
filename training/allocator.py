"""Keeping a training step's memory for the next step."""

import ctypes
import platform

_TRIM_THRESHOLD, _MMAP_MAX = -1, -4  # mallopt's names for them
_GIB = 1 << 30


def keep_freed_memory() -> None:
    """glibc hands each large tensor back to the kernel, and the next one faults in every page."""
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_MMAP_MAX, 0)
        mallopt(_TRIM_THRESHOLD, _GIB)
