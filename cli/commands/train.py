import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..console import note, progress_bar, show_logs, train_extra
from ..options import Device


def train(
    recipe: Annotated[Path, Argument(help="A TOML recipe.")],
    out: Annotated[Path, Option(help="The model folder to write.")],
    data: Annotated[
        Path | None, Option(help="Folder of the recipe's corpora.  [default: the recipe's]")
    ] = None,
    device: Device = "auto",
    threads: Annotated[int | None, Option(min=1, help="CPU threads.  [default: all]")] = None,
    workers: Annotated[int, Option(min=0, help="Processes that make batches; 2 suit a GPU.")] = 0,
    settings: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="Override the recipe: schedule.examples=500000."),
    ] = None,
) -> None:
    """Train a translation model. Run it again after a kill, and it resumes."""
    from ...training.recipe import load_recipe

    overrides = {key: value for key, _, value in (s.partition("=") for s in settings or ())}
    loaded = load_recipe(recipe, overrides)
    with train_extra():
        import torch

        from ...training.trainer import train as run

    if threads:
        torch.set_num_threads(threads)
    show_logs()
    with progress_bar("training") as progress:
        manifest = run(loaded, data or recipe.parent, out, device, workers, progress)
    note(f"wrote {out}")
    print(json.dumps(manifest.scores))
