from typing import Annotated

from typer import Option

from .. import options, scoring
from ..console import progress_bar
from ..opening import open_service

_GATEWAY_CALLS = 3  # at once: one for each stage, and no flood for a gateway that has other callers


def eval(
    pairs: scoring.Pairs,
    lang: Annotated[
        str | None,
        Option(envvar="SHOPGLOT_LANG", help="As for search.  [default: es, or the gateway's]"),
    ] = None,
    variant: options.Variant = "default",
    catalog: options.Catalog = None,
    glossary: options.Glossary = None,
    gateway: options.Gateway = None,
    uncorrected: Annotated[
        str,
        Option(metavar="NAME", help="A gateway's variant that is --variant without its corrector."),
    ] = "",
    qrels: scoring.Qrels = None,
    misspelled_share: scoring.MisspelledShare = scoring.MISSPELLED_SHARE,
    seed: scoring.Seed = scoring.SEED,
    device: options.Device = "auto",
    backend: options.Backend = "kernel",
    as_json: options.Json = False,
) -> None:
    """Score one variant on typed and right queries."""
    from ...core.reporting.hardware import usable_cores
    from ...evaluation import read_pairs, replay, score

    lang = lang or ("" if gateway else "es")
    tests = read_pairs(pairs, lang)
    settings = scoring.read_scoring(qrels, misspelled_share, seed)
    settings.check(tests)
    cores = usable_cores()
    service, name = open_service(lang, variant, catalog, glossary, gateway, device, backend, cores)
    with progress_bar("Searching") as progress:
        threads = _GATEWAY_CALLS if gateway else cores + 1
        rows = replay(
            service, tests, lang, name, uncorrected=uncorrected, threads=threads, progress=progress
        )
    scoring.print_scores(score(rows, settings), as_json, variant=name)
