import json
import os
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ...core.errors import InputError
from .. import options
from ..opening import open_service

_CHUNK = 1024


def search(
    query: Annotated[str | None, Argument(help="What the shopper typed.")] = None,
    queries: Annotated[Path | None, Option(metavar="FILE", help="Queries, one a line.")] = None,
    lang: Annotated[
        str | None,
        Option(
            envvar="SHOPGLOT_LANG", help="es, fr, de, en or auto.  [default: es, or the gateway's]"
        ),
    ] = None,
    catalog: options.Catalog = None,
    variant: options.Variant = "default",
    glossary: options.Glossary = None,
    gateway: options.Gateway = None,
    as_json: options.Json = False,
    explain: Annotated[
        bool, Option("--explain", help="Say why each word was changed, kept or weighted.")
    ] = False,
    device: options.Device = "auto",
    backend: options.Backend = "kernel",
) -> None:
    """Correct, translate and search."""
    from ...core.tables import read_lines
    from ...pipeline import Query
    from ..display import describe_answer

    if (query is None) == (queries is None):
        raise InputError("give either a query or --queries FILE")
    texts = read_lines(queries) if queries else [query or ""]
    lang = lang or ("" if gateway else "es")
    workers = 1 if len(texts) < 64 else os.cpu_count() or 1
    service, name = open_service(
        lang, variant, catalog, glossary, gateway, device, backend, workers
    )
    details = explain or not as_json
    for at in range(0, len(texts), _CHUNK):
        batch = [
            Query(text, lang, name, False, details, explain) for text in texts[at : at + _CHUNK]
        ]
        for answer in service.search_batch(batch):
            if as_json:
                print(json.dumps(answer.to_json(details), ensure_ascii=False))
            elif queries or not answer.error:
                print(describe_answer(answer), end="\n\n" if queries else "\n")
            if answer.error and not queries:
                raise InputError(answer.error)
