"""The worker's tasks for imports and syncs."""

import datetime
import logging
import time
from collections import Counter
from contextlib import suppress
from urllib.parse import urlsplit

from django.conf import settings
from django.utils import timezone
from procrastinate.contrib.django import app
from procrastinate.contrib.django.models import ProcrastinateJob

from kb.imports import jobs
from kb.imports.fetching import fetcher
from kb.imports.models import Import
from kb.imports.sync import passes
from kb.imports.threads import ImportProblem, RateLimited

SECONDS_PER_TURN = 15
"""A long import frees its worker this often, so that runs and shutdowns need not wait."""
ABANDONED_AFTER = datetime.timedelta(minutes=5)

_log = logging.getLogger(__name__)


def enqueue(job: Import) -> None:
    # One job at a time for each service, as GitHub asks, and as a shared rate limit needs.
    service = urlsplit(job.source).netloc[:200] if job.is_remote else str(job.pk)
    advance.configure(lock=f"import {service}", schedule_at=job.due).defer(import_id=str(job.pk))


def stop(job: Import) -> None:
    jobs.stop(job)
    _cancel_ended_jobs()


def _cancel_ended_jobs() -> None:
    """Cancel the queued jobs of imports that have ended.

    Until it is due, each holds its host's lock.
    """
    queued = list(ProcrastinateJob.objects.filter(task_name=advance.name, status="todo"))
    active = Import.objects.filter(state__in=Import.ACTIVE).values_list("pk", flat=True)
    wanted = set(map(str, active))
    for turn in queued:
        if turn.args["import_id"] not in wanted:
            app.job_manager.cancel_job_by_id(turn.pk, delete_job=True)


@app.task(name="importers.advance")
def advance(import_id: str) -> None:
    """Work on an import for one turn, and queue the next if there is more to do."""
    job = Import.objects.filter(pk=import_id, state__in=Import.ACTIVE).first()
    if job is None:
        return
    deadline = time.monotonic() + SECONDS_PER_TURN
    with fetcher() as fetch:
        if job.due <= timezone.now():
            jobs.step(job, fetch)
        while job.state == Import.State.RUNNING and time.monotonic() < deadline:
            jobs.step(job, fetch)
    if job.is_active:
        enqueue(job)


@app.periodic(cron="*/2 * * * *")
@app.task(name="importers.tend", queueing_lock="importers.tend")
def tidy_up(timestamp: int) -> None:
    """Resume imports whose worker was killed, and delete old imports."""
    _cancel_ended_jobs()
    now = timezone.now()
    for job in Import.objects.filter(state__in=Import.ACTIVE, due__lt=now - ABANDONED_AFTER):
        job.due = now
        job.save(update_fields=["due"])
        enqueue(job)
    Import.objects.filter(due__lt=now - datetime.timedelta(days=settings.RETENTION_DAYS)).delete()


@app.periodic(cron="* * * * *")
@app.task(name="importers.sync_reports", queueing_lock="sync_reports", lock="sync_reports")
def sync_reports(timestamp: int) -> None:
    """Give a turn to each of TVMKB_REPORT_SOURCES that is due."""
    for address in settings.REPORT_SOURCES:
        try:
            tracker = passes.tracker_at(address)
            if tracker.due <= timezone.now():
                with fetcher() as fetch, suppress(RateLimited):
                    passes.sync(tracker, fetch, Counter(), SECONDS_PER_TURN)
        except ImportProblem as problem:
            _log.warning("Cannot sync reports from %s: %s", address, problem)
