import json
from typing import Annotated

import typer
from typer import Argument, Option

from .. import options
from ..model_import import import_model

app = typer.Typer(help="List and swap models.", no_args_is_help=True, rich_markup_mode=None)
app.command("import")(import_model)

_Gateway = Annotated[str, Option(metavar="HOST:PORT", help="The running gateway.")]
_LOCAL_GATEWAY = f"{options.LOOPBACK}:{options.GATEWAY_PORT}"


@app.command("list")
def list_models(
    variants: options.ExtraVariants = None,
    gateway: options.Gateway = None,
    as_json: options.Json = False,
) -> None:
    """The models that are installed, or that a gateway's stages have loaded."""
    from ...pipeline import GatewayClient
    from ...pipeline.variants import Variants

    rows: list[dict[str, object]]
    if gateway:
        with GatewayClient(gateway) as client:
            found = client.describe()
        rows = [
            {"name": name, "stage": stage, "snapshot": found.fingerprints[stage]}
            for name, stage in [*sorted(found.models.items()), ("index", "search")]
        ]
    else:
        rows = [
            {
                "name": model.name,
                "kind": model.manifest.kind,
                "from": model.manifest.source_language,
                "to": model.manifest.target_language,
                "megabytes": round(model.size / 1e6, 1),
                "fingerprint": model.fingerprint,
                "licence": model.manifest.licence,
            }
            for model in Variants(variants or ()).model_store()
        ]
    if as_json:
        print(json.dumps(rows, ensure_ascii=False))
    else:
        _print_table(rows)


@app.command()
def swap(
    name: Annotated[str, Argument(help="A loaded model, such as es-bpe, or `index`.")],
    replacement: Annotated[str, Argument(help="A folder's name inside --swap-folder.")],
    gateway: _Gateway = _LOCAL_GATEWAY,
) -> None:
    """Replace a model or the index while serving. Needs SHOPGLOT_SWAP_KEY."""
    from ...pipeline import GatewayClient

    with GatewayClient(gateway) as client:
        _print_snapshots(client.swap(name, replacement))


@app.command()
def reload(gateway: _Gateway = _LOCAL_GATEWAY) -> None:
    """Read the models, catalog, variants and glossary again. Needs SHOPGLOT_SWAP_KEY."""
    from ...pipeline import GatewayClient

    with GatewayClient(gateway) as client:
        _print_snapshots(client.reload())


def _print_snapshots(fingerprints: dict[str, str]) -> None:
    _print_table(
        [{"stage": stage, "snapshot": fingerprints[stage]} for stage in sorted(fingerprints)]
    )


def _print_table(rows: list[dict[str, object]]) -> None:
    from ..display import printable

    lines = [list(rows[0]), *([printable(str(cell)) for cell in row.values()] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(map(str.ljust, line, widths)).rstrip())
