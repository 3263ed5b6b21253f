"""Converting a fairseq checkpoint, in fairseq's own environment: it cannot run in ours."""

import logging
import tempfile
from pathlib import Path

from ...core.errors import InputError
from ..fairseq.environment import CONVERTER, Environment, ProgramError
from .ct2_folder import find_tokenizer
from .request import Converted, Request

log = logging.getLogger(__name__)


def convert(request: Request, folder: Path) -> Converted:
    checkpoint = Path(request.source).resolve()
    if not request.allow_pickle:
        raise InputError(
            f"{request.source} is a pickle, which can run code when loaded: if you trust its"
            " source, pass --allow-pickle"
        )
    environment = Environment.find(request.fairseq_env)
    data = (request.fairseq_data or checkpoint.parent).resolve()
    if not any(data.glob("dict*.txt")):
        raise InputError(f"{data} holds no dict.*.txt: give their folder as --fairseq-data")
    try:
        run_converter(environment, checkpoint, data, folder, "int8")
    except ProgramError as error:
        raise InputError(f"cannot convert {request.source}: {error}") from error
    return Converted(checkpoint.name, find_tokenizer(data) or find_tokenizer(checkpoint.parent))


def run_converter(
    environment: Environment, checkpoint: Path, data: Path, folder: Path, quantization: str
) -> None:
    """This unpickles `checkpoint`: it must be our own, or trusted by the user."""
    log.info("converting %s", checkpoint.name)
    arguments = [
        f"--model_path={checkpoint}",
        f"--data_dir={data}",
        f"--output_dir={folder}",
        f"--quantization={quantization}",
        "--force",
        "--unsafe_deserialization",
    ]
    with tempfile.TemporaryDirectory() as scratch:
        environment.run(CONVERTER, arguments, Path(scratch, "output"))
