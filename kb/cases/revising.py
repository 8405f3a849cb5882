"""Draft, publish, rename and merge cases. Every change to a case goes through here."""

import re
from collections.abc import Mapping
from itertools import chain
from typing import Any

from django.db import transaction
from pydantic import ValidationError

from kb import locks
from kb.accounts.models import User
from kb.cases.models import Alias, Case, Revision
from kb.cases.naming import free_key, numbered, slug_of
from kb.cases.presenting import diff_of
from matcher.casefiles.schema import CaseContent, Cues, Fix
from matcher.logs.signs import needs_sign
from matcher.text.templates import occurs, spellings


class Refused(ValueError):
    """A change cannot be made. The message can be shown to the user."""


def lock() -> None:
    """Take the lock for changing cases. Read the rows to change only after this call."""
    locks.lock("cases")


def stored_form(content: CaseContent | Mapping[str, Any]) -> tuple[dict[str, Any], str]:
    """A revision's data, and its digest, which is empty while the content is incomplete."""
    try:
        content = CaseContent.model_validate(content)
    except ValidationError:
        return dict(content), ""
    return content.model_dump(mode="json", exclude_defaults=True), content.digest()


def free_slug(wanted: str, case: Case | None = None) -> str:
    others = Case.objects.exclude(pk=case.pk) if case else Case.objects.all()
    candidates = numbered(slug_of(wanted, "case"))
    return next(slug for slug in candidates if not others.named(slug).exists())


def follows_title(case: Case) -> bool:
    """Whether the slug follows the title: the case is unpublished, and nobody chose a slug."""
    if case.revision_id:
        return False
    titles = case.revisions.values_list("data__title", flat=True)
    stems = {slug_of(str(title or ""), "case") for title in titles} | {_ended_slug(case)}
    return not stems.isdisjoint({case.slug, re.sub(r"-\d+$", "", case.slug)})


def release_slug(case: Case) -> None:
    """Free the slug of a case that was never published, once it has no open draft."""
    if not case.revision_id and not case.open_revision():
        rename(case, _ended_slug(case))


def _ended_slug(case: Case) -> str:
    return f"ended-{case.pk.hex}"


@transaction.atomic
def draft(
    content: CaseContent | Mapping[str, Any],
    case: Case | None = None,
    author: User | None = None,
    note: str = "",
    state: str = Revision.State.DRAFT,
) -> Revision:
    """A new revision of ``case``, or of a new case. A mapping can lack any field."""
    data, digest = stored_form(content)
    if case is None:
        lock()  # Or two new cases with one title could choose the same slug.
        title = str(data.get("title", ""))[:200]
        case = Case.objects.create(slug=free_slug(title), title=title)
    return case.revisions.create(
        data=data, digest=digest, base=case.revision, author=author, note=note[:200], state=state
    )


@transaction.atomic
def publish(revision: Revision) -> Case:
    """Make a revision the one that visitors see. An obsolete or merged case stays so."""
    if not revision.digest:
        raise Refused("This draft is not complete yet.")
    revision.state = Revision.State.PUBLISHED
    revision.save(update_fields=["state"])
    row = Case.objects.filter(pk=revision.case_id)
    row.update(revision=revision)
    row.filter(status=Case.Status.DRAFT).update(status=Case.Status.PUBLISHED)
    revision.case.refresh()
    return revision.case


@transaction.atomic
def set_status(case: Case, status: str) -> None:
    """Publish a case again or make it obsolete; either undoes a merge."""
    Case.objects.filter(pk=case.pk).update(status=status, merged_into=None)
    case.refresh()


def require_free(slug: str, case: Case | None) -> None:
    if Case.objects.named(slug).exclude(pk__in=[case.pk] if case else []).exists():
        raise Refused(f"Another case has or had the slug {slug}.")


@transaction.atomic
def rename(case: Case, slug: str) -> None:
    """Change a case's slug. The old one redirects, if it was ever public."""
    if slug == case.slug:
        return
    require_free(slug, case)
    case.aliases.filter(slug=slug).delete()
    if case.revision_id:
        Alias.objects.update_or_create(slug=case.slug, defaults={"case": case})
    Case.objects.filter(pk=case.pk).update(slug=slug)
    case.refresh()


@transaction.atomic
def merge(case: Case, into: Case, author: User | None = None) -> None:
    """Fold a case into another, which gains its messages, fixes, sources and links."""
    lock()
    case.refresh_from_db()
    into.refresh_from_db()
    if case == into or into.status != Case.Status.PUBLISHED:
        raise Refused("Merge it into another case, one that is published.")
    if case.merged_into:
        raise Refused(f"It is merged into {case.merged_into.slug} already.")
    publish(draft(joined(into.content, case.content), into, author, f"Merge {case.slug}"))
    redirect(case, into)


def joined(kept: CaseContent, gone: CaseContent) -> CaseContent:
    """The content of two merged cases, which matches the errors of both. Raises Refused."""
    keys = {fix.key for fix in kept.fixes}
    said = {(fix.title, fix.body) for fix in kept.fixes}
    fixes = [
        _as_example(fix, gone, keys) for fix in gone.fixes if (fix.title, fix.body) not in said
    ]
    activities = tuple(dict.fromkeys(kept.activities + gone.activities))
    return kept.model_copy(
        update={
            "messages": tuple(dict.fromkeys(kept.messages + gone.messages)),
            "sources": tuple(dict.fromkeys(kept.sources + gone.sources)),
            "fixes": (*kept.fixes, *fixes),
            "examples": tuple(dict.fromkeys(kept.examples + gone.examples)),
            "cues": _joined_cues(kept, gone),
            "activities": activities if kept.activities and gone.activities else (),
        }
    )


def _joined_cues(kept: CaseContent, gone: CaseContent) -> Cues:
    """The kept case's cues, relaxed just enough to match the other case's errors too."""
    # A message that needed no cue becomes its own cue, so the other messages still need theirs.
    cues = gone.cues.requires or tuple(message.text for message in gone.messages)
    needs_cue = any(needs_sign(f"{m.type}: {m.text}".removeprefix(": ")) for m in gone.messages)
    if kept.cues.requires and not gone.cues.requires and needs_cue:
        raise Refused("Its message is Python's own, so give it a required cue before the merge.")
    requires = kept.cues.requires and tuple(dict.fromkeys(kept.cues.requires + cues))
    excludes = tuple(cue for cue in kept.cues.excludes if not _mentions(gone, cue))
    return Cues(requires=requires, decides=kept.cues.decides, excludes=excludes)


def _mentions(case: CaseContent, cue: str) -> bool:
    texts = (*(m.text for m in case.messages), *case.cues.requires, *case.cues.decides)
    return any(occurs(cue, text) for text in (*case.examples, *chain(*map(spellings, texts))))


@transaction.atomic
def revert(old: Revision, author: User | None) -> list[Case]:
    """Publish an earlier revision again. Returns the cases whose merge into this one it undoes."""
    lock()
    case = Case.objects.get(pk=old.case_id)
    lost = _parts(case.content) - _parts(old.content)
    publish(draft(old.data, case, author, f"Revert to revision {old.pk}"))
    merged = Case.objects.filter(merged_into=case).exclude(revision=None)
    freed: list[Case] = []
    for each in sorted(merged, key=lambda each: -len(_parts(each.content))):
        if not (parts := _parts(each.content)) & lost:
            continue
        # A case that had been merged into another freed case is merged into that one again.
        if holder := next((other for other in freed if parts <= _parts(other.content)), None):
            redirect(each, holder)
        else:
            set_status(each, Case.Status.PUBLISHED)
            freed.append(each)
    return freed


def _parts(content: CaseContent) -> set[str]:
    """The messages and fixes that a merge carries over."""
    return {each.text for each in content.messages} | {fix.body for fix in content.fixes}


@transaction.atomic
def redirect(case: Case, to: Case) -> None:
    """Retire a case, and redirect all its URLs to another case."""
    Case.objects.filter(merged_into=case).update(merged_into=to)
    Case.objects.filter(pk=case.pk).update(merged_into=to, status=Case.Status.MERGED)
    case.refresh()


def _as_example(fix: Fix, origin: CaseContent, keys: set[str]) -> Fix:
    """A fix for another case.

    Its patch fits only the original reproduction, so it becomes an example.
    """
    changes = {"patched": "", "example": diff_of(origin, fix), "key": free_key(fix.key, keys)}
    return fix.model_copy(update=changes)
