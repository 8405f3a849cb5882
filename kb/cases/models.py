import re
import uuid
from collections.abc import Mapping
from functools import cached_property
from typing import Any, Self

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.contrib.postgres.search import SearchQuery, SearchRank, SearchVector, SearchVectorField
from django.db import models, transaction
from django.urls import reverse

from kb.cases.signals import case_changed
from matcher.casefiles.schema import EVIDENCE_ORDER, CaseContent, Fix, Proof
from matcher.casefiles.values import filled


class CaseQuerySet(models.QuerySet["Case"]):
    def published(self) -> Self:
        """The cases that pastes are matched with."""
        return self.filter(status=Case.Status.PUBLISHED).select_related("revision")

    def visible(self) -> Self:
        """The cases that have a page: obsolete ones keep theirs."""
        shown = (Case.Status.PUBLISHED, Case.Status.OBSOLETE)
        return self.filter(status__in=shown).select_related("revision")

    def named(self, slug: str) -> Self:
        """The case with this slug, now or earlier."""
        aliased = Alias.objects.filter(slug=slug).values("case")
        return self.filter(models.Q(slug=slug) | models.Q(pk__in=aliased))

    def search(self, words: str) -> Self:
        """Full-text search. A hyphen is read as part of an option, not as negation."""
        spaced = re.sub(r"_|(?<!\w)-+", " ", words)
        query = SearchQuery(spaced, config="english", search_type="websearch")
        found = self.filter(models.Q(document=query) | models.Q(prose__icontains=words))
        return found.order_by(SearchRank(models.F("document"), query).desc(), "title")


class Case(models.Model):
    """A case's slug and status. Its content is in its revisions."""

    class Status(models.TextChoices):
        DRAFT = "draft"
        PUBLISHED = "published"
        OBSOLETE = "obsolete"
        MERGED = "merged"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    slug = models.SlugField(max_length=80, unique=True)
    status = models.CharField(max_length=20, choices=Status, default=Status.DRAFT)
    revision = models.ForeignKey("Revision", models.RESTRICT, null=True, related_name="+")
    merged_into = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    bundled_digest = models.CharField(max_length=64, blank=True)
    """The hash of the newest bundled version; empty for a team's own case."""
    folded_into = models.TextField(blank=True, default="")
    """The address of the note that took the place of the bundled version."""
    created = models.DateTimeField(auto_now_add=True)
    updated = models.DateTimeField(auto_now=True)

    # Copied from the published revision, for lists and search.
    title = models.CharField(max_length=200)
    summary = models.CharField(max_length=250, blank=True)
    category = models.CharField(max_length=20, blank=True)
    evidence = models.CharField(max_length=20, blank=True)
    targets = ArrayField(models.TextField(), default=list)
    prose = models.TextField(blank=True)
    document = models.GeneratedField(
        expression=SearchVector("title", "slug", config="english", weight="A")
        + SearchVector("summary", config="english", weight="B")
        + SearchVector("prose", config="english", weight="C"),
        output_field=SearchVectorField(),
        db_persist=True,
    )

    objects = CaseQuerySet.as_manager()

    class Meta:
        ordering = ["title"]
        indexes = [GinIndex(fields=["document"])]

    def __str__(self) -> str:
        return self.slug

    def get_absolute_url(self) -> str:
        return reverse("case", args=[self.slug])

    @property
    def content(self) -> CaseContent:
        """What the published revision says."""
        if self.revision is None:
            raise LookupError(f"{self.slug} has never been published")
        return self.revision.content

    @property
    def version(self) -> str:
        """The fields that a curator can change, as one value that detects a stale form."""
        return f"{self.slug}/{self.status}/{self.revision_id}"

    @property
    def is_teams(self) -> bool:
        """Whether the team wrote this case or changed it."""
        return self.revision is None or self.revision.digest != self.bundled_digest

    def open_revision(self) -> "Revision | None":
        """The newest draft or proposal."""
        return self.revisions.filter(state__in=Revision.OPEN).first()

    def current_revision(self) -> "Revision | None":
        """The published revision, or else the newest draft or proposal."""
        return self.revision or self.open_revision()

    def proofs(self, content: CaseContent | None = None) -> dict[str, "Verification"]:
        """The newest verification that is still valid for each fix, by the fix's key."""
        content = content or self.content
        digests = {fix.key: content.proof_digest(fix) for fix in content.fixes}
        return {
            record.fix: record
            for record in self.verifications.all()
            if record.counts and record.digest == digests.get(record.fix)
        }

    @transaction.atomic
    def record(self, proof: Proof, origin: str = "here") -> None:
        """Keep a verification. A run here replaces an earlier one of the same code."""
        fields = proof.model_dump()
        key = {"fix": fields.pop("fix"), "digest": fields.pop("digest"), "origin": origin}
        self.verifications.update_or_create(**key, defaults=fields)
        if origin == Verification.Origin.HERE:
            self.verifications.filter(fix=proof.fix, digest=proof.digest).update(failure="")
        self.refresh()

    @transaction.atomic
    def record_failure(self, content: CaseContent, fix: Fix, reason: str) -> None:
        """Record a failed verification. Earlier verifications of the same code stop counting."""
        same = self.verifications.filter(fix=fix.key, digest=content.proof_digest(fix))
        same.update(failure=reason)
        self.refresh()

    @transaction.atomic
    def refresh(self) -> None:
        """Bring the copied fields and the search index up to date with the stored row."""
        self.refresh_from_db(from_queryset=Case.objects.select_for_update(no_key=True))
        if self.revision is None:
            return
        self.copy_fields(self.content, verified=bool(self.proofs()))
        self.save()
        case_changed.send(Case, case=self)

    def copy_fields(self, content: CaseContent, *, verified: bool) -> None:
        """Set the fields that lists and search read. Nothing is saved."""
        content = filled(content)
        claims = ["verified"] if verified else [fix.evidence for fix in content.fixes]
        self.evidence = min(claims, key=EVIDENCE_ORDER.index)
        self.title, self.summary = content.title, content.summary
        self.category, self.targets = content.category, list(content.targets)
        fixes = (f"{fix.title}\n{fix.body}" for fix in content.fixes)
        messages = (message.text for message in content.messages)
        self.prose = "\n".join([content.title, *messages, content.cause, *fixes])


class Alias(models.Model):
    """An old slug of a case, or of a case that was merged into it."""

    slug = models.SlugField(max_length=80, primary_key=True)
    case = models.ForeignKey(Case, models.CASCADE, related_name="aliases")

    def __str__(self) -> str:
        return self.slug


class Revision(models.Model):
    """One version of a case. An edit makes a new one, so nothing is ever overwritten."""

    class State(models.TextChoices):
        DRAFT = "draft"
        PROPOSED = "proposed"
        PUBLISHED = "published"
        SENT_BACK = "sent back"
        TURNED_DOWN = "turned down"
        WITHDRAWN = "withdrawn"
        CLOSED = "closed"
        """A later revision took its place."""

    OPEN = (State.DRAFT, State.PROPOSED, State.SENT_BACK)

    case = models.ForeignKey(Case, models.CASCADE, related_name="revisions")
    data = models.JSONField()
    """``CaseContent`` as JSON. A draft's can be incomplete."""
    digest = models.CharField(max_length=64, blank=True)
    """Empty while the content is incomplete."""
    state = models.CharField(max_length=20, choices=State, default=State.DRAFT)
    base = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    """The published revision that its author started from."""
    author = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="revisions"
    )
    owner = models.CharField(max_length=64, blank=True)
    """The browser of an author who has no account."""
    note = models.CharField(max_length=200, blank=True)
    """The author's description of the change."""
    first = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    """The first revision of its proposal, if that is another one.

    Each review step is a revision.
    """
    step = models.CharField(max_length=20, blank=True)
    """What was done, such as "proposed". Unlike the state, it never changes."""
    reviewer = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )
    """Who took this step, if not the author."""
    reason = models.TextField(blank=True)
    """The reviewer's comment."""
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"revision {self.pk}"

    @cached_property
    def content(self) -> CaseContent:
        """The revision's content. Raises pydantic's ValidationError for an incomplete draft."""
        return CaseContent.model_validate(self.data)

    @property
    def title(self) -> str:
        data: Mapping[str, Any] = self.data
        return str(data.get("title") or "Untitled")

    def steps(self) -> models.QuerySet["Revision"]:
        """All revisions of the same proposal, the latest first."""
        first = self.first_id or self.pk
        return Revision.objects.filter(models.Q(pk=first) | models.Q(first=first))


class Verification(models.Model):
    """A run in which the reproduction failed, and passed with one fix."""

    class Origin(models.TextChoices):
        HERE = "here", "on this site"
        SHIPPED = "shipped", "by tvmkb's own tests"
        CLAIMED = "claimed", "elsewhere, by its import's account"

    case = models.ForeignKey(Case, models.CASCADE, related_name="verifications")
    fix = models.SlugField(max_length=80)
    origin = models.CharField(max_length=20, choices=Origin)
    digest = models.CharField(max_length=64)
    runtime = models.TextField()
    tvm_version = models.TextField()
    date = models.DateField()
    depth = models.CharField(max_length=20)
    error = models.TextField(blank=True)
    failure = models.TextField(blank=True)
    """Why a later run of the same code failed."""

    class Meta:
        ordering = ["date", "id"]
        constraints = [
            models.UniqueConstraint(
                fields=["case", "fix", "digest", "origin"], name="one_verification_per_origin"
            )
        ]

    def __str__(self) -> str:
        return f"{self.fix} on {self.runtime}"

    @property
    def counts(self) -> bool:
        return self.origin != self.Origin.CLAIMED and not self.failure

    def as_proof(self) -> Proof:
        return Proof.model_validate(self, from_attributes=True)
