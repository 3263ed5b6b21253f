from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from ...core.errors import ShopglotError
from .. import options, scoring
from ..console import note, progress_bar

if TYPE_CHECKING:
    from ...experiments.compare.comparison import Comparison


def compare(
    pairs: scoring.Pairs,
    variant: Annotated[
        list[str], Option(metavar="NAME_OR_DIR", help="Repeatable. The first is the baseline.")
    ],
    out: Annotated[Path, Option(metavar="DIR", help="For the report, results and query rows.")],
    lang: options.Lang = "es",
    catalog: options.Catalog = None,
    glossary: options.Glossary = None,
    qrels: scoring.Qrels = None,
    misspelled_share: scoring.MisspelledShare = scoring.MISSPELLED_SHARE,
    minima: Annotated[
        list[str] | None,
        Option("--min", metavar="FIGURE=N", help="Exit 1 if a challenger is below. Repeatable."),
    ] = None,
    maxima: Annotated[
        list[str] | None,
        Option("--max", metavar="FIGURE=N", help="Exit 1 if a challenger is above. Repeatable."),
    ] = None,
    no_worse: Annotated[
        list[str] | None,
        Option(metavar="FIGURE", help="Exit 1 if a challenger loses to the baseline. Repeatable."),
    ] = None,
    rounds: Annotated[int, Option(min=1, max=100, help="Of cost measurement.")] = 3,
    cost_queries: Annotated[int, Option(min=2, help="Queries timed in a round, at most.")] = 600,
    seed: scoring.Seed = scoring.SEED,
    device: options.Device = "auto",
    backend: options.Backend = "kernel",
) -> None:
    """Compare variants' quality and cost, and recommend one."""
    from ...core.folders import check_replaceable
    from ...experiments.compare import results, thresholds
    from ...experiments.compare.comparison import Harness, Plan
    from ...experiments.compare.recommendation import recommend

    limits = thresholds.read_thresholds(minima or (), maxima or (), no_worse or ())
    check_replaceable(out, results.KIND)
    plan = Plan(
        pairs,
        variant,
        lang=lang,
        catalog=catalog,
        glossary=glossary,
        qrels=qrels,
        misspelled_share=misspelled_share,
        seed=seed,
        rounds=rounds,
        cost_queries=cost_queries,
        device=device,
        backend=backend,
    )
    harness = Harness(plan)
    with progress_bar("Comparing") as progress:
        comparison = harness.run(progress)
    advice, checks = recommend(comparison), list(thresholds.check(comparison, limits))
    _print_figures(comparison)
    print(f"\n{advice.headline}.", *advice.reasons, sep="\n  ", flush=True)
    for caveat in advice.caveats:
        note(caveat)
    results.write_results(out, comparison, advice, checks)
    note(f"Wrote {out / results.REPORT_FILE}")
    if failed := [f"{check.variant}: {check.finding}" for check in checks if not check.passed]:
        raise ShopglotError(f"threshold failed: {'. '.join(failed)}")


def _print_figures(comparison: "Comparison") -> None:
    from ...experiments.compare.tables import MARKS, cost_table, quality_tables

    rows = []
    for heading, lines in (quality_tables(comparison) | {"Cost": cost_table(comparison)}).items():
        rows += [[heading], *([f"  {n}", *(cell.text for cell in cells)] for n, _, cells in lines)]
    scoring.print_table(["", *(contender.name for contender in comparison.contenders)], rows)
    legend = ", ".join(f"{mark} {outcome}" for outcome, mark in MARKS.items())
    print(f"\nAgainst {comparison.baseline.name}: {legend}")
