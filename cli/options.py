"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

Lang = Annotated[
    str, Option(envvar="SHOPGLOT_LANG", help="The queries' language: es, fr, de, en or auto.")
]
Catalog = Annotated[
    Path | None,
    Option(
        envvar="SHOPGLOT_CATALOG",
        metavar="FILE_OR_INDEX",
        help="A catalog file or an index.  [default: the demo catalog]",
    ),
]
Variant = Annotated[
    str,
    Option(
        metavar="NAME_OR_DIR",
        help="default, plain-bpe, plain-char, corrected-bpe, corrected-char, or your own.",
    ),
]
ExtraVariants = Annotated[
    list[Path] | None,
    Option(
        "--variant",
        envvar="SHOPGLOT_VARIANTS",
        metavar="DIR",
        help="Serve this variant too, under its folder's name. Repeatable.",
    ),
]
Load = Annotated[
    list[str] | None,
    Option(
        envvar="SHOPGLOT_LOAD",
        metavar="LANG",
        help="Load only this language's shipped models. Repeatable.",
    ),
]
Glossary = Annotated[
    Path | None,
    Option(envvar="SHOPGLOT_GLOSSARY", metavar="FILE", help="Fixed translations: source, target."),
]
Gateway = Annotated[
    str | None, Option(metavar="HOST:PORT", help="Ask a running gateway, not this process.")
]
DeviceName = Literal["auto", "cpu", "cuda"]
Device = Annotated[DeviceName, Option(envvar="SHOPGLOT_DEVICE", help="Where neural models run.")]
Backend = Annotated[
    Literal["kernel", "okapi", "rank-bm25"],
    Option(
        envvar="SHOPGLOT_BACKEND", help="What scores products; rank-bm25 is the slow reference."
    ),
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Host = Annotated[str, Option(envvar="SHOPGLOT_HOST", help="The address to listen on.")]
Port = Annotated[
    int, Option(envvar="SHOPGLOT_PORT", min=0, max=65535, help="For gRPC; 0 for any free one.")
]
HttpPort = Annotated[
    int, Option(envvar="SHOPGLOT_HTTP_PORT", min=0, max=65535, help="For HTTP; 0 for any free one.")
]
Redis = Annotated[
    str | None, Option(envvar="SHOPGLOT_REDIS", metavar="URL", help="A Redis server to cache in.")
]
NoCache = Annotated[bool, Option("--no-cache", envvar="SHOPGLOT_NO_CACHE", help="Cache nothing.")]
SwapFolder = Annotated[
    Path | None,
    Option(
        envvar="SHOPGLOT_SWAP_FOLDER",
        metavar="DIR",
        help="Allow `models swap` to the models and indexes in here. Needs SHOPGLOT_SWAP_KEY.",
    ),
]
Experiment = Annotated[
    Path | None,
    Option(
        envvar="SHOPGLOT_EXPERIMENT",
        metavar="FILE",
        help="Run the live A/B in this TOML file: a split, a shadow, a log.",
    ),
]
Workers = Annotated[
    int | None,
    Option(
        envvar="SHOPGLOT_WORKERS",
        min=1,
        help="Batches translated at once.  [default: one a core, at most 4]",
    ),
]
Overrides = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Override a key of the recipe. Repeatable."),
]
Written = Annotated[Path, Option(help="The project's own vocabulary and queries.")]

LOOPBACK = "127.0.0.1"
GATEWAY_PORT = 50050
HTTP_PORT = 8080


def overrides_of(settings: list[str] | None) -> dict[str, str]:
    return {key: value for key, _, value in (setting.partition("=") for setting in settings or ())}
