import uuid

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from kb.cases.models import Case


class Import(models.Model):
    """One request to import, with all that is needed to carry on after an interruption."""

    class State(models.TextChoices):
        RUNNING = "running"
        WAITING = "waiting"
        STOPPED = "stopped"
        FAILED = "failed"
        DONE = "done"

    ACTIVE = (State.RUNNING, State.WAITING)

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    source = models.TextField()
    """The URL, or the title of the saved thread."""
    is_remote = models.BooleanField(default=False)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True)
    limit = models.PositiveIntegerField()
    state = models.CharField(max_length=20, choices=State, default=State.RUNNING)
    next_page = models.TextField(blank=True)
    pages = models.PositiveIntegerField(default=0)
    setbacks = models.PositiveIntegerField(default=0)
    """Failed threads and long pauses since a thread was last imported."""
    note = models.TextField(blank=True)
    due = models.DateTimeField(default=timezone.now)
    """When it is next to be worked on. A time long past means that its worker has died."""
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-created"]

    def __str__(self) -> str:
        return f"import {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("import", args=[self.pk])

    @property
    def is_active(self) -> bool:
        return self.state in self.ACTIVE

    def progress(self) -> dict[str, int]:
        return self.items.aggregate(
            total=models.Count("pk"),
            finished=models.Count("pk", filter=~models.Q(state=Item.State.PENDING)),
            failed=models.Count("pk", filter=models.Q(state=Item.State.FAILED)),
        )


class Lead(models.Model):
    """One error of one thread. It outlasts its import, so that a second import adds nothing."""

    thread = models.CharField(max_length=64)
    error = models.CharField(max_length=64, db_index=True)
    """Hashes of the thread's identity and of the error's wording."""
    message = models.TextField(blank=True)
    """Empty for a thread in which no error was found."""
    data = models.JSONField()
    """What a draft of it starts with. The first source is the thread."""
    versions = models.JSONField(default=list)
    target = models.TextField(blank=True)
    draft = models.ForeignKey(Case, models.SET_NULL, null=True, related_name="+")
    offered = models.ManyToManyField(Case, related_name="+")
    """Cases that hold this error already."""

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["thread", "error"], name="one_lead")]

    def __str__(self) -> str:
        return f"lead {self.pk}"


class Item(models.Model):
    """One thread of an import."""

    class State(models.TextChoices):
        PENDING = "pending"
        IMPORTED = "imported"
        REPEATED = "repeated", "Imported before"
        FAILED = "failed"

    job = models.ForeignKey(Import, models.CASCADE, related_name="items")
    listed_as = models.TextField(blank=True)
    address = models.TextField(blank=True)
    saved = models.JSONField(null=True)
    """A thread from a file, without personal details, until it has been imported."""
    state = models.CharField(max_length=20, choices=State, default=State.PENDING)
    title = models.TextField(blank=True)
    problem = models.TextField(blank=True)
    facts = models.JSONField(null=True)
    leads = models.ManyToManyField(Lead)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"item {self.pk}"


class Tracker(models.Model):
    """An issue list or a forum whose reports are synced, and how far the sync has got."""

    address = models.TextField(unique=True)
    since = models.DateTimeField(null=True)
    """Every thread that last changed before this time has been read."""
    page = models.TextField(blank=True)
    seen = models.JSONField(default=list)
    """Where an unfinished pass continues, and the thread numbers that it has read there."""
    unread = models.JSONField(default=list, db_default=[])
    """The threads that the service refused or failed to give. Each pass tries them again."""
    newest = models.DateTimeField(null=True)
    """The value for ``since`` when the pass ends. A list is read from its newest thread back."""
    due = models.DateTimeField(default=timezone.now)
    """When the worker next reads it."""
    paused_until = models.DateTimeField(default=timezone.now)
    """The end of the service's rate limit."""

    # How far an unfinished pass has got.
    listed = models.PositiveIntegerField(default=0, db_default=0)
    total = models.PositiveBigIntegerField(null=True)
    reached = models.DateTimeField(null=True)
    seconds = models.FloatField(default=0, db_default=0)
    active = models.DateTimeField(null=True)

    finished = models.DateTimeField(null=True)
    error = models.TextField(blank=True, db_default="", default="")
    error_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.address
