"""Where studies read their data, and keep what they have trained and measured."""

import json
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock

from ...core.errors import InputError
from ...core.folders import MANIFEST, code_fingerprint, read_manifest, write_manifest

FORMAT_VERSION = 1
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Workspace:
    """All that is kept is named by a fingerprint of what made it.

    So a study resumes by skipping what it finds, studies share models, and a changed recipe
    overwrites nothing.
    """

    out: Path
    data: Path | None = None  # with train/, pairs/, ugc/, catalog/ and judged/
    written: Path = Path("data")  # this project's own queries and vocabulary
    jobs: int = 1  # training runs at once, with a core each
    device: str = "cpu"

    def claim(self) -> None:
        """Mark `out` as ours, unless it holds other things."""
        try:
            if (self.out / MANIFEST).exists():
                read_manifest(self.out, "studies", FORMAT_VERSION)
                return
            if self.out.exists() and any(self.out.iterdir()):
                raise InputError(f"{self.out} holds other files: choose another folder")
            self.out.mkdir(parents=True, exist_ok=True)
            write_manifest(self.out, "studies", FORMAT_VERSION, {})
        except OSError as error:
            raise InputError(f"cannot write {self.out}: {error.strerror}") from error

    def input(self, name: str) -> Path:
        """A file or folder of the data. Ask for all of them before training anything."""
        if self.data is None:
            raise InputError(f"this study needs --data, a folder that holds {name}")
        if not (self.data / name).exists():
            raise InputError(f"this study needs {self.data / name}, which is missing")
        return self.data / name

    def place(self, kind: str, name: str) -> Path:
        (self.out / kind).mkdir(exist_ok=True)
        return self.out / kind / name

    def kept(self, name: str, make: Callable[[], Any]) -> Any:
        """What `make` returns, as JSON, until the code that serves models changes.

        `name` must hold a fingerprint of the models and data that it rests on.
        """
        path = self.place("measured", f"{name}-{code_fingerprint()[:8]}.json")
        with alone_on(path):
            if not path.exists():
                log.info("measuring %s", name)
                draft = path.with_suffix(".part")
                draft.write_text(json.dumps(make(), ensure_ascii=False), encoding="utf-8")
                draft.replace(path)
        return json.loads(path.read_bytes())


@contextmanager
def alone_on(path: Path) -> Iterator[None]:
    """Two studies that need the same thing take turns, and the second finds it made."""
    with FileLock(path.with_name(f".{path.name}.lock")):
        yield
