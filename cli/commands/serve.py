import os
from collections.abc import Coroutine
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from ...assets import DEMO_CATALOG
from .. import options
from ..options import GATEWAY_PORT, HTTP_PORT, LOOPBACK

CORRECTOR_PORT, TRANSLATOR_PORT, SEARCH_PORT = 50051, 50052, 50053

app = typer.Typer(help="Run one service.", no_args_is_help=True, rich_markup_mode=None)


@app.command()
def corrector(
    catalog: options.Catalog = None,
    variants: options.ExtraVariants = None,
    load: options.Load = None,
    host: options.Host = LOOPBACK,
    port: options.Port = CORRECTOR_PORT,
) -> None:
    """The spelling corrector."""
    from ...pipeline.variants import Variants
    from ...services.corrector.engine import CorrectorEngine
    from ...services.corrector.servicer import CorrectorServicer
    from ...services.stage_server import serve_stage

    def engine() -> CorrectorEngine:
        return CorrectorEngine(Variants(variants or ()).model_store(load or ()), _index(catalog))

    _run("corrector", serve_stage(CorrectorServicer(engine, threads=1), host, port))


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
    host: options.Host = LOOPBACK,
    port: options.Port = TRANSLATOR_PORT,
) -> None:
    """The translator."""
    from ...pipeline.variants import Variants
    from ...services.stage_server import serve_stage
    from ...services.translator.engine import TranslatorEngine
    from ...services.translator.servicer import TranslatorServicer

    count = workers or min(os.cpu_count() or 1, 4)

    def engine() -> TranslatorEngine:
        models = Variants(variants or ()).model_store(load or ())
        return TranslatorEngine(models, _index(catalog), device, count)

    _run("translator", serve_stage(TranslatorServicer(engine, threads=count + 1), host, port))


@app.command()
def search(
    catalog: options.Catalog = None,
    backend: options.Backend = "kernel",
    host: options.Host = LOOPBACK,
    port: options.Port = SEARCH_PORT,
) -> None:
    """The product search."""
    from ...services.search.engine import SearchEngine
    from ...services.search.servicer import SearchServicer
    from ...services.stage_server import serve_stage

    servicer = SearchServicer(lambda: SearchEngine(_index(catalog), backend), threads=2)
    _run("search", serve_stage(servicer, host, port))


@app.command()
def gateway(
    corrector: Annotated[
        str, Option(envvar="SHOPGLOT_CORRECTOR", metavar="HOST:PORT")
    ] = f"{LOOPBACK}:{CORRECTOR_PORT}",
    translator: Annotated[
        str, Option(envvar="SHOPGLOT_TRANSLATOR", metavar="HOST:PORT")
    ] = f"{LOOPBACK}:{TRANSLATOR_PORT}",
    search: Annotated[
        str, Option(envvar="SHOPGLOT_SEARCH", metavar="HOST:PORT")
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

    served = Gateway(
        (corrector, translator, search),
        Variants(variants or ()),
        Glossary.read(glossary) if glossary else Glossary(),
        lang,
        None if no_cache else RedisCache(redis) if redis else MemoryCache(),
    )
    _run("gateway", serve_gateway(served, host, port, http_port))


def _index(catalog: Path | None) -> Path:
    from ...services.search.indexer import index_of

    return index_of(catalog or DEMO_CATALOG)


def _run(service: str, server: Coroutine[Any, Any, None]) -> None:
    import uvloop

    from ...services.logs import start_logging

    start_logging(service)
    uvloop.run(server)
