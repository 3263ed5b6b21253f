"""The connection to OpenSearch: credentials, deadlines, and errors in plain words."""

import logging
import os
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

from ....core.errors import DeadlineError, InputError, OverloadedError, UnavailableError
from .location import PASSWORD_VARIABLE, USER_VARIABLE, Location

try:
    import opensearchpy as opensearchpy
except ModuleNotFoundError as error:
    raise InputError(
        "OpenSearch needs opensearch-py: install the extra, as in pip install '.[opensearch]'"
    ) from error

Json = dict[str, Any]

# It would log a traceback for each failure that is reported here in one line.
logging.getLogger("opensearch").setLevel(logging.ERROR)


class Cluster:
    def __init__(self, location: Location, timeout: float) -> None:
        """`timeout` is the most seconds that one request may take."""
        self.alias = location.alias
        self.name = f"the OpenSearch at {location.url}"
        self._timeout = timeout
        url = urlsplit(location.url)
        secure = url.scheme == "https"
        port = url.port or (443 if secure else 80)  # the library would take 9200
        self.client = opensearchpy.OpenSearch(
            [{"host": url.hostname, "port": port, "use_ssl": secure, "url_prefix": url.path}],
            http_auth=_credentials(),
            timeout=timeout,
            max_retries=0,  # each would get the whole timeout again
            pool_maxsize=8,
        )

    def seconds_left(self, deadline: float | None) -> float:
        left = min(self._timeout, deadline - time.monotonic()) if deadline else self._timeout
        if left <= 0:
            raise self.too_late()
        return left

    def too_late(self) -> DeadlineError:
        return DeadlineError(f"{self.name} did not answer in time")

    def refusal(self, status: object, reply: object) -> UnavailableError:
        if status in (401, 403) and "cluster_block" not in str(reply):
            return UnavailableError(
                f"{self.name} denied access ({status}): check {USER_VARIABLE},"
                f" {PASSWORD_VARIABLE} and that user's permissions"
            )
        kind = OverloadedError if status == 429 else UnavailableError
        return kind(f"{self.name} answered {status}: {reason_of(reply)}")

    @contextmanager
    def explaining(self) -> Iterator[None]:
        """Around any use of `client`."""
        try:
            yield
        except opensearchpy.ConnectionTimeout:
            raise self.too_late() from None
        except opensearchpy.SSLError as error:
            raise UnavailableError(f"{self.name} failed the TLS check: {error.error}") from None
        except opensearchpy.ConnectionError:
            raise UnavailableError(f"{self.name} is unreachable") from None
        except opensearchpy.TransportError as error:
            raise self.refusal(error.status_code, error.info) from None
        except opensearchpy.SerializationError:
            raise UnavailableError(f"{self.name} did not answer as OpenSearch does") from None

    def aliased(self, deadline: float | None = None) -> dict[str, Json]:
        """The mappings of the indexes that the alias's name stands for, by index."""
        with self.explaining():
            found = self.client.indices.get_mapping(
                index=self.alias,
                ignore_unavailable=True,
                request_timeout=self.seconds_left(deadline),
            )
        try:
            return {name: index["mappings"] for name, index in found.items()}
        except (AttributeError, KeyError, TypeError):
            raise UnavailableError(f"{self.name} did not answer as OpenSearch does") from None


def reason_of(reply: object) -> str:
    """The deepest cause in an error reply. A proxy's page is not repeated."""
    error = reply.get("error") if isinstance(reply, Mapping) else None
    if not isinstance(error, Mapping):
        return "no reason given"
    while "caused_by" in error:
        error = error["caused_by"]
    return f"{error.get('type')}: {str(error.get('reason'))[:300]}"


def _credentials() -> tuple[str, str] | None:
    user, password = os.environ.get(USER_VARIABLE, ""), os.environ.get(PASSWORD_VARIABLE, "")
    if bool(user) != bool(password):
        raise InputError(f"set both {USER_VARIABLE} and {PASSWORD_VARIABLE}, or neither")
    # The library encodes them as Latin-1, and the server reads UTF-8.
    sent = [os.fsencode(text).decode("latin-1") for text in (user, password)]
    return (sent[0], sent[1]) if user else None
