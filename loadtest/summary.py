"""The results as sentences and tables, which the terminal and the report both show."""

from collections.abc import Iterator
from typing import NamedTuple

from .latencies import Percentiles
from .recording import Figures, Window
from .results import Results
from .usage import UTILISATION

_STAGE_ORDER = ("corrector", "translator", "search")


class Table(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]


def number(value: float | None, decimals: int = 1) -> str:
    return "–" if value is None else f"{value:,.{decimals}f}"


def describe_window(window: Window) -> str:
    return (
        f"{window.end_s:5.0f} s {window.due_per_s:7,.0f} sent/s {window.ok_per_s:7,.0f} ok/s"
        f" {window.failed_per_s:6,.0f} failed/s   p99 {number(window.p99_ms):>7} ms"
        f"   cache hits {window.cache_hit_rate or 0:4.0%}"
    )


def describe_load(results: Results) -> str:
    plan = results.plan
    if plan.concurrency:
        load = f"Closed loop with {plan.concurrency} callers"
    elif plan.ramp_to:
        load = f"Open loop from {plan.first_rate:g} to {plan.ramp_to:g} requests/s"
    else:
        load = f"Open loop at {results.shown.rate:g} requests/s"
    mix = "replayed" if plan.mix == "replay" else "Zipf-distributed"
    cache = "bypassed" if plan.cache == "bypass" else plan.cache
    return (
        f"{load} for {plan.duration:g} s; {results.distinct_queries:,} distinct queries, {mix};"
        f" cache {'absent' if results.gateway_cache == 'none' else cache}."
    )


def findings(results: Results) -> Iterator[str]:
    plan, total = results.plan, results.shown.run.total
    if plan.hold_p99 and results.highest_rate:
        yield (
            f"The highest rate that held a p99 of {plan.hold_p99:g} ms was"
            f" {results.highest_rate:g} requests/s."
        )
    elif plan.hold_p99:
        yield f"No rate held a p99 of {plan.hold_p99:g} ms."
    yield (
        f"{total.ok:,} of {total.sent:,} requests were answered in full,"
        f" {number(total.throughput)} a second, with a p99 of {number(total.p99_ms)} ms."
    )
    if total.errors:
        statuses = (f"{count:,} {status}" for status, count in total.errors_by_status.items())
        yield f"Errors: {', '.join(statuses)}."
    if results.cores_for_peak:
        yield (
            f"A peak of {plan.peak:,g} queries/s needs about {number(results.cores_for_peak)} cores"
            f" at {UTILISATION:.0%} use, with this mix and hit rate."
        )


def tables(results: Results) -> Iterator[Table]:
    run = results.shown.run
    groups = {"all variants": run.total} | run.variants if len(run.variants) > 1 else run.variants
    if results.plan.hold_p99:
        yield _rates(results)
    yield Table(
        "Requests",
        ["Variant", "Sent", "OK", "Degraded", "Errors", "OK/s", "Cache hits"],
        [[name, *_counts(figures)] for name, figures in groups.items()],
    )
    yield Table(
        "Latency in ms",
        ["Variant and stage", "Timed", "p50", "p90", "p99", "p99.9", "Max"],
        [row for name, figures in groups.items() for row in _latency_rows(name, figures)],
    )
    yield _services(results)


def _counts(figures: Figures) -> list[str]:
    counts = (figures.sent, figures.ok, figures.degraded, figures.errors)
    return [
        *map("{:,}".format, counts),
        number(figures.throughput),
        f"{figures.cache_hit_rate:.1%}",
    ]


def _latency_rows(name: str, figures: Figures) -> Iterator[list[str]]:
    def cells(found: Percentiles) -> list[str]:
        times = (found.p50_ms, found.p90_ms, found.p99_ms, found.p999_ms, found.max_ms)
        return [f"{found.timed:,}", *map(number, times)]

    yield [name, *cells(figures)]
    for stage in _STAGE_ORDER:
        if stage in figures.stages:
            yield [f"  {stage}", *cells(figures.stages[stage])]


def _services(results: Results) -> Table:
    header = ["Service", "Cores used", "CPU ms a query", "Peak MiB", "Cores needed"]
    rows = [
        [
            name,
            number(usage.cores, 2),
            number(usage.cpu_ms_per_query, 2),
            number(usage.peak_rss_mib, 0),
            number(usage.cores_for_peak, 2),
        ]
        for name, usage in results.shown.services.items()
    ]
    columns = None if results.plan.peak else -1
    return Table("Services", header[:columns], [row[:columns] for row in rows])


def _rates(results: Results) -> Table:
    rows = [
        [
            number(trial.rate),
            "yes" if trial.held else "no",
            number(trial.run.total.p99_ms),
            f"{trial.run.total.sent - trial.run.total.ok:,}",
            f"{trial.run.total.cache_hit_rate:.1%}",
            "yes" if trial.generator_kept_up else "no",
        ]
        for trial in sorted(results.trials, key=lambda trial: trial.rate or 0)
    ]
    header = ["Requests/s", "Held", "p99 ms", "Failed", "Cache hits", "Generator kept up"]
    return Table("Rates tried", header, rows)
