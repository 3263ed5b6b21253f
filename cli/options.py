"""Options that several commands share."""

from typing import Annotated, Literal

from typer import Option

Device = Annotated[
    Literal["auto", "cpu", "cuda"],
    Option(envvar="SHOPGLOT_DEVICE", help="Where neural models run."),
]
