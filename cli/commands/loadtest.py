from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from ...loadtest.plan import Arrivals, CacheMode, Mix, Plan
from .. import options
from ..console import note


def loadtest(
    gateway: Annotated[str, Option(metavar="HOST:PORT", help="The gateway's gRPC address.")],
    queries: Annotated[
        Path, Option(metavar="FILE", help="One query a line, or a table with the column typed.")
    ],
    duration: Annotated[
        float, Option(metavar="S", help="Seconds of load; with --hold-p99, at each rate.")
    ] = Plan.duration,
    rate: Annotated[
        float | None, Option(metavar="N", help="Open loop: requests a second.  [default: 50]")
    ] = None,
    ramp_to: Annotated[
        float | None, Option(metavar="N", help="Move steadily from --rate to this rate.")
    ] = None,
    concurrency: Annotated[
        int | None, Option(metavar="N", help="Closed loop: callers who wait for each answer.")
    ] = None,
    hold_p99: Annotated[
        float | None, Option(metavar="MS", help="Find the highest rate that holds this p99.")
    ] = None,
    arrivals: Annotated[Arrivals, Option(help="How an open loop spaces requests.")] = Plan.arrivals,
    mix: Annotated[Mix, Option(help="The file in order, or popular queries often.")] = Plan.mix,
    zipf_exponent: Annotated[
        float, Option(metavar="X", help="The higher, the more the top queries repeat.")
    ] = Plan.zipf_exponent,
    cache: Annotated[
        CacheMode, Option(help="Start with none of the queries cached, or all, or use no cache.")
    ] = Plan.cache,
    variant: Annotated[
        list[str] | None, Option(metavar="NAME", help="Share the load among these. Repeatable.")
    ] = None,
    lang: Annotated[
        str, Option(envvar="SHOPGLOT_LANG", help="The queries' language.  [default: the gateway's]")
    ] = "",
    timeout: Annotated[float, Option(metavar="S", help="Each request's deadline.")] = Plan.timeout,
    peak: Annotated[
        float | None, Option(metavar="N", help="Estimate the cores for this many queries a second.")
    ] = None,
    seed: Annotated[int, Option(help="For the Zipf mix and Poisson arrivals.")] = Plan.seed,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Write report.html and results.json here.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Load a running gateway, and report latency, errors, CPU and RAM."""
    from ...core.folders import check_replaceable
    from ...loadtest.mixes import read_queries
    from ...loadtest.results import KIND
    from ...loadtest.runner import run_load_test
    from ...loadtest.terminal import print_results

    plan = Plan(
        gateway=gateway,
        duration=duration,
        rate=rate,
        ramp_to=ramp_to,
        concurrency=concurrency,
        hold_p99=hold_p99,
        arrivals=arrivals,
        mix=mix,
        zipf_exponent=zipf_exponent,
        cache=cache,
        variants=tuple(dict.fromkeys(variant or Plan.variants)),
        lang=lang,
        timeout=timeout,
        peak=peak,
        seed=seed,
    )
    if out:
        check_replaceable(out, KIND)
    results = run_load_test(plan, read_queries(queries), note)
    if as_json:
        print(results.to_json())
    else:
        print_results(results)
    for warning in results.warnings():
        note(f"Warning: {warning}")
    if out:
        from ...loadtest.report import write_report

        write_report(results, out)
        note(f"Wrote {out / 'report.html'}")
    if not results.shown.run.total.ok or results.shown.held is False:
        raise Exit(1)
