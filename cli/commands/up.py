import signal
import sys
import time
from typing import TYPE_CHECKING

from ...assets import DEMO_CATALOG
from ...core.errors import InputError
from .. import options
from ..console import note

if TYPE_CHECKING:
    from ...pipeline.stack import Stack

_WATCH_SECONDS = 0.2
_LONGEST_PAUSE = 30.0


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
    swap_folder: options.SwapFolder = None,
    experiment: options.Experiment = None,
) -> None:
    """Start the three services and the gateway, until Ctrl-C."""
    from ...pipeline.stack import Stack, StackSettings
    from ...services.search.index_cache import index_of

    if redis and no_cache:
        raise InputError("give --redis or --no-cache, not both")
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: sys.exit(0))
    catalog = catalog or DEMO_CATALOG
    index_of(catalog)  # built once, before three children ask for it
    settings = StackSettings(
        index=catalog,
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
        swap_folder=swap_folder,
        experiment=experiment,
    )
    with Stack(settings) as stack:
        print(f"gateway  {stack.address}")
        print(f"http     {stack.http_url}/")
        print(f"cache    {stack.cache_description}", flush=True)
        _keep_running(stack)


def _keep_running(stack: "Stack") -> None:
    """A child that keeps ending is started again less and less often."""
    restarts: dict[str, tuple[float, float]] = {}  # when the last was, and the pause after it
    while True:
        time.sleep(_WATCH_SECONDS)
        for name in stack.ended():
            now = time.monotonic()
            last, pause = restarts.get(name, (now, 0.0))
            if now - last < pause:
                continue
            status = stack.processes[name].returncode
            note(f"the {name} ended with status {status}; starting it again")
            stack.start(name)
            lasted = now - last > 2 * _LONGEST_PAUSE
            restarts[name] = now, 1.0 if lasted else min(max(2 * pause, 1.0), _LONGEST_PAUSE)
