"""From the options of `search` and `eval` to something that answers queries."""

from pathlib import Path
from typing import TYPE_CHECKING

from ..core.errors import InputError
from . import options

if TYPE_CHECKING:
    from ..pipeline import SearchService


def open_service(
    lang: str,
    variant: str,
    catalog: Path | None,
    glossary: Path | None,
    gateway: str | None,
    device: str = "auto",
    backend: options.Backend = "kernel",
    workers: int = 1,
) -> tuple["SearchService", str]:
    """The service and the variant's name in it. An unknown language or variant fails here."""
    from ..pipeline import GatewayClient, Pipeline

    if gateway:
        if catalog or glossary:
            raise InputError(
                "a gateway has its own catalog and glossary: give those to `shopglot up`"
            )
        client = GatewayClient(gateway)
        name = (
            variant
            if variant in client.describe().variants
            else Path(variant).resolve().name.removesuffix(".toml")
        )
        client.rewrite("0", lang, name)
        return client, name
    pipeline = Pipeline.open(
        catalog,
        lang=lang,
        variants=[variant],
        glossary=glossary,
        device=device,
        backend=backend,
        workers=workers,
    )
    [name] = pipeline.variants.names
    pipeline.routes.find(name, lang)
    return pipeline, name
