"""Following single requests through the logs and traces. Off, it costs them nothing."""

import logging
import re
import secrets
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from shopglot.v1 import gateway_pb2 as messages

from ...services.logs import CALL_METADATA, LOG_BATCH, REQUEST_ID, logs_queries
from ...services.security import is_set
from ...services.tracing import TRACING, span

log = logging.getLogger(__name__)

_LOGGING = is_set("SHOPGLOT_LOG_REQUESTS") or logs_queries()
FOLLOWING = _LOGGING or TRACING
_USABLE_ID = re.compile(r"[\w.:-]{1,64}", re.ASCII)
_MOST_IDS = 96  # gRPC refuses metadata past 8 KiB


@dataclass(slots=True)
class Request:
    id: str
    trace: Mapping[str, str]
    answers: Sequence[messages.Answer] = ()


@contextmanager
def following(method: str, headers: Mapping[str, str]) -> Iterator[Request]:
    """Around a request. The caller's ID is kept if it is fit for a header and a log."""
    given = headers.get(REQUEST_ID, "")
    started, status = time.perf_counter(), "ok"
    with span(method, [headers]) as trace:
        request = Request(given if _USABLE_ID.fullmatch(given) else secrets.token_hex(8), trace)
        try:
            yield request
        except BaseException as error:
            status = type(error).__name__
            raise
        finally:
            if _LOGGING:
                _log(request, method, status, time.perf_counter() - started)


@contextmanager
def following_batch(requests: Sequence[Request]) -> Iterator[None]:
    """Around the stage calls that serve `requests`."""
    distinct = list({request.id: request for request in requests}.values())[:_MOST_IDS]
    with span("batch", [request.trace for request in distinct]) as trace:
        headers = {REQUEST_ID: ",".join(request.id for request in distinct), **trace}
        token = CALL_METADATA.set((*headers.items(), *[(LOG_BATCH, "1")] * _LOGGING))
        try:
            yield
        finally:
            CALL_METADATA.reset(token)


def _log(request: Request, method: str, status: str, seconds: float) -> None:
    answers = request.answers
    fields = {
        "request_ids": [request.id],
        "method": method,
        "status": status,
        "ms": round(1000 * seconds, 2),
        "answers": len(answers),
        "cached": sum(answer.cached for answer in answers),
        "degraded": sum(answer.degraded for answer in answers),
        "refused": sum(bool(answer.error) for answer in answers),
    }
    if logs_queries():
        fields["texts"] = [answer.query for answer in answers if not answer.error]
    log.info("request", extra={"fields": fields})
