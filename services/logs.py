"""A server's log: one JSON object a line, on standard error."""

import json
import logging
import traceback
from contextvars import ContextVar
from datetime import UTC, datetime

from .security import Metadata, is_set

REQUEST_ID = "x-request-id"
LOG_BATCH = "x-log-batch"  # asks a stage for a line, so that only the gateway needs the setting
# The request IDs and the trace of the batch at hand. Calls to a stage pass them on.
CALL_METADATA: ContextVar[Metadata] = ContextVar("call_metadata", default=())


def logs_queries() -> bool:
    return is_set("SHOPGLOT_LOG_QUERIES")


class _JsonFormatter(logging.Formatter):
    def __init__(self, service: str) -> None:
        super().__init__()
        self._service = service

    def format(self, record: logging.LogRecord) -> str:
        entry: dict[str, object] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "service": self._service,
            "message": record.getMessage(),
        }
        if ids := dict(CALL_METADATA.get()).get(REQUEST_ID):
            entry["request_ids"] = ids.split(",")
        entry |= getattr(record, "fields", {})
        if record.exc_info and (error := record.exc_info[1]):
            # An exception's text often quotes the query that caused it.
            entry["exception"] = repr(error) if logs_queries() else type(error).__name__
            entry["traceback"] = "".join(traceback.format_tb(error.__traceback__))
        return json.dumps(entry, ensure_ascii=False)


def _is_news(record: logging.LogRecord) -> bool:
    """gRPC logs an error when a caller leaves as its reply is sent: under overload, a flood."""
    return not (record.exc_info and type(record.exc_info[1]).__name__ == "ExecuteBatchError")


def start_logging(service: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonFormatter(service))
    handler.addFilter(_is_news)
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    logging.getLogger("shopglot").setLevel(logging.INFO)
