"""The `shopglot` command. Each subcommand imports what it needs when it runs, so help is quick."""

import importlib
import io
import os
import pkgutil
import sys

import typer

from ..core.errors import InputError, ShopglotError
from . import commands

_QUIET_LIBRARIES = {
    # NumPy's BLAS would start a thread a core, and nothing here multiplies matrices with it.
    "OPENBLAS_NUM_THREADS": "1",
    # No forked child uses gRPC, whose fork handlers and C logging would clutter standard error.
    "GRPC_ENABLE_FORK_SUPPORT": "0",
    "GRPC_VERBOSITY": "NONE",
}


def make_app(asked: str = "") -> typer.Typer:
    """With only the command `asked`, if there is one: the others cost time and memory."""
    app = typer.Typer(
        help="Cross-lingual product search that survives misspellings.",
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    names = [name for _, name, _ in pkgutil.iter_modules(commands.__path__)]
    if asked in names:
        names = [asked]
        app.callback()(lambda: None)  # or Typer would make a lone command the whole program
    for name in names:
        module = importlib.import_module(f"{commands.__name__}.{name}")
        if hasattr(module, "app"):
            app.add_typer(module.app, name=name)
        else:
            app.command(name)(getattr(module, name))
    return app


def main() -> None:
    for name, value in _QUIET_LIBRARIES.items():
        os.environ.setdefault(name, value)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    try:
        sys.exit(make_app(*sys.argv[1:2])(prog_name="shopglot", standalone_mode=False))
    except ShopglotError as error:
        _fail(str(error), 2 if isinstance(error, InputError) else 1)
    except typer.Abort:
        sys.exit(130)
    except typer.TyperException as error:
        if type(error).__name__ == "NoArgsIsHelpError":
            print(error.format_message(), file=sys.stderr)
            sys.exit(2)
        _fail(error.format_message(), 2)


def _fail(message: str, status: int) -> None:
    print("shopglot:", " ".join(message.splitlines()), file=sys.stderr)
    sys.exit(status)
