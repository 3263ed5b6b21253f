"""Setting up fairseq's environment, finding it, and running its programs."""

import logging
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from ...core.errors import InputError, ShopglotError
from ...core.folders import MANIFEST, read_manifest, write_manifest

log = logging.getLogger(__name__)

SETUP_COMMAND = "shopglot fairseq setup"
PLACE_VARIABLE = "FAIRSEQ_ENV"
CONVERTER = "ct2-fairseq-converter"
_KIND, _FORMAT_VERSION = "fairseq-environment", 1
_PREFIX = "env"  # inside the folder that we mark as ours: micromamba wants one to itself
_PACKAGES = ("python=3.10", "fairseq=0.12.3", "pip")
_TETHER = Path(__file__).with_name("tethered.py")


class ProgramError(ShopglotError):
    """Its text is the last line that the program wrote."""


@dataclass(frozen=True)
class Environment:
    prefix: Path

    @classmethod
    def find(cls, place: Path | None = None) -> "Environment":
        """The one that `set_up` made, or any other with fairseq and CTranslate2."""
        place = chosen_place(place)
        if not (place / MANIFEST).exists():
            prefix, finished = place, True
        else:
            prefix, finished = place / _PREFIX, bool(_installed(place))
        if not (finished and (prefix / "bin" / CONVERTER).exists()):
            raise InputError(
                f"{place} holds no environment with fairseq and {CONVERTER}: run `{SETUP_COMMAND}`"
            )
        return cls(prefix)

    def has_gpu(self) -> bool:
        check = "import sys, torch; sys.exit(not torch.cuda.is_available())"
        python = self.prefix / "bin" / "python"
        return subprocess.run([python, "-I", "-c", check], check=False).returncode == 0

    def run(self, program: str, arguments: Sequence[object], output: Path) -> None:
        """On one core, adding what it writes to `output`. It may unpickle its checkpoints."""
        tools = self.prefix / "bin"
        command = list(map(str, (tools / "python", "-I", _TETHER, tools / program, *arguments)))
        variables = {"OMP_NUM_THREADS": "1", "TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD": "1"}
        with (
            output.open("ab") as file,
            subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=file, stderr=file, env=os.environ | variables
            ) as process,
        ):
            status = process.wait()
        if status < 0:
            raise ProgramError(f"{program} was killed, perhaps for lack of memory")
        if status:
            last_line = output.read_text("utf-8", "replace").strip().rpartition("\n")[2]
            raise ProgramError(last_line or f"{program} ended with status {status}")


def set_up(place: Path | None = None, cuda: bool = False) -> Path:
    """Install the environment, unless it is there already. One left unfinished is made anew."""
    from filelock import FileLock

    place = chosen_place(place)
    # The converter must write the format that our own CTranslate2 reads.
    wanted = [*_PACKAGES, f"pytorch=*={'cuda' if cuda else 'cpu'}*"]
    converter = f"ctranslate2=={version('ctranslate2')}"
    try:
        if (place / MANIFEST).exists():
            if _installed(place) == [*wanted, converter] and _works(place / _PREFIX):
                return place
        elif place.exists() and any(place.iterdir()):
            raise InputError(f"{place} holds other files: choose another folder")
        if not (micromamba := shutil.which("micromamba")):
            raise InputError("micromamba is not on PATH: install it, and run this again")
        place.mkdir(parents=True, exist_ok=True)
        with FileLock(place.with_name(f".{place.name}.lock")):
            write_manifest(place, _KIND, _FORMAT_VERSION, {"packages": []})
            _install(micromamba, place / _PREFIX, wanted, converter)
            write_manifest(place, _KIND, _FORMAT_VERSION, {"packages": [*wanted, converter]})
    except OSError as error:
        raise InputError(f"cannot write {place}: {error.strerror}") from error
    return place


def _install(micromamba: str, prefix: Path, packages: Sequence[str], converter: str) -> None:
    if prefix.exists():
        shutil.rmtree(prefix)
    log.info("installing fairseq from conda-forge")
    channel = ("--override-channels", "--channel", "conda-forge")
    _call(micromamba, "create", "--yes", "--quiet", "--prefix", prefix, *channel, *packages)
    log.info("installing %s", converter)
    _call(prefix / "bin" / "pip", "install", "--quiet", converter)
    check = "import logging; logging.disable(); import ctranslate2, fairseq"
    _call(prefix / "bin" / "python", "-I", "-c", check)


def _call(*command: str | Path) -> None:
    if status := subprocess.run(command, stdout=sys.stderr, check=False).returncode:
        raise ShopglotError(f"{Path(command[0]).name} failed with status {status}; see above")


def _works(prefix: Path) -> bool:
    """Its scripts name the interpreter by its path, so a moved environment does not."""
    script = prefix / "bin" / CONVERTER
    return script.exists() and os.fsencode(prefix) in script.read_bytes()


def _installed(place: Path) -> list[str]:
    return list(read_manifest(place, _KIND, _FORMAT_VERSION).get("packages", ()))


def chosen_place(place: Path | None = None) -> Path:
    data = os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share"
    return Path(place or os.environ.get(PLACE_VARIABLE) or Path(data, "shopglot/fairseq")).resolve()
