import os
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from ...assets import DEMO_CATALOG
from .. import options
from ..options import GATEWAY_PORT, HTTP_PORT, LOOPBACK

if TYPE_CHECKING:
    from ...services.sources import Sources

CORRECTOR_PORT, TRANSLATOR_PORT, SEARCH_PORT = 50051, 50052, 50053
_REPLICAS = "Each address of the name is a replica. Give several with commas between."

app = typer.Typer(help="Run one service.", no_args_is_help=True, rich_markup_mode=None)


@app.command()
def corrector(
    catalog: options.Catalog = None,
    variants: options.ExtraVariants = None,
    load: options.Load = None,
    swap_folder: options.SwapFolder = None,
    host: options.Host = LOOPBACK,
    port: options.Port = CORRECTOR_PORT,
) -> None:
    """The spelling corrector."""
    from ...services.corrector.engine import CorrectorEngine
    from ...services.corrector.servicer import CorrectorServicer
    from ...services.stage_server import serve_stage

    def engine(sources: "Sources") -> CorrectorEngine:
        return CorrectorEngine(sources.models(), sources.index())

    servicer = CorrectorServicer(engine, _sources(catalog, swap_folder, variants, load), threads=1)
    _run("corrector", lambda: serve_stage(servicer, host, port))


@app.command()
def translator(
    catalog: options.Catalog = None,
    variants: options.ExtraVariants = None,
    load: options.Load = None,
    device: options.Device = "auto",
    workers: Annotated[
        int | None,
        Option(
            envvar="SHOPGLOT_WORKERS",
            min=1,
            help="Batches at once.  [default: one a core, at most 4]",
        ),
    ] = None,
    swap_folder: options.SwapFolder = None,
    host: options.Host = LOOPBACK,
    port: options.Port = TRANSLATOR_PORT,
) -> None:
    """The translator."""
    from ...services.stage_server import serve_stage
    from ...services.translator.engine import TranslatorEngine
    from ...services.translator.servicer import TranslatorServicer

    count = workers or min(os.cpu_count() or 1, 4)

    def engine(sources: "Sources") -> TranslatorEngine:
        return TranslatorEngine(sources.models(), sources.index(), device, count)

    sources = _sources(catalog, swap_folder, variants, load)
    servicer = TranslatorServicer(engine, sources, threads=count + 1)
    _run("translator", lambda: serve_stage(servicer, host, port))


@app.command()
def search(
    catalog: options.Catalog = None,
    backend: options.Backend = "kernel",
    swap_folder: options.SwapFolder = None,
    host: options.Host = LOOPBACK,
    port: options.Port = SEARCH_PORT,
) -> None:
    """The product search."""
    from ...services.search.engine import SearchEngine
    from ...services.search.servicer import SearchServicer
    from ...services.stage_server import serve_stage

    def engine(sources: "Sources") -> SearchEngine:
        return SearchEngine(sources.index(), backend)

    servicer = SearchServicer(engine, _sources(catalog, swap_folder), threads=2)
    _run("search", lambda: serve_stage(servicer, host, port))


@app.command()
def gateway(
    corrector: Annotated[
        str, Option(envvar="SHOPGLOT_CORRECTOR", metavar="HOST:PORT", help=_REPLICAS)
    ] = f"{LOOPBACK}:{CORRECTOR_PORT}",
    translator: Annotated[
        str, Option(envvar="SHOPGLOT_TRANSLATOR", metavar="HOST:PORT", help=_REPLICAS)
    ] = f"{LOOPBACK}:{TRANSLATOR_PORT}",
    search: Annotated[
        str, Option(envvar="SHOPGLOT_SEARCH", metavar="HOST:PORT", help=_REPLICAS)
    ] = f"{LOOPBACK}:{SEARCH_PORT}",
    lang: options.Lang = "es",
    variants: options.ExtraVariants = None,
    glossary: options.Glossary = None,
    redis: options.Redis = None,
    no_cache: options.NoCache = False,
    host: options.Host = LOOPBACK,
    port: options.Port = GATEWAY_PORT,
    http_port: options.HttpPort = HTTP_PORT,
) -> None:
    """The gateway. Without --redis, it caches in its own memory."""
    from ...core.glossary import Glossary
    from ...pipeline.gateway.cache import MemoryCache, RedisCache
    from ...pipeline.gateway.gateway import Gateway
    from ...pipeline.gateway.server import serve_gateway
    from ...pipeline.variants import Variants

    def settings() -> tuple[Variants, Glossary]:
        return Variants(variants or ()), Glossary.read(glossary) if glossary else Glossary()

    cache = None if no_cache else RedisCache(redis) if redis else MemoryCache()
    served = Gateway((corrector, translator, search), settings, lang, cache)
    _run("gateway", lambda: serve_gateway(served, host, port, http_port))


def _sources(
    catalog: Path | None,
    swap_folder: Path | None,
    variants: list[Path] | None = None,
    load: list[str] | None = None,
) -> "Sources":
    from ...pipeline.variants import Variants
    from ...services.search.indexer import index_of
    from ...services.sources import Sources

    return Sources(
        lambda: Variants(variants or ()).model_store(load or ()),
        lambda: index_of(catalog or DEMO_CATALOG),
        swap_folder,
    )


def _run(service: str, serve: Callable[[], Coroutine[Any, Any, None]]) -> None:
    import uvloop

    from ...services.logs import start_logging
    from ...services.tracing import start_tracing

    start_logging(service)
    start_tracing(service)
    uvloop.run(serve())
