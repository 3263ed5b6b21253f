"""Where the neural models run."""

import ctypes
import logging

import ctranslate2

from ...core.errors import InputError

log = logging.getLogger(__name__)


def choose_device(wanted: str) -> str:
    """`cpu` or `cuda`, for `auto`, `cpu` or `cuda`."""
    if wanted == "cpu":
        return wanted
    problem = _cuda_problem()
    if problem and wanted == "cuda":
        raise InputError(f"--device cuda: {problem}")
    log.info("translating on %s", f"the CPU: {problem}" if problem else "the GPU")
    return "cpu" if problem else "cuda"


def _cuda_problem() -> str:
    if not ctranslate2.get_cuda_device_count():
        return "no GPU is visible"
    try:
        # CTranslate2 would look for it only at the first request.
        ctypes.CDLL("libcublas.so.12")
    except OSError:
        return "there is a GPU, but no cuBLAS 12 (libcublas.so.12) on the library path"
    return ""
