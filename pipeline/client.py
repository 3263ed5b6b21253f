"""A client of a running gateway."""

from collections.abc import Sequence
from typing import NamedTuple

from shopglot.v1 import gateway_pb2 as messages
from shopglot.v1.gateway_pb2_grpc import GatewayServiceStub

from ..core.errors import InputError
from ..core.query import check_length
from ..core.stages import Usage
from ..services.client import Client
from ..services.wire import read_usage
from .answers import Answer, Query, SearchService
from .wire import read_answer, write_query

_BATCH = 128


class Description(NamedTuple):
    languages: list[str]  # the default first
    variants: list[str]
    cache: str  # redis, memory or none
    usage: list[Usage]
    fingerprints: dict[str, str]  # by stage


class GatewayClient(Client, SearchService):
    def __init__(self, address: str, timeout: float = 30.0) -> None:
        """`address` is HOST:PORT; `timeout` is in seconds a call."""
        super().__init__("gateway", address, timeout)
        self._stub = GatewayServiceStub(self._channel)

    def search_batch(self, queries: Sequence[Query]) -> list[Answer]:
        answers = [Answer(query.text) for query in queries]
        sendable = []
        for at, query in enumerate(queries):
            try:
                check_length(query.text)  # here too, or a huge one would sink its whole message
                sendable.append(at)
            except InputError as error:
                answers[at].error = str(error)
        for start in range(0, len(sendable), _BATCH):
            places = sendable[start : start + _BATCH]
            request = messages.BatchSearchRequest(
                queries=[write_query(queries[at]) for at in places]
            )
            response = self._call(self._stub.BatchSearch, request)
            for at, message in zip(places, response.answers, strict=True):
                answers[at] = read_answer(message)
        return answers

    def rewrite(self, text: str, lang: str = "", variant: str = "") -> Answer:
        request = messages.RewriteRequest(query=write_query(Query(text, lang, variant)))
        return read_answer(self._call(self._stub.Rewrite, request).answer)

    def describe(self) -> Description:
        found = self._call(self._stub.Describe, messages.DescribeRequest())
        usage = [read_usage(report) for report in found.usage]
        return Description(
            list(found.languages),
            list(found.variants),
            found.cache,
            usage,
            dict(found.fingerprints),
        )
