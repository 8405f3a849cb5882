"""A run, its attachments, its steps and its result on each runtime; and the workers."""

import datetime
import secrets
import uuid
from typing import Any, Self

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models, transaction
from django.db.models.functions import Now
from django.urls import reverse
from django.utils import timezone
from django.utils.functional import cached_property

from kb.cases.models import Case, Revision
from runner.reproduce.diagnose.findings import Findings
from runner.reproduce.diagnose.scripts import is_model_script

EVERY_RUNTIME = "all"
STILL_FAILS = ("reproduced", "next_error", "different_error")
"""The outcomes in which the code ends with an error of its own."""
SILENCE = datetime.timedelta(seconds=20)
"""A worker or a run that has sent no heartbeat for this long counts as dead."""


def random_id() -> uuid.UUID:
    return uuid.UUID(bytes=secrets.token_bytes(16))  # uuid4 has only 122 random bits.


def expiry() -> datetime.datetime:
    return timezone.now() + datetime.timedelta(days=settings.RETENTION_DAYS)


class RunQuerySet(models.QuerySet["Run"]):
    def live(self) -> Self:
        return self.filter(expires_at__gt=Now())

    def unfinished(self) -> Self:
        return self.exclude(state=Run.State.DONE)

    @transaction.atomic
    def finish(self, **fields: Any) -> int:
        """End these runs, and delete the data that is kept only while a run is active."""
        ids = list(self.unfinished().select_for_update().values_list("pk", flat=True))
        Attachment.objects.filter(run__in=ids).delete()
        return Run.objects.filter(pk__in=ids).update(state=Run.State.DONE, log="", **fields)


class Run(models.Model):
    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"

    id = models.UUIDField(primary_key=True, default=random_id)
    visitor = models.CharField(max_length=64)
    """The account or address whose share of the queue it takes."""
    owner = models.CharField(max_length=64, blank=True)
    """The account or browser that may cancel and delete it."""
    key = models.UUIDField(null=True, unique=True)
    """A second id, known only to the anonymous API client that started it, which owns it."""
    digest = models.CharField(max_length=64, blank=True)
    """A hash of the submitted form, which detects a double click."""
    created = models.DateTimeField(db_default=Now())
    expires_at = models.DateTimeField(default=expiry, db_index=True)

    # What was asked.
    snippet = models.TextField()
    edit = models.TextField(blank=True)
    log = models.TextField(blank=True)
    asked_error = models.TextField(blank=True)
    """The log's error, redacted. It is the only part of the log that is kept after the run."""
    asked_case = models.ForeignKey(Case, models.SET_NULL, null=True, related_name="+")
    asked_runtime = models.CharField(max_length=40, blank=True)
    asked_version = models.CharField(max_length=100, blank=True)
    target = models.CharField(max_length=500, blank=True)
    attached = ArrayField(models.TextField(), default=list)
    diagnose = models.BooleanField(default=False, db_default=False)
    assist = models.JSONField(default=dict, db_default={})
    """Empty unless the assistant was asked: its `model`, and in the end its `text` or `problem`."""
    verifies = models.ForeignKey(Revision, models.CASCADE, null=True, related_name="+")
    """Set only for a curator's verification, the one kind of run that records evidence."""

    # Its progress.
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    job = models.BigIntegerField(null=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    heartbeat = models.DateTimeField(db_default=Now())
    detail = models.TextField(blank=True)

    # How it ended. The rest is in its results.
    outcome = models.CharField(max_length=20, blank=True)
    files = models.JSONField(default=dict)
    """The text files of a case's own reproduction, by name."""

    objects = RunQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["created"], condition=~models.Q(state="done"), name="runs_queue"),
            models.Index(fields=["digest"], name="runs_digest"),
        ]

    def __str__(self) -> str:
        return self.id.hex

    def get_absolute_url(self) -> str:
        return reverse("run", args=[self.id])

    @property
    def done(self) -> bool:
        return self.state == self.State.DONE

    @property
    def position(self) -> int | None:
        """The run's position in the queue; 1 if it is next."""
        if self.state != self.State.QUEUED:
            return None
        return Run.objects.filter(state=self.State.QUEUED, created__lt=self.created).count() + 1

    @property
    def status(self) -> str:
        """The outcome's explanation, or else what the run is waiting for."""
        if not self.done and not Worker.objects.alive().exists():
            return "No worker is running, so this run has to wait. `tvmkb worker` starts one."
        return self.detail

    @cached_property
    def result(self) -> "RuntimeResult":
        """The result that gave the run's outcome; a blank result if there is none yet."""
        found = self.results.filter(main=True).first() if self.done else None
        return found or RuntimeResult(run=self)

    @cached_property
    def grid(self) -> list["RuntimeResult"]:
        """The result on each runtime, if the run was for all of them."""
        return list(self.results.all()) if self.done and self.asked_runtime == EVERY_RUNTIME else []

    @cached_property
    def diagnosis(self) -> "Diagnosis | None":
        rows = Diagnosis.objects.filter(run=self).defer("reproduction")
        return rows.first() if self.diagnose else None

    @property
    def is_worth_diagnosing(self) -> bool:
        """Whether the run found no fix, or did not reproduce the error that was asked about."""
        missed = self.outcome == "no_error" and bool(self.asked_error)
        return (self.outcome in STILL_FAILS or missed) and not self.verifies_id

    @property
    def original(self) -> str:
        """The failing code against which a further edit is judged; empty if nothing fails."""
        return (self.result.patched or self.result.source) if self.outcome in STILL_FAILS else ""

    @property
    def is_of_a_model(self) -> bool:
        """Whether only a model was sent, so that the snippet is our own script for it."""
        return self.diagnose and is_model_script(self.snippet, self.attached)

    @property
    def suspected(self) -> str:
        """The slug of the case to use when this run is repeated, since its log is not kept."""
        is_asked_errors = self.asked_error and self.outcome != "different_error"
        case = self.asked_case or (self.result.case if is_asked_errors else None)
        return case.slug if case and case.status != Case.Status.MERGED else ""


class Step(models.Model):
    """One execution in a jail. Its output is written while it happens, redacted."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="steps")
    label = models.TextField()
    runtime = models.CharField(max_length=40)
    stdout = models.TextField(blank=True)
    stderr = models.TextField(blank=True)
    exit_code = models.IntegerField(null=True)
    """Null while it runs, and if it was cancelled."""
    depth = models.CharField(max_length=20, blank=True)
    seconds = models.FloatField(null=True)
    """The time used so far, or in all."""
    limit_seconds = models.PositiveIntegerField(null=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.label


class RuntimeResult(models.Model):
    """How a run ended on one runtime: a stored ``runner.reproduce.outcome.Result``."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="results")
    main = models.BooleanField(default=False)
    """Whether the run's own outcome is this one's."""
    runtime = models.CharField(max_length=40)
    tvm_version = models.TextField()
    python_version = models.TextField(blank=True)
    pins = ArrayField(models.TextField(), default=list)

    outcome = models.CharField(max_length=20)
    detail = models.TextField(blank=True)
    depth = models.CharField(max_length=20, blank=True)
    checks = models.CharField(max_length=10, blank=True)
    source = models.TextField(blank=True)
    repairs = ArrayField(models.TextField(), default=list)
    error = models.TextField(blank=True)
    case = models.ForeignKey(Case, models.SET_NULL, null=True, related_name="+")
    patched = models.TextField(blank=True)
    patch = models.TextField(blank=True)
    """The diff from the snippet as it was sent: the repairs and the fix."""
    fix_patch = models.TextField(blank=True)
    """The diff from the snippet as it was sent: the fix and the renames, without the repairs."""
    fix_diff = models.TextField(blank=True)
    """The diff from the repaired snippet: the fix alone."""
    fix = models.JSONField(null=True)
    next_error = models.TextField(blank=True)
    next_case = models.ForeignKey(Case, models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["run", "runtime"], name="one_result_each")]

    def __str__(self) -> str:
        return f"{self.runtime}: {self.outcome}"


class Diagnosis(models.Model):
    """The diagnosis of a run, if one was asked for. It is filled in as the run goes on."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="+")
    findings = models.JSONField(default=dict)
    """``runner.reproduce.diagnose.findings.Findings``, redacted."""
    facts = models.JSONField(default=list)
    reports = models.JSONField(default=list)
    """What TVM's source and the reports say of the failure, as the match API gives them."""
    reproduction = models.BinaryField(default=b"")
    """A zip file of the smallest reproduction."""

    def __str__(self) -> str:
        return f"diagnosis of {self.pk}"

    @cached_property
    def found(self) -> Findings:
        return Findings.model_validate(self.findings)


class Attachment(models.Model):
    """A file sent with a run. It is in the database, which is all that workers share."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="attachments")
    name = models.CharField(max_length=100)
    size = models.PositiveBigIntegerField(default=0)

    def __str__(self) -> str:
        return self.name


class Chunk(models.Model):
    """A piece of an attachment, small enough to hold in memory. Their ids give their order."""

    attachment = models.ForeignKey(Attachment, models.CASCADE, related_name="chunks")
    content = models.BinaryField()

    def __str__(self) -> str:
        return f"chunk {self.pk}"


class WorkerQuerySet(models.QuerySet["Worker"]):
    def alive(self) -> Self:
        return self.filter(seen__gt=Now() - SILENCE)


class Worker(models.Model):
    """What a worker reports of itself, for processes that may be on another machine."""

    id = models.UUIDField(primary_key=True)
    seen = models.DateTimeField()
    runtimes = ArrayField(models.TextField(), default=list)
    versions = models.JSONField(default=dict, db_default={})
    """The TVM version of each of its runtimes that works, by name."""
    problem = models.TextField(blank=True)
    """Why its sandbox does not work, if it does not."""

    objects = WorkerQuerySet.as_manager()

    class Meta:
        db_table = "runs_station"

    def __str__(self) -> str:
        return self.id.hex

    @property
    def queue(self) -> str:
        """The name of this worker's private queue."""
        return f"runs-{self.id.hex}"
