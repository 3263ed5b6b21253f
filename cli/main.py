"""The `shopglot` command. Each subcommand imports what it needs when it runs, so help is quick."""

import os
import sys

import typer

from ..core.errors import InputError, ShopglotError
from . import prepare, train

app = typer.Typer(
    help="Cross-lingual product search that survives misspellings.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (prepare.prepare, train.train):
    app.command()(command)


def main() -> None:
    # NumPy's BLAS would start a thread a core, and nothing here multiplies matrices with it.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        app()
    except ShopglotError as error:
        print("shopglot:", " ".join(str(error).splitlines()), file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
