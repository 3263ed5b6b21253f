import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..console import needing_extra, note, progress_bar, show_logs
from ..options import Device, Overrides, overrides_of


def train(
    recipe: Annotated[Path, Argument(help="A TOML recipe.")],
    out: Annotated[Path, Option(help="The model folder to write.")],
    data: Annotated[
        Path | None, Option(help="Folder of the recipe's corpora.  [default: the recipe's]")
    ] = None,
    device: Device = "auto",
    threads: Annotated[int | None, Option(min=1, help="CPU threads.  [default: all]")] = None,
    workers: Annotated[int, Option(min=0, help="Processes that make batches; 2 suit a GPU.")] = 0,
    settings: Overrides = None,
) -> None:
    """Train a translation model. Run it again after a kill, and it resumes."""
    from ...training.recipe import load_recipe

    loaded = load_recipe(recipe, overrides_of(settings))
    with needing_extra("train"):
        import torch

        from ...training.trainer import train as run

    if threads:
        torch.set_num_threads(threads)
    show_logs()
    with progress_bar("training") as progress:
        manifest = run(loaded, data or recipe.parent, out, device, workers, progress)
    note(f"wrote {out}")
    print(json.dumps(manifest.scores))
