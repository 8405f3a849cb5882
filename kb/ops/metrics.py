"""Prometheus metrics: counters of this server's processes, and gauges read from the database."""

import functools
import os
from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.db import Error
from django.db.models import Count, Min
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from procrastinate.contrib.django.models import ProcrastinateJob
from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from kb.accounts.access import require
from kb.cases.models import Case
from kb.pastes.answering import answered
from kb.runs.models import Run, Worker
from kb.search.snapshot import current_matcher

_THIS_PROCESS = CollectorRegistry()
_REQUESTS = Counter(
    "tvmkb_requests", "Requests answered.", ["method", "route", "status"], registry=_THIS_PROCESS
)
_SECONDS = Histogram(
    "tvmkb_request_seconds",
    "Time to answer a request.",
    ["method", "route"],
    buckets=(0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10),
    registry=_THIS_PROCESS,
)
_VERDICTS = Counter("tvmkb_verdicts", "Pastes answered.", ["verdict"], registry=_THIS_PROCESS)


def count_request(method: str, route: str, status: int, seconds: float) -> None:
    requests, times = _series(method, route, status)
    requests.inc()
    times.observe(seconds)


@functools.cache
def _series(method: str, route: str, status: int) -> tuple[Counter, Histogram]:
    return _REQUESTS.labels(method, route, status), _SECONDS.labels(method, route)


@receiver(answered)
def _count_verdict(verdict: str, **kwargs: Any) -> None:
    _VERDICTS.labels(verdict).inc()


@require_safe
@never_cache
def scrape(request: HttpRequest) -> HttpResponse:
    if settings.ACCESS != "local":
        require(request, "curate")
    shared = "PROMETHEUS_MULTIPROC_DIR" in os.environ
    counters = MultiProcessCollector(None) if shared else _THIS_PROCESS  # type: ignore[no-untyped-call]
    text = generate_latest(counters) + generate_latest(_Database())
    return HttpResponse(text, "text/plain; version=0.0.4; charset=utf-8")


class _Database(Collector):
    def collect(self) -> Iterator[Metric]:
        try:
            gauges = list(_gauges())
        except Error:
            gauges = []
        yield GaugeMetricFamily("tvmkb_database_up", "1 if it answers.", int(bool(gauges)))
        yield from gauges


def _gauges() -> Iterator[Metric]:
    runs = dict(Run.objects.unfinished().values_list("state").annotate(Count("pk")))
    yield _by("tvmkb_runs", "Unfinished runs.", "state", ("queued", "running"), runs)
    jobs = dict(ProcrastinateJob.objects.values_list("status").annotate(Count("pk")))
    yield _by("tvmkb_jobs", "Jobs of every kind.", "status", ("todo", "doing", "failed"), jobs)
    oldest = Run.objects.filter(state=Run.State.QUEUED).aggregate(at=Min("created"))["at"]
    waited = (timezone.now() - oldest).total_seconds() if oldest else 0
    yield GaugeMetricFamily("tvmkb_queue_wait_seconds", "Age of the oldest queued run.", waited)
    alive = Worker.objects.alive()
    yield GaugeMetricFamily("tvmkb_workers", "Workers alive.", alive.count())
    broken = alive.exclude(problem="").count()
    yield GaugeMetricFamily("tvmkb_workers_without_sandbox", "Those that cannot run code.", broken)
    yield GaugeMetricFamily("tvmkb_cases", "Published cases.", Case.objects.published().count())
    lexical = current_matcher().neighbours is None
    yield GaugeMetricFamily("tvmkb_lexical_only", "1 while the model is not used.", int(lexical))


def _by(name: str, about: str, label: str, keys: tuple[str, ...], counts: dict[str, int]) -> Metric:
    family = GaugeMetricFamily(name, about, labels=[label])
    for key in keys:
        family.add_metric([key], counts.get(key, 0))
    return family
