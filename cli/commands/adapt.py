import json
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from .. import options
from ..console import note, show_logs
from ..scoring import print_table

_WORDS_SHOWN = 10


def adapt(
    catalog: Annotated[
        Path,
        Option(envvar="SHOPGLOT_CATALOG", metavar="FILE_OR_INDEX", help="The store's catalog."),
    ],
    log: Annotated[Path, Option(metavar="FILE", help="Its raw query log, typos and all.")],
    out: Annotated[Path, Option(metavar="DIR", help="The variant folder to write.")],
    lang: Annotated[
        str, Option(envvar="SHOPGLOT_LANG", help="The log's language: es, fr, de or en.")
    ] = "es",
    pairs: Annotated[
        Path | None,
        Option(metavar="FILE", help="typed, right and perhaps reference; or source and target."),
    ] = None,
    glossary: options.Glossary = None,
    tune_seconds: Annotated[
        int, Option(min=0, help="The most time for fine-tuning, with the train extra; 0 for none.")
    ] = 180,
    threads: Annotated[int | None, Option(min=1, help="For fine-tuning.  [default: all]")] = None,
    as_json: options.Json = False,
) -> None:
    """Fit the default variant to a store's catalog and query log."""
    from ...core.reporting.hardware import usable_cores
    from ...experiments.adapt import fitting

    show_logs()
    inputs = fitting.Inputs(catalog, log, lang, pairs, glossary)
    report = fitting.adapt(inputs, out, tune_seconds, threads or usable_cores())
    if as_json:
        print(json.dumps(report, ensure_ascii=False))
    else:
        _print_report(report, out)
    note(f"wrote {out}: use it with --lang {report['language']} --variant {out}")


def _print_report(report: dict[str, Any], out: Path) -> None:
    from ...experiments.adapt.folder import SHEET_FILE
    from ...experiments.adapt.held_out import MEANINGS

    print(f"Learned from {report['queries']:,} different queries and {report['pairs']:,} pairs")
    print(f"New words for the speller: {_some(report['new_words'])}")
    if "new_phrases" in report:
        print(f"Phrases in the catalog's wording: {report['new_phrases']:,}")
        print(f"Cognates: {_some([f'{a} → {b}' for a, b in report['cognates'].items()])}")
        print(f"Untranslated words, in {out / SHEET_FILE}: {_some(report['untranslated'])}")
        print(f"Fine-tuning: {report['fine_tuning']}")
    rows = [
        (f"{n:17}{MEANINGS[n].text}", f"{f['before']:.1%}", f"{f['after']:.1%}", f"{f['rows']:,}")
        for n, f in report["held_out"].items()
    ]
    if rows:
        print_table(("On held-out rows", "before", "after", "rows"), rows)
    else:
        print("Too few queries to hold any out, so nothing was measured")


def _some(words: list[str]) -> str:
    shown = ", ".join(words[:_WORDS_SHOWN]) + ", …" * (len(words) > _WORDS_SHOWN)
    return f"{len(words):,} ({shown})" if words else "none"
