import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ...core.errors import InputError
from .. import options, scoring
from ..console import note


def score(
    outputs: Annotated[
        Path,
        Argument(
            metavar="OUTPUTS",
            help="A table: typed, right, typed_translation, right_translation, and optionally"
            " typed_ids, right_ids and reference.",
        ),
    ],
    live: Annotated[
        bool, Option("--live", help="OUTPUTS is a gateway's log of a live A/B run.")
    ] = False,
    pairs: Annotated[
        Path | None, Option(metavar="FILE", help="With --live: score these pairs' logged answers.")
    ] = None,
    variant: Annotated[
        str, Option(metavar="NAME", help="With --pairs: whose answers to score.")
    ] = "",
    qrels: scoring.Qrels = None,
    misspelled_share: scoring.MisspelledShare = scoring.MISSPELLED_SHARE,
    seed: scoring.Seed = scoring.SEED,
    as_json: options.Json = False,
) -> None:
    """Score the outputs of any other system, as eval would."""
    from ... import evaluation
    from ...evaluation.live import live_rows, read_live_log, summarise

    if (pairs and not live) or (variant and not pairs) or (live and qrels and not pairs):
        raise InputError("--pairs needs --live; --variant, and --qrels on a live log, need --pairs")
    if not live:
        rows = evaluation.read_outputs(outputs)
    elif pairs:
        wanted = evaluation.read_pairs(pairs)
        rows = live_rows(read_live_log(outputs), wanted, variant)
        note(f"{variant} answered both queries of {len(rows):,} of the {len(wanted):,} pairs")
    else:
        _print_live(summarise(read_live_log(outputs)), as_json)
        return
    settings = scoring.read_scoring(qrels, misspelled_share, seed)
    scoring.print_scores(evaluation.score(rows, settings), as_json)


def _print_live(summary: dict[str, Any], as_json: bool) -> None:
    from ..display import printable

    if summary["split_mismatch"]:
        note("the shoppers are not split as the weights say: the log may lack some of its lines")
    if as_json:
        print(json.dumps(summary, ensure_ascii=False))
        return
    print(f"experiment {printable(summary['experiment'])}")
    _print_columns("served", {printable(n): found for n, found in summary["variants"].items()})
    for shadow in summary["shadows"]:
        served, name = printable(shadow.pop("served")), printable(shadow.pop("shadow"))
        changes = shadow.pop("changes")
        _print_columns(f"in the shadow of {served}", {name: shadow})
        rows = [[printable(str(cell)) for cell in change.values()] for change in changes]
        if rows:
            scoring.print_table(("most frequent changes", "requests", served, name), rows)


def _print_columns(heading: str, columns: dict[str, dict[str, float | None]]) -> None:
    def shown(name: str, value: float | None) -> str:
        if value is None:
            return "-"
        if isinstance(value, int):
            return f"{value:,}"
        return f"{value:.1f}" if name.endswith("_ms") else f"{value:.1%}"

    names = next(iter(columns.values()), {})
    rows = [[name, *(shown(name, found[name]) for found in columns.values())] for name in names]
    scoring.print_table((heading, *columns), rows)
