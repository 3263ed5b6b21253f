from ..console import note

_QUERIES = (
    ("es", "ventiladr de techo con luz"),
    ("es", "zapatilas de corer para mujer"),
    ("es", "fundaparamovil"),
    ("fr", "boucles d oreiles en argent"),
    ("de", "akkuschraubr 20v"),
    ("es", "ventiladr de techo con luz"),
)


def demo() -> None:
    """Send a few misspelled queries through the four processes, on the demo catalog."""
    import tempfile

    from ...assets import DEMO_CATALOG
    from ...pipeline import GatewayClient
    from ...pipeline.stack import Stack, StackSettings
    from ...services.search.index_cache import index_of
    from ..display import describe_answer

    note("starting the corrector, the translator, search and the gateway")
    settings = StackSettings(index_of(DEMO_CATALOG))
    with tempfile.TemporaryFile("w+") as logs:
        try:
            with Stack(settings, logs) as stack, GatewayClient(stack.address) as gateway:
                for name, address in stack.addresses.items():
                    print(f"{name:<13}{address}, process {stack.processes[name].pid}")
                print(f"{'cache':<13}{stack.cache_description}")
                for lang, text in _QUERIES:
                    answer = gateway.search(text, lang, details=True)
                    print("\n" + describe_answer(answer, products=3, timings=True))
        except Exception:
            logs.seek(0)
            note(logs.read())
            raise
    print("\nNext: `shopglot up --catalog YOUR_FILE` serves your own catalog.")
