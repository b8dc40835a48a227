"""What /metrics counts. No label holds anything that a client chose."""

from collections.abc import Callable
from functools import cache

from prometheus_client import CollectorRegistry, Gauge, Histogram, ProcessCollector

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30, 300)


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.batch_size = Histogram(
            "hf_sern_batch_requests", "Short requests read together.", buckets=(1, 2, 4, 8, 16, 32), registry=registry
        )
        self.waiting = Gauge("hf_sern_waiting_requests", "Requests in a queue.", ["queue"], registry=registry)
        seconds = Histogram(
            "hf_sern_request_seconds", "Time to answer.", ["route", "status"], buckets=_SECONDS, registry=registry
        )
        self.seconds: Callable[[str, int], Histogram] = cache(seconds.labels)
