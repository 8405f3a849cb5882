"""Export a team's cases to folders, and import them again."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from uuid import UUID

from django.db import transaction

from kb.cases import revising
from kb.cases.models import Alias, Case, Revision, Verification
from matcher.casefiles.reading import CASE_FILE
from matcher.casefiles.schema import CaseFolder
from matcher.text.files import FileError

REPORTS_FILE = "reports.jsonl"


def exportable(shipped: Sequence[CaseFolder] | None) -> Iterator[CaseFolder | Case]:
    """Each case that differs from ``shipped``; an incomplete draft comes as the Case itself."""
    ours = {folder.id: _identity(folder) for folder in shipped or ()}
    for case in Case.objects.exclude(status=Case.Status.MERGED).order_by("slug"):
        revision = case.current_revision()
        if revision and not revision.digest:
            yield case
        elif revision and ours.get(case.id) != _identity(folder := _folder(case, revision)):
            yield folder


def _identity(folder: CaseFolder) -> object:
    return folder.slug, set(folder.aliases), folder.status, folder.content


def _folder(case: Case, revision: Revision) -> CaseFolder:
    content = revision.content
    merged = Case.objects.filter(merged_into=case)
    aliases = Alias.objects.filter(case__in=[case, *merged])
    current = {(fix.key, content.proof_digest(fix)) for fix in content.fixes}
    records = case.verifications.filter(failure="")
    proofs = {row.fix: row.as_proof() for row in records if (row.fix, row.digest) in current}
    return CaseFolder.model_validate(
        {
            "id": case.id,
            "slug": case.slug,
            "aliases": sorted(each.slug for each in (*aliases, *merged)),
            "status": case.status,
            "content": content,
            "proofs": [proofs[key] for key in sorted(proofs)],
        }
    )


@transaction.atomic
def import_folders(folders: Sequence[CaseFolder], root: Path) -> Counter[str]:
    """Import all the cases or none. Their recorded runs do not count until they are run here."""
    revising.lock()
    results: Counter[str] = Counter()
    seen: dict[UUID, str] = {}
    for folder in folders:
        try:
            if seen.setdefault(folder.id, folder.slug) != folder.slug:
                raise revising.Refused(f"It has the same id as {seen[folder.id]}.")
            results[_import(folder)] += 1
        except revising.Refused as refusal:
            path = root if (root / CASE_FILE).exists() else root / folder.slug
            raise FileError(path / CASE_FILE, 1, str(refusal)) from None
    return results


def _import(folder: CaseFolder) -> str:
    if Case.objects.named(folder.slug).exclude(pk=folder.id).exists():
        raise revising.Refused(f"A case with another id has the slug {folder.slug}.")
    case, added = Case.objects.get_or_create(id=folder.id, defaults={"slug": folder.slug})
    revising.rename(case, folder.slug)
    is_draft = folder.status == "draft"
    held = case.revisions.all() if is_draft else case.revisions.filter(pk=case.revision_id or 0)
    changed = not held.filter(digest=folder.content.digest()).exists()
    if changed:
        revision = revising.draft(folder.content, case, note="Imported from a folder")
        if not is_draft:
            revising.publish(revision)
    if not is_draft and case.status != folder.status:
        revising.set_status(case, folder.status)
    for slug in folder.aliases:
        _add_alias(case, slug)
    for proof in folder.proofs:
        case.record(proof, Verification.Origin.CLAIMED)
    return "added" if added else "updated" if changed else "unchanged"


def _add_alias(case: Case, slug: str) -> None:
    holder = Case.objects.named(slug).first()
    if holder is None:
        Alias.objects.create(slug=slug, case=case)
    elif case not in (holder, holder.merged_into):
        if holder.is_teams or case.revision_id is None:
            raise revising.Refused(
                f"Its alias {slug} is another case's slug. Merge them here, or remove the alias."
            )
        revising.redirect(holder, case)  # The exporting team had merged a bundled case into it.
