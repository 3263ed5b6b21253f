"""Asking a server whether it is serving."""

import grpc
from grpc_health.v1 import health_pb2, health_pb2_grpc

from .client import CHANNEL_OPTIONS


def is_serving(address: str, timeout: float = 2.0) -> bool:
    with grpc.insecure_channel(address, CHANNEL_OPTIONS) as channel:
        try:
            check = health_pb2_grpc.HealthStub(channel).Check
            reply = check(health_pb2.HealthCheckRequest(), timeout=timeout)
        except grpc.RpcError:
            return False
    return bool(reply.status == health_pb2.HealthCheckResponse.SERVING)
