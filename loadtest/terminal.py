"""The results on standard output."""

from rich import box
from rich.console import Console
from rich.table import Column, Table

from .results import Results
from .summary import describe_load, findings, tables


def print_results(results: Results) -> None:
    console = Console(markup=False, emoji=False, highlight=False)
    for title, (first, *others), rows in tables(results):
        columns = (Column(name, justify="right") for name in others)
        table = Table(first, *columns, title=title, title_justify="left", box=box.SIMPLE_HEAD)
        for row in rows:
            table.add_row(*row)
        console.print(table)
    print(describe_load(results), *findings(results), sep="\n")
