import json
from collections import Counter
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Argument, Option

from ...core.errors import InputError
from .. import options, scoring
from ..console import note

app = typer.Typer(
    help="Make test pairs from a query log, or by noise.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

_Log = Annotated[
    Path, Argument(metavar="LOG", help="One query a line, or a table with a query column.")
]
_Out = Annotated[Path, Option(metavar="DIR", help="The folder to write pairs.csv in.")]
_Seed = Annotated[int, Option(min=0, help="The same seed gives the same rows.")]
_MEANINGS = {
    "searches": "searches",
    "queries": "distinct queries",
    "visits": "visits",
    "reformulation": "pairs from reformulations",
    "frequency": "pairs from frequencies",
    "corrector": "pairs from our corrector alone",
    "review_rows": "rows to review",
    "misspelled_share": "searches that look misspelled",
    "beyond_accents_share": "  in more than accents",
    "mined_share": "  on the log's evidence alone",
    "reviewed": "rows reviewed",
    "misspelled": "  misspelled",
    "unclear": "  unclear, and left out",
}


@app.command()
def mine(
    log_file: _Log,
    out: _Out,
    lang: options.Lang = "es",
    catalog: options.Catalog = None,
    variant: options.Variant = "default",
    glossary: options.Glossary = None,
    no_corrector: Annotated[
        bool, Option("--no-corrector", help="Use no model or word list: for any language.")
    ] = False,
    review_rows: Annotated[int, Option(min=2, max=100_000, help="The review sheet's size.")] = 1000,
    seed: _Seed = scoring.SEED,
    as_json: options.Json = False,
) -> None:
    """Find misspellings in a log, estimate their share, and write a sheet for review."""
    from ...core.languages import language
    from ...evaluation.logs import folders
    from ...evaluation.logs.likeness import Likeness
    from ...evaluation.logs.proposals import Proposer
    from ...evaluation.logs.reader import read_log
    from ...evaluation.logs.survey import survey
    from ...pipeline import Pipeline

    folders.check_minable(out)
    facts, proposer = language(_base_language(lang)), None
    if not no_corrector:
        pipeline = Pipeline.open(catalog, lang=lang, variants=[variant], glossary=glossary)
        proposer = Proposer(pipeline, next(iter(pipeline.variants.names)), lang)
    log = read_log(log_file)
    note("Columns read: " + ", ".join(f"{name} as {role}" for role, name in log.columns.items()))
    if log.skipped:
        note(f"Searches left out, as their query is blank or too long: {log.skipped:,}.")
    if proposer:
        found = survey(
            log, Likeness(facts, proposer.listed), proposer.corrections, review_rows, seed
        )
    else:
        found = survey(log, Likeness(facts), lambda _: {}, review_rows, seed)
    sources = Counter(pair.source for pair in found.mined + found.proposed)
    summary = {
        "searches": log.counts.total(),
        "queries": len(log.counts),
        "visits": len(log.visits),
        **{source: sources[source] for source in ("reformulation", "frequency", "corrector")},
        "review_rows": len(found.sample),
        **found.shares,
    }
    folders.write_mined(out, found, {"language": lang, "seed": seed, **summary})
    _print_summary(summary, as_json)
    if found.mined:
        note(f"Pairs that the log bears out: {out / folders.PAIRS}")
    else:
        note("The log bears out no pair: that takes repeated queries, counts or visits.")
    if found.proposed:
        note(
            f"Our corrector's own, which would flatter its scores: {out / folders.CORRECTOR_PAIRS}"
        )
    note(f"For a share with an interval, fill in {out / folders.SHEET} and run `pairs reviewed`.")


@app.command()
def reviewed(
    mined: Annotated[Path, Argument(metavar="MINED", help="The folder that `mine` wrote.")],
    out: _Out,
    sheet: Annotated[
        Path | None,
        Option(metavar="FILE", help="The filled sheet, if it is not MINED/review.csv."),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Turn a filled review sheet into pairs, and a share of misspelled traffic."""
    from ...evaluation.logs import folders
    from ...evaluation.logs.review import misspelled_share, read_sheet

    sample = folders.read_sample(mined)
    rows = read_sheet(sheet or mined / folders.SHEET, sample)
    share = misspelled_share(sample, rows)
    counts = {
        "reviewed": len(rows),
        "misspelled": sum(row.misspelled for row in rows),
        "unclear": sum(not row.right for row in rows),
    }
    proposed = Counter(row.drawn.source for row in rows if row.drawn.source)
    confirmed = Counter(row.drawn.source for row in rows if row.right == row.drawn.proposal)
    summary = counts | {
        "misspelled_share": share.value if share else None,
        "interval": [share.low, share.high] if share else None,
        "sources": {s: {"reviewed": n, "confirmed": confirmed[s]} for s, n in proposed.items()},
    }
    folders.write_reviewed(out, rows, summary)
    _print_summary(summary if as_json else counts, as_json)
    if not as_json:
        for source, count in sorted(proposed.items()):
            print(f"{_MEANINGS[source]}: {confirmed[source]:,} of {count:,} confirmed")
        if share:
            print(
                f"misspelled searches: {share.value:.1%} (95%: {share.low:.1%} to {share.high:.1%})"
            )
    if not share:
        note("Too few rows are filled in to estimate the share of misspelled traffic.")
    note(f"Wrote {out / folders.PAIRS}")


@app.command()
def noise(
    queries: Annotated[
        Path, Argument(metavar="QUERIES", help="Clean queries, one a line, or a table of pairs.")
    ],
    out: _Out,
    lang: options.Lang = "es",
    kind: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="Such as wrong_key or phonetic. Repeatable.  [default: all but casing]",
        ),
    ] = None,
    every_kind: Annotated[
        bool, Option("--every-kind", help="A row of each kind for each query, not of one.")
    ] = False,
    keyboard: Annotated[
        Literal["qwerty", "azerty", "qwertz"] | None, Option(help="[default: the language's]")
    ] = None,
    seed: _Seed = scoring.SEED,
    as_json: options.Json = False,
) -> None:
    """Misspell clean queries, with seeded noise of named kinds."""
    from ...core.languages import language
    from ...evaluation.logs import folders, noisy

    kinds = list(dict.fromkeys(kind or noisy.DEFAULT_KINDS))
    noisy.check_kinds(kinds)
    facts = language(_base_language(lang))
    clean = noisy.read_clean(queries, facts.code)
    facts = facts.on_keyboard(keyboard) if keyboard else facts
    rows = list(noisy.add_noise(clean, kinds, facts, seed, every_kind))
    if not rows:
        raise InputError(f"{', '.join(kinds)} in {lang} changes no query of {queries}")
    made = Counter(row.kind for row in rows)
    summary = {name: made[name] for name in kinds}
    about = {"language": lang, "keyboard": keyboard, "seed": seed, "rows": summary}
    folders.write_noisy(out, rows, about)
    _print_summary(summary, as_json)
    if unchanged := len(clean) - len({row.right for row in rows}):
        note(f"Queries left out, as no such noise changes them: {unchanged:,}.")
    if made["casing"]:
        note("shopglot lower-cases every query, so eval counts casing rows as rightly spelled.")
    note(f"Wrote {out / folders.PAIRS}")


@app.command()
def behaviour(
    log_file: _Log,
    pairs: scoring.Pairs,
    min_searches: Annotated[int, Option(min=1, help="Of each query, for its pair to count.")] = 5,
    min_pairs: Annotated[int, Option(min=2, help="With fewer, no table is given.")] = 90,
    seed: scoring.Seed = scoring.SEED,
    as_json: options.Json = False,
) -> None:
    """Compare click, add-to-cart and reformulation rates after right and misspelled queries."""
    from ...evaluation.logs.behaviour import behaviour_table
    from ...evaluation.logs.reader import read_log
    from ...evaluation.pairs import read_pairs

    tests = read_pairs(pairs)
    log = read_log(log_file)
    table = behaviour_table(log, tests, min_searches, min_pairs, seed)
    if as_json:
        figures = {
            name: {"typed": rates.typed, "right": rates.right, **rates.difference._asdict()}
            for name, rates in table.rates.items()
        }
        print(json.dumps({"pairs": table.pairs, **figures}))
    else:
        print(f"{table.pairs:,} pairs with at least {min_searches} searches of each query")
        scoring.print_table(
            ("", "typed %", "right %", "difference, points", "95% interval"),
            (
                (
                    name,
                    f"{r.typed:.2f}",
                    f"{r.right:.2f}",
                    f"{d.value:+.2f}",
                    f"{d.low:+.2f} to {d.high:+.2f}",
                )
                for name, r in table.rates.items()
                for d in [r.difference]
            ),
        )


def _base_language(lang: str) -> str:
    return lang.lower().replace("_", "-").partition("-")[0]


def _print_summary(summary: dict[str, Any], as_json: bool) -> None:
    if as_json:
        print(json.dumps(summary))
        return
    for name, value in summary.items():
        shown = f"{value:.1%}" if isinstance(value, float) else f"{value:,}"
        print(f"{_MEANINGS.get(name, name):32}{shown:>12}")
