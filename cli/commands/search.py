import json
import os
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ...core.errors import InputError
from ...core.stages import MAX_DEPTH, MAX_SIZE, TOP_K, Filters, Selection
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
    category: Annotated[
        list[str] | None, Option(metavar="NAME", help="Only this category. Repeat it for several.")
    ] = None,
    brand: Annotated[
        list[str] | None, Option(metavar="NAME", help="Only this brand. Repeat it for several.")
    ] = None,
    in_stock: Annotated[bool, Option("--in-stock", help="Only products in stock.")] = False,
    min_price: Annotated[str | None, Option(metavar="PRICE", help="At least this.")] = None,
    max_price: Annotated[str | None, Option(metavar="PRICE", help="At most this.")] = None,
    size: Annotated[int, Option(help=f"Products a page, at most {MAX_SIZE}.")] = TOP_K,
    offset: Annotated[
        int, Option(help=f"Products to pass over. A page ends by number {MAX_DEPTH:,}.")
    ] = 0,
    titles: Annotated[bool, Option("--titles", help="Put the titles in the JSON.")] = False,
    scores: Annotated[bool, Option("--scores", help="Give each product's score.")] = False,
    key: Annotated[
        str, Option(help="Ask as this shopper, whose variant the gateway's live A/B run picks.")
    ] = "",
    device: options.Device = "auto",
    backend: options.Backend = "kernel",
) -> None:
    """Correct, translate and search."""
    from ...core.tables import read_lines
    from ...pipeline import Query
    from ...services.search.offers import price_bound
    from ..display import describe_answer

    if (query is None) == (queries is None):
        raise InputError("give either a query or --queries FILE")
    if key and (not gateway or variant != "default"):
        raise InputError("--key needs --gateway, and no --variant")
    prices = price_bound(min_price), price_bound(max_price)
    filters = Filters(tuple(category or ()), tuple(brand or ()), in_stock, *prices)
    asked = Selection(size, offset, filters, titles, scores).checked()
    selection = None if asked == Selection() else asked
    texts = read_lines(queries) if queries else [query or ""]
    lang = lang or ("" if gateway else "es")
    workers = 1 if len(texts) < 64 else os.cpu_count() or 1
    service, name = open_service(
        lang, variant, catalog, glossary, gateway, device, backend, workers
    )
    details = explain or not as_json
    for at in range(0, len(texts), _CHUNK):
        batch = [
            Query(text, lang, "" if key else name, False, details, explain, selection, key)
            for text in texts[at : at + _CHUNK]
        ]
        for answer in service.search_batch(batch):
            if as_json:
                print(json.dumps(answer.to_json(details, selection), ensure_ascii=False))
            elif queries or not answer.error:
                print(describe_answer(answer, size, offset=offset), end="\n\n" if queries else "\n")
            if answer.error and not queries:
                raise InputError(answer.error)
