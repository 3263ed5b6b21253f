"""Training a study's models: one run a core, each resumable, none twice."""

import logging
import multiprocessing
import os
import threading
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path
from typing import Any, NamedTuple

from ...core.errors import ShopglotError
from ...core.folders import MANIFEST, fingerprint, replacing
from ...core.models import ModelFolder
from ...core.settings import checked
from ...training.recipe import Recipe, merged
from ...training.sources import write_rows
from .workspace import Workspace, alone_on

log = logging.getLogger(__name__)


class Run(NamedTuple):
    name: str
    recipe: Recipe
    corpus: Path  # as `write_corpus` returns it

    @classmethod
    def of(cls, name: str, corpus: Path, *layers: Mapping[str, Any]) -> "Run":
        """With a training recipe made of `layers`, each laid over those before it."""
        values: dict[str, Any] = {}
        for layer in layers:
            values = merged(values, layer)
        return cls(name, checked(Recipe, values, f"the training recipe of {name}"), corpus)

    def folder(self, space: Workspace) -> Path:
        recipe = self.recipe.model_dump_json(exclude_defaults=True)
        return space.place("models", f"{self.name}-{fingerprint(recipe, self.corpus.name)[:8]}")


def write_corpus(
    space: Workspace, name: str, files: Mapping[str, Sequence[tuple[str, str]]]
) -> Path:
    """A folder with a table of sources and targets for each of `files`."""
    folder = space.place("corpora", f"{name}-{fingerprint(sorted(files.items()))[:8]}")
    with alone_on(folder):
        if not (folder / MANIFEST).exists():
            with replacing(folder, "corpus", 1, {}) as draft:
                for stem, rows in files.items():
                    write_rows(draft / f"{stem}.tsv", [("source", "target"), *rows])
    return folder


def trained(space: Workspace, runs: Sequence[Run]) -> dict[str, ModelFolder]:
    """Each run's model, by the run's name. Runs start in the order given."""
    waiting = [run for run in runs if not (run.folder(space) / MANIFEST).exists()]
    if waiting:
        log.info("training %d of %d models, %d at a time", len(waiting), len(runs), space.jobs)
        _train_all(space, waiting)
    return {run.name: ModelFolder.open(run.folder(space), run.name) for run in runs}


def _train_all(space: Workspace, runs: Sequence[Run]) -> None:
    context = multiprocessing.get_context("spawn")
    lifeline, held = context.Pipe(duplex=False)
    with ProcessPoolExecutor(space.jobs, context, _end_with, (lifeline,)) as pool:
        try:
            started = {pool.submit(_train, space, run): run for run in runs}
            for done, future in enumerate(as_completed(started), 1):
                name, minutes = started[future].name, future.result() / 60
                log.info(
                    "trained %s in %.1f CPU minutes (%d of %d)", name, minutes, done, len(runs)
                )
        except BrokenProcessPool as error:
            raise ShopglotError(
                "a training run was killed, perhaps for lack of memory: run again with fewer --jobs"
            ) from error
        except BaseException:
            held.close()
            raise


def _end_with(lifeline: Any) -> None:
    """A worker ends when its parent closes the pipe or is killed, and so leaves no orphan."""

    def watch() -> None:
        lifeline.poll(None)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _train(space: Workspace, run: Run) -> float:
    import torch

    from ...training.trainer import train

    torch.set_num_threads(1)
    folder, started = run.folder(space), time.process_time()
    with alone_on(folder):
        if not (folder / MANIFEST).exists():
            train(run.recipe, run.corpus, folder, space.device)
    return time.process_time() - started
