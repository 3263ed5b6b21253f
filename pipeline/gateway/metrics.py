"""The gateway's Prometheus metrics."""

from prometheus_client import Counter, Histogram

_SECONDS = (0.0005, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5)

CACHE_LOOKUPS = Counter("shopglot_cache_lookups", "By result: hit, rewrite or miss.", ["result"])
CACHE_ERRORS = Counter("shopglot_cache_errors", "Redis calls failed or skipped, and bad entries.")
DEGRADED = Counter("shopglot_degraded_answers", "Answers made while a stage was down.")
STAGE_SECONDS = Histogram(
    "shopglot_stage_seconds", "A batch's time in a stage.", ["stage"], buckets=_SECONDS
)
BATCH_SIZE = Histogram("shopglot_batch_size", "Queries a batch.", buckets=(1, 2, 4, 8, 16, 32, 64))
