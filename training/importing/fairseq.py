"""Converting a fairseq checkpoint, in fairseq's own environment: it cannot run in ours."""

import logging
import shutil
import subprocess
from pathlib import Path

from ...core.errors import InputError
from .ct2_folder import find_tokenizer
from .request import Converted, Request

log = logging.getLogger(__name__)

_CONVERTER = "ct2-fairseq-converter"


def convert(request: Request, folder: Path) -> Converted:
    checkpoint = Path(request.source).resolve()
    if not request.allow_pickle:
        raise InputError(
            f"{request.source} is a pickle, which can run code when loaded: if you trust its"
            " source, pass --allow-pickle"
        )
    converter = request.fairseq_env and shutil.which(request.fairseq_env / "bin" / _CONVERTER)
    if not converter:
        raise InputError(
            f"--fairseq-env must name an environment with fairseq and bin/{_CONVERTER}"
        )
    data = (request.fairseq_data or checkpoint.parent).resolve()
    if not any(data.glob("dict*.txt")):
        raise InputError(f"{data} holds no dict.*.txt: give their folder as --fairseq-data")
    log.info("converting %s", checkpoint.name)
    command = [
        converter,
        f"--model_path={checkpoint}",
        f"--data_dir={data}",
        f"--output_dir={folder}",
        "--quantization=int8",
        "--force",
        "--unsafe_deserialization",
    ]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode:
        reason = done.stderr.strip().rpartition("\n")[2] or f"status {done.returncode}"
        raise InputError(f"cannot convert {request.source}: {reason}")
    return Converted(checkpoint.name, find_tokenizer(data) or find_tokenizer(checkpoint.parent))
