import os
from collections.abc import Callable, Coroutine
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from ...assets import DEMO_CATALOG
from .. import options
from ..options import GATEWAY_PORT, HTTP_PORT, LOOPBACK

if TYPE_CHECKING:
    from ...core.models import ModelStore
    from ...core.stages import Engine
    from ...pipeline.gateway.cache import Cache
    from ...pipeline.gateway.gateway import GatewaySettings
    from ...services.sources import Sources

    # How a stage's engine is built, from what, and how many batches it takes at once.
    Recipe = tuple[Callable[[Sources], Engine[Any, Any]], Sources, int]

CORRECTOR_PORT, TRANSLATOR_PORT, SEARCH_PORT = 50051, 50052, 50053
_REPLICAS = "Each address of the name is a replica. Give several with commas between."

app = typer.Typer(
    help="Run one service, or all in one process.", no_args_is_help=True, rich_markup_mode=None
)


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
    from ...services.corrector.servicer import CorrectorServicer
    from ...services.stage_server import serve_stage

    servicer = CorrectorServicer(*_corrector(_sources(catalog, swap_folder, variants, load)))
    _run("corrector", lambda: serve_stage(servicer, host, port))


@app.command()
def translator(
    catalog: options.Catalog = None,
    variants: options.ExtraVariants = None,
    load: options.Load = None,
    device: options.Device = "auto",
    workers: options.Workers = None,
    swap_folder: options.SwapFolder = None,
    host: options.Host = LOOPBACK,
    port: options.Port = TRANSLATOR_PORT,
) -> None:
    """The translator."""
    from ...services.stage_server import serve_stage
    from ...services.translator.servicer import TranslatorServicer

    sources = _sources(catalog, swap_folder, variants, load)
    servicer = TranslatorServicer(*_translator(sources, device, workers))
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
    from ...services.search.servicer import SearchServicer
    from ...services.stage_server import serve_stage

    servicer = SearchServicer(*_search(_sources(catalog, swap_folder), backend))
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
    experiment: options.Experiment = None,
    redis: options.Redis = None,
    no_cache: options.NoCache = False,
    host: options.Host = LOOPBACK,
    port: options.Port = GATEWAY_PORT,
    http_port: options.HttpPort = HTTP_PORT,
) -> None:
    """The gateway. Without --redis, it caches in its own memory."""
    from ...pipeline.gateway.gateway import Gateway
    from ...pipeline.gateway.server import serve_gateway
    from ...services.corrector.client import CorrectorClient
    from ...services.search.client import SearchClient
    from ...services.translator.client import TranslatorClient

    stages = CorrectorClient(corrector), TranslatorClient(translator), SearchClient(search)
    settings = partial(_settings, variants, glossary, experiment)
    served = Gateway(stages, settings, lang, _cache(redis, no_cache))
    _run("gateway", lambda: serve_gateway(served, host, port, http_port))


@app.command("all")
def everything(
    catalog: options.Catalog = None,
    lang: options.Lang = "es",
    load: options.Load = None,
    variants: options.ExtraVariants = None,
    glossary: options.Glossary = None,
    experiment: options.Experiment = None,
    device: options.Device = "auto",
    workers: options.Workers = None,
    backend: options.Backend = "kernel",
    swap_folder: options.SwapFolder = None,
    redis: options.Redis = None,
    no_cache: options.NoCache = False,
    host: options.Host = LOOPBACK,
    port: options.Port = GATEWAY_PORT,
    http_port: options.HttpPort = HTTP_PORT,
) -> None:
    """The gateway and the three engines, in one process."""
    from ...pipeline.gateway.gateway import Gateway
    from ...pipeline.gateway.local_stage import LocalStage
    from ...pipeline.gateway.server import serve_gateway

    sources = _sources(catalog, swap_folder, variants, load)
    stages = (
        LocalStage("corrector", *_corrector(sources)),
        LocalStage("translator", *_translator(sources, device, workers)),
        LocalStage("search", *_search(sources, backend)),
    )
    settings = partial(_settings, variants, glossary, experiment)
    served = Gateway(stages, settings, lang, _cache(redis, no_cache))
    _run("gateway", lambda: serve_gateway(served, host, port, http_port))


def _corrector(sources: "Sources") -> "Recipe":
    from ...services.corrector.engine import CorrectorEngine

    return lambda given: CorrectorEngine(given.models(), given.index()), sources, 1


def _translator(sources: "Sources", device: str, workers: int | None) -> "Recipe":
    from ...services.translator.engine import TranslatorEngine

    count = workers or min(os.cpu_count() or 1, 4)

    def engine(given: "Sources") -> TranslatorEngine:
        return TranslatorEngine(given.models(), given.index(), device, count)

    return engine, sources, count + 1


def _search(sources: "Sources", backend: options.Backend) -> "Recipe":
    from ...services.memory import hide_scipy
    from ...services.search.engine import SearchEngine

    hide_scipy()
    return lambda given: SearchEngine(given.index(), backend), sources, 2


def _settings(
    variants: list[Path] | None, glossary: Path | None, experiment: Path | None
) -> "GatewaySettings":
    from ...core.glossary import Glossary
    from ...pipeline.gateway.gateway import GatewaySettings
    from ...pipeline.live.experiment import Experiment
    from ...pipeline.variants import Variants

    return GatewaySettings(
        Variants(variants or ()),
        Glossary.read(glossary) if glossary else Glossary(),
        Experiment.read(experiment) if experiment else None,
    )


def _cache(redis: str | None, no_cache: bool) -> "Cache | None":
    from ...pipeline.gateway.cache import MemoryCache, RedisCache

    return None if no_cache else RedisCache(redis) if redis else MemoryCache()


def _sources(
    catalog: Path | None,
    swap_folder: Path | None,
    variants: list[Path] | None = None,
    load: list[str] | None = None,
) -> "Sources":
    from ...services.search.index_cache import index_of
    from ...services.sources import Sources

    def models() -> "ModelStore":
        from ...pipeline.variants import Variants  # search has no use for it

        return Variants(variants or ()).model_store(load or ())

    return Sources(models, lambda: index_of(catalog or DEMO_CATALOG), swap_folder)


def _run(service: str, serve: Callable[[], Coroutine[Any, Any, None]]) -> None:
    import uvloop

    from ...services.logs import start_logging
    from ...services.tracing import start_tracing

    start_logging(service)
    start_tracing(service)
    uvloop.run(serve())
