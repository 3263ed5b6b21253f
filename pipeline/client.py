"""A client of a running gateway."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from shopglot.v1 import gateway_pb2 as messages
from shopglot.v1.gateway_pb2_grpc import GatewayServiceStub
from shopglot.v1.swap_pb2 import ReloadRequest, SwapRequest
from shopglot.v1.swap_pb2_grpc import SwapServiceStub

from ..core.errors import DeadlineError, InputError
from ..core.stages import Usage
from ..services.client import Client
from ..services.security import SWAP_KEY, key_metadata
from ..services.wire import read_usage
from .answers import Answer, Query, SearchService, unchanged
from .engine_query import check_fields
from .wire import check_limits, read_answer, sendable, write_query

_BATCH = 128
_SWAP_TIMEOUT = 900.0


class Description(NamedTuple):
    languages: list[str]  # the default first
    variants: list[str]
    cache: str  # redis, memory or none
    usage: list[Usage]
    fingerprints: dict[str, str]  # by stage
    models: dict[str, str]  # the stage that holds each


class GatewayClient(Client, SearchService):
    def __init__(self, address: str, timeout: float = 30.0) -> None:
        """`address` is HOST:PORT; `timeout` is in seconds a call.

        TLS and keys come from the SHOPGLOT_* variables of the environment.
        """
        super().__init__("gateway", address, timeout)
        self._stub = GatewayServiceStub(self._channel)
        self._swaps = SwapServiceStub(self._channel)
        self._key = key_metadata()

    def search_batch(self, queries: Sequence[Query]) -> list[Answer]:
        answers = [Answer(query.text) for query in queries]
        fitting = []
        for at, query in enumerate(queries):
            try:
                check_limits(query)  # here too, or a huge one would sink its whole message
                fitting.append(at)
            except InputError as error:
                answers[at].error = str(error)
        for start in range(0, len(fitting), _BATCH):
            places = fitting[start : start + _BATCH]
            request = messages.BatchSearchRequest(
                queries=[write_query(queries[at]) for at in places]
            )
            response = self._call(self._stub.BatchSearch, request, self._key)
            for at, message in zip(places, response.answers, strict=True):
                answers[at] = read_answer(message)
        return answers

    def rewrite(
        self,
        text: str,
        lang: str = "",
        variant: str = "",
        *,
        fields: Sequence[str] = (),
        key: str = "",
        timeout: float | None = None,
    ) -> Answer:
        """Once `timeout`, or else the client's, runs out: the query as it is, degraded."""
        check_fields(fields)
        query = Query(text, lang, variant, key=key)
        request = messages.RewriteRequest(query=write_query(query), fields=fields)
        try:
            response = self._call(self._stub.Rewrite, request, self._key, timeout)
        except DeadlineError:  # the gateway itself is stalled
            return unchanged(query).for_fields(fields)
        answer = read_answer(response.answer)
        if response.engine_query:
            answer.engine_query = json.loads(response.engine_query)
        return answer

    def describe(self) -> Description:
        found = self._call(self._stub.Describe, messages.DescribeRequest(), self._key)
        usage = [read_usage(report) for report in found.usage]
        return Description(
            list(found.languages),
            list(found.variants),
            found.cache,
            usage,
            dict(found.fingerprints),
            dict(found.models),
        )

    def swap(self, name: str, replacement: str) -> dict[str, str]:
        """Replace a model, or "index", by a folder in the swap folder. Gives the fingerprints."""
        request = SwapRequest(name=sendable(name), replacement=sendable(replacement))
        reply = self._call(self._swaps.Swap, request, key_metadata(SWAP_KEY), _SWAP_TIMEOUT)
        return dict(reply.fingerprints)

    def reload(self) -> dict[str, str]:
        """Have every server read its files again. Gives the fingerprints."""
        key = key_metadata(SWAP_KEY)
        return dict(
            self._call(self._swaps.Reload, ReloadRequest(), key, _SWAP_TIMEOUT).fingerprints
        )
