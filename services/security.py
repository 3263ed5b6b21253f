"""TLS and keys, for servers and clients alike.

They come from the environment, because a command line shows its secrets to every user.
"""

import hmac
import os
import ssl
from dataclasses import dataclass
from pathlib import Path

import grpc

from ..core.errors import InputError

API_KEY = "SHOPGLOT_API_KEY"
SWAP_KEY = "SHOPGLOT_SWAP_KEY"
Metadata = tuple[tuple[str, str], ...]


def is_set(variable: str) -> bool:
    return os.environ.get(variable, "").lower() not in {"", "0", "false"}


def read_key(variable: str) -> str:
    """Empty if the variable is not set."""
    key = os.environ.get(variable, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"{variable} must be printable ASCII")
    return key


def key_metadata(variable: str = API_KEY) -> Metadata:
    """What a gRPC call carries to present a key."""
    key = read_key(variable)
    return (("authorization", f"Bearer {key}"),) if key else ()


def presents(authorization: str, key: str) -> bool:
    scheme, _, given = authorization.partition(" ")
    return scheme.lower() == "bearer" and given.isascii() and hmac.compare_digest(given, key)


@dataclass(frozen=True)
class Tls:
    certificate: Path | None  # this party's own, as a server and as a client
    key: Path | None
    ca: Path | None  # what servers' certificates must be signed by; the public ones if none
    client_ca: Path | None  # what clients' must be signed by; none is asked for without it
    server_name: str  # what servers' certificates name, if not the host that is dialled
    enabled: bool  # for a client

    @classmethod
    def from_environment(cls) -> "Tls":
        certificate, key = _file("SHOPGLOT_TLS_CERT"), _file("SHOPGLOT_TLS_KEY")
        ca, client_ca = _authority("SHOPGLOT_TLS_CA"), _authority("SHOPGLOT_TLS_CLIENT_CA")
        if bool(certificate) != bool(key):
            raise InputError("set SHOPGLOT_TLS_CERT and SHOPGLOT_TLS_KEY together")
        asked = is_set("SHOPGLOT_TLS")
        name = os.environ.get("SHOPGLOT_TLS_SERVER_NAME", "")
        tls = cls(certificate, key, ca, client_ca, name, bool(asked or ca or certificate))
        if certificate:
            tls.http_context()  # gRPC would not say what is wrong with the pair
        return tls

    def channel_credentials(self) -> grpc.ChannelCredentials | None:
        if not self.enabled:
            return None
        return grpc.ssl_channel_credentials(*map(_read, (self.ca, self.key, self.certificate)))

    def server_credentials(self) -> grpc.ServerCredentials | None:
        if self.certificate and self.key:
            pair = self.key.read_bytes(), self.certificate.read_bytes()
            return grpc.ssl_server_credentials([pair], _read(self.client_ca), bool(self.client_ca))
        if self.enabled or self.client_ca:  # never plain text where TLS was meant
            raise InputError("a server with TLS needs SHOPGLOT_TLS_CERT and SHOPGLOT_TLS_KEY")
        return None

    def http_context(self) -> ssl.SSLContext | None:
        """For a server."""
        if not self.certificate:
            return None
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        try:
            context.load_cert_chain(self.certificate, self.key, password="")
        except ssl.SSLError:
            raise InputError(
                f"{self.certificate} and {self.key} are not a PEM certificate and its"
                " unencrypted key"
            ) from None
        if self.client_ca:
            context.load_verify_locations(self.client_ca)
            context.verify_mode = ssl.CERT_REQUIRED
        return context


def _file(variable: str) -> Path | None:
    if not (given := os.environ.get(variable)):
        return None
    try:
        Path(given).read_bytes()
    except OSError as error:
        # Without the value, which may be a key pasted in place of its path.
        raise InputError(f"cannot read the file in {variable}: {error.strerror}") from None
    return Path(given)


def _authority(variable: str) -> Path | None:
    if path := _file(variable):
        try:
            ssl.create_default_context(cafile=path)
        except ssl.SSLError:
            raise InputError(f"{variable}: {path} holds no PEM certificate") from None
    return path


def _read(path: Path | None) -> bytes | None:
    return path.read_bytes() if path else None
