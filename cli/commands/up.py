import signal
import sys
import time

from ...assets import DEMO_CATALOG
from ...core.errors import InputError
from .. import options
from ..console import note

_RESTART_PAUSE = 0.5


def up(
    catalog: options.Catalog = None,
    port: options.Port = options.GATEWAY_PORT,
    http_port: options.HttpPort = options.HTTP_PORT,
    host: options.Host = options.LOOPBACK,
    redis: options.Redis = None,
    no_cache: options.NoCache = False,
    lang: options.Lang = "es",
    load: options.Load = None,
    variants: options.ExtraVariants = None,
    glossary: options.Glossary = None,
    device: options.Device = "auto",
    backend: options.Backend = "kernel",
) -> None:
    """Start the three services and the gateway, until Ctrl-C."""
    from ...pipeline.stack import Stack, StackSettings
    from ...services.search.index import Index
    from ...services.search.indexer import index_of

    if redis and no_cache:
        raise InputError("give --redis or --no-cache, not both")
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: sys.exit(0))
    settings = StackSettings(
        index=Index(index_of(catalog or DEMO_CATALOG)).folder,
        host=host,
        port=port,
        http_port=http_port,
        redis=redis or "",
        cache=not no_cache,
        lang=lang,
        languages=load or (),
        variants=[str(variant.resolve()) for variant in variants or ()],
        glossary=glossary,
        device=device,
        backend=backend,
    )
    with Stack(settings) as stack:
        print(f"gateway  {stack.address}")
        print(f"http     {stack.http_url}/")
        print(f"cache    {stack.cache_description}", flush=True)
        while True:
            time.sleep(_RESTART_PAUSE)
            for name in stack.ended():
                status = stack.processes[name].returncode
                note(f"the {name} ended with status {status}; starting it again")
                stack.start(name)
