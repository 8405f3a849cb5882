"""The review workflow, and who can see a draft.

Each step is a new revision. The author and their note stay with it to the end.
"""

from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.http import HttpRequest

from kb.accounts.access import can, signed_in
from kb.accounts.models import User
from kb.accounts.owners import owner
from kb.cases import revising
from kb.cases.models import Case, Revision
from kb.curation import webhook
from kb.curation.breadth import require_narrow
from kb.curation.merging import Conflict, merge

State = Revision.State


@dataclass(frozen=True)
class Person:
    """An account, or else a browser."""

    user: User | None
    browser: str = ""

    @property
    def authorship(self) -> Q:
        """A filter for this person's revisions."""
        return Q(author=self.user) if self.user else Q(owner=self.browser)

    def wrote(self, revision: Revision) -> bool:
        """Whether this is the author. A draft with none, such as a bundled update, is anyone's."""
        if revision.author_id:
            return self.user is not None and revision.author_id == self.user.pk
        return revision.owner in ("", self.browser)


def person(request: HttpRequest) -> Person:
    user = signed_in(request)
    return Person(user, "" if user else owner(request))


def revisions_for(request: HttpRequest) -> QuerySet[Revision]:
    """The revisions that a person may see.

    Drafts can quote private logs, so only their authors and the curators see them.
    """
    revisions = Revision.objects.select_related("case", "author", "reviewer")
    if can(request, "curate"):
        return revisions
    return revisions.filter(Q(state=State.PUBLISHED) | person(request).authorship)


@transaction.atomic
def save(
    data: dict[str, Any], earlier: Revision | None, by: Person, words: str, state: str
) -> Revision:
    """Store the next step of a proposal, or the first step of an edit of what is published."""
    revision = revising.draft(data, earlier.case if earlier else None, by.user, words, state)
    revision.owner, revision.base = by.browser, earlier
    is_new_state = state != State.DRAFT and (earlier is None or earlier.state != state)
    revision.step = state if is_new_state else "saved"
    if earlier and earlier.state != State.PUBLISHED:
        revision.base, revision.first_id = earlier.base, earlier.first_id or earlier.pk
        if not by.wrote(earlier):
            revision.author, revision.owner = earlier.author, earlier.owner
            revision.note, revision.reviewer, revision.reason = earlier.note, by.user, words
            if not is_new_state:
                revision.step = "reviewed" if revision.data == earlier.data else "edited"
        Revision.objects.filter(pk=earlier.pk).update(state=State.CLOSED)
    revision.save()
    return revision


@transaction.atomic
def answer(proposal: Revision, by: Person, state: str, reason: str) -> Revision:
    """Send a proposal back, turn it down or withdraw it."""
    revision = save(proposal.data, proposal, by, proposal.note, state)
    if state != State.WITHDRAWN:
        revision.author, revision.owner = proposal.author, proposal.owner
        revision.reviewer = by.user
    revision.reason = reason
    revision.save()
    revising.release_slug(revision.case)
    webhook.announce(revision)
    return revision


@transaction.atomic
def publish(revision: Revision) -> tuple[Revision, list[Conflict]]:
    """Publish, and merge in whatever was published meanwhile. Raises Refused.

    If both edits changed one field, the merged revision stays open for a person to resolve.
    """
    revising.lock()
    case = Case.objects.get(pk=revision.case_id)
    if case.merged_into:
        raise revising.Refused(
            f"This case was merged into {case.merged_into.slug} meanwhile, so edit that one."
        )
    if case.revision and case.revision != revision.base:
        base = revision.base.data if revision.base else {}
        data, conflicts = merge(base, case.revision.data, revision.data)
        revision = _rebased(revision, data, case.revision)
        if conflicts or not revision.digest:
            return revision, conflicts
    require_narrow(revision.content, case)
    revising.publish(revision)
    webhook.announce(revision)
    return revision, []


def _rebased(revision: Revision, data: dict[str, Any], base: Revision) -> Revision:
    merged = Revision.objects.get(pk=revision.pk)
    Revision.objects.filter(pk=revision.pk).update(state=State.CLOSED)
    merged.data, merged.digest = revising.stored_form(data)
    merged.first_id, merged.base = revision.first_id or revision.pk, base
    merged.pk, merged.step, merged.reason = None, "merged", ""
    merged.save(force_insert=True)
    return merged
