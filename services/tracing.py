"""OpenTelemetry traces, if its standard variables name a collector."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from ..core.errors import InputError

_ENDPOINTS = ("OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")
TRACING = any(map(os.environ.get, _ENDPOINTS))


def start_tracing(service: str) -> None:
    if not TRACING:
        return
    try:
        from opentelemetry import trace
        from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
        from opentelemetry.sdk.resources import Resource
        from opentelemetry.sdk.trace import TracerProvider
        from opentelemetry.sdk.trace.export import BatchSpanProcessor
    except ModuleNotFoundError:
        raise InputError(
            "OTEL_EXPORTER_OTLP_ENDPOINT asks for traces: install the extra, as in"
            " pip install '.[trace]'"
        ) from None
    provider = TracerProvider(resource=Resource.create({"service.name": f"shopglot-{service}"}))
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    trace.set_tracer_provider(provider)


@contextmanager
def span(name: str, callers: Sequence[Mapping[str, str]]) -> Iterator[dict[str, str]]:
    """A span, given as the headers that continue its trace.

    Of its `callers`' headers, the first's trace is its parent; a batch has links to the others'.
    """
    headers: dict[str, str] = {}
    if not TRACING:
        yield headers
        return
    from opentelemetry import trace
    from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

    propagator = TraceContextTextMapPropagator()
    parent, *others = map(propagator.extract, callers)
    links = [trace.Link(trace.get_current_span(other).get_span_context()) for other in others]
    current = trace.get_tracer("shopglot").start_span(name, parent, links=links)
    propagator.inject(headers, trace.set_span_in_context(current))
    try:
        yield headers
    except BaseException as error:
        current.set_status(trace.StatusCode.ERROR, type(error).__name__)  # its text may be a query
        raise
    finally:
        current.end()
