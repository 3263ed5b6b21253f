"""Where a catalog lives in OpenSearch: what an index folder records in place of postings."""

import re
import socket
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from ....core.errors import InputError
from ....core.folders import MANIFEST, check_whole, fingerprint, read_manifest
from ....core.settings import Settings, checked
from ..index import FORMAT_VERSION

USER_VARIABLE = "SHOPGLOT_OPENSEARCH_USER"
PASSWORD_VARIABLE = "SHOPGLOT_OPENSEARCH_PASSWORD"
# No comma or star, with which one name would reach other indexes.
_ALIAS = re.compile(r"[a-z0-9][a-z0-9_-]{0,99}")


class Location(Settings):
    url: str
    alias: str


class FolderManifest(Settings):
    language: str
    opensearch: Location
    files: dict[str, int]


def is_in_opensearch(folder: Path) -> bool:
    return "opensearch" in read_manifest(folder, "index", FORMAT_VERSION)


def read_folder(folder: Path) -> FolderManifest:
    fields = read_manifest(folder, "index", FORMAT_VERSION)
    manifest = checked(FolderManifest, fields, folder / MANIFEST)
    check_whole(folder, manifest.files)
    _check(manifest.opensearch)
    return manifest


def locate(url: str, alias: str | None, folder: Path) -> Location:
    """Without `alias`, the folder's own: two catalogs must not share one by default."""
    if alias is None:
        alias = f"shopglot-{fingerprint(socket.gethostname(), str(folder.resolve()))[:8]}"
        with suppress(InputError):
            alias = read_folder(folder).opensearch.alias
    location = Location(url=url.rstrip("/"), alias=alias)
    _check(location)
    return location


def _check(location: Location) -> None:
    """No message repeats the URL, which may hold a password."""
    if "@" in location.url:
        raise InputError(
            f"the OpenSearch URL must hold no user or password: set {USER_VARIABLE} and"
            f" {PASSWORD_VARIABLE}"
        )
    if not _is_plain_url(location.url):
        raise InputError("the OpenSearch URL must be like https://HOST:9200, with no ? or #")
    if not _ALIAS.fullmatch(location.alias):
        raise InputError(
            "an alias has up to 100 lower-case letters, digits, - and _, and begins with a letter"
            f" or a digit: {location.alias[:120]!r} does not fit"
        )


def _is_plain_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
        has_address = bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    return has_address and parts.scheme in ("http", "https") and not re.search(r"[?#\s]", url)
