"""Asking a server whether it is serving."""

from grpc_health.v1 import health_pb2, health_pb2_grpc

from ..core.errors import ShopglotError, UnavailableError
from .client import Client


class HealthClient(Client):
    def __init__(self, address: str, timeout: float = 2.0) -> None:
        super().__init__("server", address, timeout)

    def check(self) -> None:
        """Raises the reason if the server is not serving."""
        method = health_pb2_grpc.HealthStub(self._channel).Check
        reply = self._call(method, health_pb2.HealthCheckRequest())
        if reply.status != health_pb2.HealthCheckResponse.SERVING:
            raise UnavailableError(f"the server at {self.address} is starting or draining")


def is_serving(address: str, timeout: float = 2.0) -> bool:
    with HealthClient(address, timeout) as client:
        try:
            client.check()
        except ShopglotError:
            return False
    return True
