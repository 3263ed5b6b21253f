"""The gateway's Prometheus metrics. What a request would pay for is counted a batch at a time."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from prometheus_client import Counter, Histogram, Metric
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.registry import Collector

from ...services.stage_client import SECONDS_BUCKETS

if TYPE_CHECKING:
    from .gateway import Gateway

_LOOKUPS = Counter("shopglot_cache_lookups", "By result: hit, rewrite or miss.", ["result"])
CACHE_HITS, CACHE_REWRITES, CACHE_MISSES = map(_LOOKUPS.labels, ("hit", "rewrite", "miss"))
CACHE_ERRORS = Counter("shopglot_cache_errors", "Redis calls failed or skipped, and bad entries.")
DEGRADED = Counter("shopglot_degraded_answers", "Answers made while a stage was down.")
_FAILED = Counter("shopglot_failed_queries", "Queries without an answer.", ["reason"])
REFUSED, EXPIRED, SHED, UNANSWERED = map(
    _FAILED.labels, ("refused", "deadline", "overloaded", "unavailable")
)
QUEUE_SECONDS = Histogram(
    "shopglot_queue_seconds", "The longest wait in each batch.", buckets=SECONDS_BUCKETS
)
ANSWER_SECONDS = Histogram(
    "shopglot_answer_seconds", "A computed query's time in the gateway.", buckets=SECONDS_BUCKETS
)
SWAPS = Counter("shopglot_swaps", "Swaps and reloads, by result: done or refused.", ["result"])
ASSIGNED = Counter("shopglot_assigned_queries", "Given a variant by a live A/B run.", ["variant"])
_SHADOWS = Counter("shopglot_shadow_queries", "By result: done, dropped or failed.", ["result"])
SHADOWS_DONE, SHADOWS_DROPPED, SHADOWS_FAILED = map(_SHADOWS.labels, ("done", "dropped", "failed"))
LOST_LINES = Counter("shopglot_lost_log_lines", "Lines that a live A/B run could not write.")


class State(Collector):
    """What can be read off the gateway when Prometheus asks."""

    def __init__(self, gateway: "Gateway", refused: Mapping[str, int]) -> None:
        self._gateway, self._refused = gateway, refused

    def collect(self) -> Iterator[Metric]:
        gateway = self._gateway
        yield CounterMetricFamily("shopglot_queries", "Queries taken in.", gateway.queries)
        yield GaugeMetricFamily("shopglot_queued_queries", "Not yet in a batch.", gateway.waiting)
        refused = CounterMetricFamily("shopglot_refused_calls", "Unread.", labels=["reason"])
        for reason, count in self._refused.items():
            refused.add_metric([reason], count)
        yield refused
        replica = ["stage", "replica"]
        up = GaugeMetricFamily("shopglot_stage_replicas", "That answer.", labels=["stage"])
        queue = GaugeMetricFamily("shopglot_stage_batches", "Waiting or running.", labels=replica)
        memory = GaugeMetricFamily("shopglot_stage_memory_bytes", "Resident.", labels=replica)
        cpu = CounterMetricFamily("shopglot_stage_cpu_seconds", "Since start.", labels=replica)
        for stage, client in gateway.clients.items():
            up.add_metric([stage], len(client.statuses))
            for address, status in client.statuses.items():
                queue.add_metric([stage, address], status.batches)
                memory.add_metric([stage, address], status.usage.rss_bytes)
                cpu.add_metric([stage, address], status.usage.cpu_seconds)
        yield from (up, queue, memory, cpu)
