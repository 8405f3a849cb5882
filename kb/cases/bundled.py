"""Load the cases that ship with tvmkb, never overwriting what a team changed."""

from collections import Counter
from collections.abc import Sequence

from django.db import transaction

from kb.cases import revising
from kb.cases.models import Alias, Case, Revision, Verification
from kb.locks import lock
from matcher.casefiles.schema import CaseFolder


@transaction.atomic
def load_bundled(folders: Sequence[CaseFolder]) -> Counter[str]:
    """Load the cases. Returns how many were added, updated, offered for review and unchanged."""
    lock("bundled cases")  # Several machines can start at once.
    cases = Case.objects.select_related("revision").prefetch_related("verifications")
    known = cases.in_bulk([folder.id for folder in folders])
    return Counter(_load(folder, known.get(folder.id)) for folder in folders)


def _load(folder: CaseFolder, case: Case | None) -> str:
    digest, result = folder.content.digest(), "unchanged"
    if case is None:
        slug = folder.slug
        if Case.objects.named(slug).exists():
            slug = revising.free_slug(f"{slug}-bundled")
        case = Case.objects.create(id=folder.id, slug=slug, status=folder.status)
        Verification.objects.bulk_create(  # Now, so that publishing it is its only refresh.
            Verification(case=case, origin=Verification.Origin.SHIPPED, **proof.model_dump())
            for proof in folder.proofs
        )
        result = "added"
    elif case.bundled_digest != digest:
        # Publish the update if the team has not edited the case, or made the same edit.
        is_safe = not case.is_teams or (case.revision and case.revision.digest == digest)
        result = "updated" if is_safe else "offered for review"
    if result != "unchanged":
        _revise(case, folder, publish=result != "offered for review")
    _follow_slugs(case, folder)
    _follow_fold(case, folder)
    shipped = Verification.Origin.SHIPPED
    recorded = [row.as_proof() for row in case.verifications.all() if row.origin == shipped]
    for proof in folder.proofs:
        if proof not in recorded:
            case.record(proof, shipped)
    return result


def _revise(case: Case, folder: CaseFolder, publish: bool) -> None:
    earlier = case.revisions.filter(digest=case.bundled_digest).exclude(digest="").first()
    revision = revising.draft(
        folder.content, case, note="Bundled with tvmkb", state=Revision.State.PROPOSED
    )
    Case.objects.filter(pk=case.pk).update(bundled_digest=revision.digest)
    if publish:
        revising.publish(revision)
        if folder.status == "obsolete" and case.status == Case.Status.PUBLISHED:
            revising.set_status(case, Case.Status.OBSOLETE)
    elif earlier:
        # Based on the last bundled version, so that publishing it merges with the team's edits.
        unreviewed = earlier.state == Revision.State.PROPOSED
        revision.base = earlier.base if unreviewed else earlier
        revision.save(update_fields=["base"])
        if unreviewed:
            case.revisions.filter(pk=earlier.pk).update(state=Revision.State.CLOSED)


def _follow_fold(case: Case, folder: CaseFolder) -> None:
    """Retire a case that a note replaces.

    This happens only once, so a team can publish it again.
    """
    if case.folded_into == folder.folded_into:
        return
    newly_folded = not case.folded_into
    Case.objects.filter(pk=case.pk).update(folded_into=folder.folded_into)
    case.refresh_from_db()
    # Other cases may have been merged into this one, and their causes are not in the note.
    in_use = case.is_teams or Case.objects.filter(merged_into=case).exists()
    if newly_folded and case.status == Case.Status.PUBLISHED and not in_use:
        revising.set_status(case, Case.Status.OBSOLETE)


def _follow_slugs(case: Case, folder: CaseFolder) -> None:
    if case.slug in folder.aliases and not Case.objects.named(folder.slug).exists():
        revising.rename(case, folder.slug)
    for slug in folder.aliases:
        if not Case.objects.named(slug).exists():
            Alias.objects.create(slug=slug, case=case)
