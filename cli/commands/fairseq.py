from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from ..console import needing_extra, note, show_logs

app = typer.Typer(help="fairseq's own environment.", no_args_is_help=True, rich_markup_mode=None)


@app.command()
def setup(
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="[default: FAIRSEQ_ENV, or ~/.local/share/shopglot/fairseq]"),
    ] = None,
    cuda: Annotated[bool, Option("--cuda", help="With PyTorch for an NVIDIA GPU.")] = False,
) -> None:
    """Install fairseq with micromamba, for `study corrector` and `models import`."""
    from ...training.fairseq.environment import PLACE_VARIABLE, chosen_place, set_up

    show_logs()
    with needing_extra("train"):
        place = set_up(out, cuda)
    print(place)
    if place != chosen_place():
        note(f"Set {PLACE_VARIABLE} to this folder, so that other commands find it.")
