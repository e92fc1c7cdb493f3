"""The counts and the present state, in Prometheus's text format."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import accumulate

from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from pydantic_core import from_json

from runtime.channels.turn_keys import TURNS_QUEUE
from runtime.monitoring import metrics
from runtime.status import Status
from workers.graph.layout import DEFAULT_QUEUE

Labels = tuple[str, ...]
Series = dict[Labels, Counter[int | str]]


def exposition(status: Status, counts: Mapping[str, str]) -> bytes:
    return generate_latest(_Scrape(status, counts))


@dataclass
class _Scrape:
    status: Status
    counts: Mapping[str, str]

    def collect(self) -> Iterator[Metric]:
        yield _gauge("redis_up", "Whether Redis answers", {(): self.status.reachable})
        if not self.status.reachable:
            return
        yield from _gauges(self.status)
        stored: defaultdict[str, Series] = defaultdict(lambda: defaultdict(Counter))
        for series, amount in self.counts.items():
            name, labels, part = from_json(series)
            stored[name][tuple(labels)][part] = int(amount)
        for each in metrics.ALL:
            yield (_counter if isinstance(each, metrics.Count) else _histogram)(each, stored[each.name])


def _gauges(status: Status) -> Iterator[Metric]:
    waiting = Counter[Labels]({(TURNS_QUEUE,): 0, (DEFAULT_QUEUE,): 0})
    for each in status.backlog:
        waiting[each.queue,] += each.jobs
    connected: dict[Labels, float] = {(name,): health.state == "connected" for name, health in status.channels.items()}
    # Each user's account has a breaker of its own, and no label may name a user.
    breakers = Counter[Labels]((each.partition(" for ")[0],) for each in status.breakers)
    yield _gauge("queue_depth", "Jobs that are due and have not been taken", waiting, "queue")
    yield _gauge("workers", "Workers that are running", {(): len(status.workers)})
    yield _gauge("runs_unfinished", "Runs that are running or waiting", {(): status.active_runs})
    yield _gauge("breaker_open", "The breakers that are open", breakers, "name")
    yield _gauge("channel_connected", "Whether a channel is connected", connected, "channel")
    yield _gauge("warnings", "How many warnings `intentd status` has", {(): len(status.warnings)})


def _gauge(name: str, about: str, values: Mapping[Labels, float], *labels: str) -> Metric:
    family = GaugeMetricFamily(f"intentd_{name}", about, labels=labels)
    for each, value in values.items():
        family.add_metric(each, value)
    return family


def _counter(metric: metrics.Count | metrics.Timing, series: Series) -> Metric:
    family = CounterMetricFamily(f"intentd_{metric.name}", metric.about, labels=metric.labels)
    for labels, parts in series.items():
        family.add_metric(labels, parts[""])
    return family


def _histogram(metric: metrics.Count | metrics.Timing, series: Series) -> Metric:
    family = HistogramMetricFamily(f"intentd_{metric.name}", metric.about, labels=metric.labels)
    bounds = [*(str(float(each)) for each in metrics.BOUNDS), "+Inf"]
    for labels, parts in series.items():
        buckets = zip(bounds, accumulate(parts[place] for place in range(len(bounds))), strict=True)
        family.add_metric(labels, list(buckets), parts[metrics.MICROSECONDS] / 1e6)
    return family
