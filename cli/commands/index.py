import math
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ...core.errors import InputError
from ..console import note, progress_bar


def index(
    catalog: Annotated[
        Path, Argument(help="A table with id and title, a Shopify export or a Google feed.")
    ],
    out: Annotated[Path, Option(metavar="DIR", help="The index folder to write.")],
    field: Annotated[
        list[str] | None,
        Option(metavar="COLUMN=WEIGHT", help="Search this column too; title weighs 1. Repeatable."),
    ] = None,
    column: Annotated[
        list[str] | None,
        Option(
            metavar="FIELD=COLUMN",
            help="The column that holds id, title, brand, category, tags, options, description,"
            " sku, barcode, price or stock. Repeatable.",
        ),
    ] = None,
    language: Annotated[str, Option(help="The catalog's language.")] = "en",
    opensearch: Annotated[
        str | None,
        Option(
            metavar="URL",
            help="Load the products into this OpenSearch; DIR then points to it. Credentials come"
            " from SHOPGLOT_OPENSEARCH_USER and SHOPGLOT_OPENSEARCH_PASSWORD.",
        ),
    ] = None,
    alias: Annotated[
        str | None,
        Option(metavar="NAME", help="The OpenSearch alias to switch.  [default: DIR's own]"),
    ] = None,
) -> None:
    """Build a search index."""
    from ...core.folders import check_replaceable
    from ...services.search.catalog import read_catalog
    from ...services.search.indexer import build_index

    check_replaceable(out, "index")
    weights, columns = dict(map(_weight, field or ())), dict(map(_column, column or ()))
    if opensearch is None:
        if alias is not None:
            raise InputError("--alias needs --opensearch")
        products = read_catalog(catalog, weights, columns, language)
        build_index(products, out, language)
    else:
        from ...services.search.opensearch.loader import Loader
        from ...services.search.opensearch.location import locate

        location = locate(opensearch, alias, out)
        loader = Loader(location, language)
        products = read_catalog(catalog, weights, columns, language)
        with progress_bar("Loading") as progress:
            loaded = loader.load(products, out, progress)
        note(f"the alias {location.alias} now stands for {loaded}")
    note(f"indexed {len(products.ids)} products by {', '.join(products.fields)} in {out}")


def _weight(given: str) -> tuple[str, float]:
    column, _, number = given.rpartition("=")
    try:
        if column and 0 <= float(number) < math.inf:
            return column, float(number)
    except ValueError:
        pass
    raise InputError(f"--field needs COLUMN=WEIGHT, as in colour=0.5, not {given!r}")


def _column(given: str) -> tuple[str, str]:
    field, _, column = given.partition("=")
    if not (field.strip() and column.strip()):
        raise InputError(f"--column needs FIELD=COLUMN, as in title=Name, not {given!r}")
    return field, column
