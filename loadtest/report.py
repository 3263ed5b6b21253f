"""The results as a folder: `results.json` and a self-contained `report.html`."""

import math
from collections.abc import Iterable, Iterator
from pathlib import Path

from markupsafe import Markup

from ..core.folders import replacing
from ..core.reporting.charts import line_chart
from ..core.reporting.pages import render_page
from .results import KIND, VERSION, Results
from .summary import describe_load, findings, number, tables

_TIME = "seconds"


def write_report(results: Results, folder: Path) -> None:
    page = render_page(
        Path(__file__).with_suffix(".html"),
        results=results,
        load=describe_load(results),
        findings=findings(results),
        tables=tables(results),
        charts=_charts(results),
        number=number,
    )
    with replacing(folder, KIND, VERSION, {}) as draft:
        (draft / "results.json").write_text(results.to_json() + "\n", encoding="utf-8")
        (draft / "report.html").write_text(page, encoding="utf-8")


def _charts(results: Results) -> Iterator[tuple[str, Markup]]:
    if results.plan.hold_p99:
        trials = sorted(results.trials, key=lambda trial: trial.rate or 0)
        rates = [trial.rate or 0 for trial in trials]
        p99s = {
            "p99": (rates, _with_gaps(trial.run.total.p99_ms for trial in trials)),
            "target": (rates, [results.plan.hold_p99] * len(rates)),
        }
        wide = any(p99 > 10 * results.plan.hold_p99 for p99 in p99s["p99"][1])
        yield "p99 by rate", line_chart(p99s, "requests a second", "ms", log_y=wide)

    timeline = results.shown.run.timeline

    def over_time(unit: str, **lines: Iterable[float | None]) -> Markup:
        ends = [window.end_s for window in timeline]
        return line_chart({name: (ends, _with_gaps(ys)) for name, ys in lines.items()}, _TIME, unit)

    p50, p99 = (w.p50_ms for w in timeline), (w.p99_ms for w in timeline)
    yield "Latency, by when a request was due", over_time("ms", p50=p50, p99=p99)
    sent, ok = (w.due_per_s for w in timeline), (w.ok_per_s for w in timeline)
    failed = (w.failed_per_s for w in timeline)
    yield "Requests", over_time("a second", sent=sent, failed=failed, ok=ok)

    processes = {
        f"{service} {instance}" if len(usage.instances) > 1 else service: samples
        for service, usage in results.shown.services.items()
        for instance, samples in usage.instances.items()
    }
    for title, unit, field in (("CPU", "cores", "cores"), ("RAM", "MiB", "rss_mib")):
        lines = {
            name: ([s.end_s for s in samples], [getattr(s, field) for s in samples])
            for name, samples in processes.items()
        }
        yield title, line_chart(lines, _TIME, unit)
    if results.plan.cache != "bypass":
        hits = (w.cache_hit_rate and 100 * w.cache_hit_rate for w in timeline)
        yield "Cache", over_time("% of answers", hits=hits)


def _with_gaps(values: Iterable[float | None]) -> list[float]:
    return [math.nan if value is None else value for value in values]
