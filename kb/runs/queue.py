"""Add runs to the queue, send each to a worker that can run it, and recover lost runs."""

import datetime
from collections.abc import Sequence
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import Q, Sum
from django.db.models.functions import Now
from procrastinate.contrib.django import app
from procrastinate.contrib.django.models import ProcrastinateJob

from kb.accounts.refusals import Rejected
from kb.locks import lock
from kb.runs import attachments, host
from kb.runs.models import SILENCE, Attachment, Run, Worker
from runner.runtimes.store import BUNDLED

SHARED_QUEUE = "runs"
ASSISTED_TASK = "assistant.perform"
MAX_ATTEMPTS = 2
DOUBLE_CLICK = datetime.timedelta(seconds=3)
FULL_UPLOADS = 10
"""The attachments of all unfinished runs may be this many times one run's limit."""


def runtime_names() -> list[str]:
    elsewhere = Worker.objects.alive().values_list("runtimes", flat=True)
    here = [runtime.name for runtime in host.store().installed()]
    return list(dict.fromkeys([*BUNDLED, *here, *(name for names in elsewhere for name in names)]))


@transaction.atomic
def admit(run: Run, uploads: Sequence[attachments.Upload]) -> Run:
    """Save and queue a run, within the queue's bounds. A repeated form gets its first run back."""
    if run.digest:
        lock(f"run {run.digest}")
        same = Run.objects.filter(digest=run.digest, owner=run.owner).exclude(outcome="cancelled")
        recent = ~Q(state=Run.State.DONE) | Q(created__gt=Now() - DOUBLE_CLICK)
        if first := same.filter(recent).first():
            return first
    size = sum(upload.size for upload in uploads)
    _require_room(run, size)  # Before the slow part, which must not hold up other requests.
    run.save(force_insert=True)
    attachments.store(run, uploads)
    lock("run queue")  # Without the lock, two requests could both take the last slot.
    _require_room(run, size)
    defer(run.pk)
    return run


def defer(run_id: UUID | str, delay: int = 0, worker: Worker | None = None) -> None:
    """Make the job that executes a run: for any worker, or for the one given."""
    # By name, since the task's module imports this one.
    is_ordinary = Run.objects.filter(pk=run_id, assist={}).exists()
    task = app.configure_task(
        "runs.perform" if is_ordinary else ASSISTED_TASK,
        queue=worker.queue if worker else SHARED_QUEUE,
        schedule_in={"seconds": delay} if delay else None,
    )
    job = task.defer(run_id=str(run_id))
    Run.objects.filter(pk=run_id).update(job=job, heartbeat=Now())


@transaction.atomic
def put_back(run: Run, detail: str, delay: int = 0, worker: Worker | None = None) -> None:
    """Return a run that this worker cannot start. That does not count as an attempt."""
    ours = Run.objects.filter(pk=run.pk, state=Run.State.RUNNING, attempts=run.attempts)
    if ours.update(state=Run.State.QUEUED, attempts=run.attempts - 1, detail=detail):
        defer(run.pk, delay, worker)


def least_busy(workers: Sequence[Worker]) -> Worker:
    jobs = ProcrastinateJob.objects.filter(status__in=("todo", "doing"))
    return min(workers, key=lambda worker: jobs.filter(queue_name=worker.queue).count())


@transaction.atomic
def recover() -> None:
    """Retry once each run whose worker stopped its heartbeat, or whose job was lost."""
    silent = Run.objects.unfinished().filter(heartbeat__lt=Now() - SILENCE)
    served = [SHARED_QUEUE, *(worker.queue for worker in Worker.objects.alive())]
    waiting = ProcrastinateJob.objects.filter(status="todo", queue_name__in=served).values("id")
    lost = silent.exclude(state=Run.State.QUEUED, job__in=waiting)
    for run in lost.select_for_update(skip_locked=True).only("attempts", "job"):
        row = Run.objects.filter(pk=run.pk)
        if run.job:  # No other worker takes a job from the dead worker's own queue.
            app.job_manager.cancel_job_by_id(run.job, delete_job=True)
        if run.attempts >= MAX_ATTEMPTS:
            detail = "The worker stopped twice during this run. That is our fault, not your code's."
            row.finish(outcome="sandbox_error", detail=detail)
        else:
            run.steps.all().delete()
            detail = "The worker stopped, so the run starts again."
            row.update(state=Run.State.QUEUED, detail=detail)
            defer(run.pk)


def _require_room(run: Run, size: int) -> None:
    visitors = list(Run.objects.unfinished().exclude(pk=run.pk).values_list("visitor", flat=True))
    if (own := visitors.count(run.visitor)) >= settings.RUN_QUEUE_PER_VISITOR:
        raise Rejected(f"You have {own} runs under way. Wait for one, or cancel it.", 429, 15)
    if len(visitors) >= settings.RUN_QUEUE:
        raise Rejected("The queue of runs is full. Try again in a minute.", 429, 15)
    if size:
        held = Attachment.objects.exclude(run=run.pk).aggregate(size=Sum("size", default=0))["size"]
        if held + size > FULL_UPLOADS * attachments.max_bytes():
            raise Rejected("The queue has no room for more files. Try again in a minute.", 429, 15)
