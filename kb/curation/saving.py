"""Store the editor's form, merged with what others have done to the proposal since it was shown."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.utils import timezone

from kb.cases import revising
from kb.cases.models import Case, Revision
from kb.curation import review, webhook
from kb.curation.editor_form import EditorForm
from kb.curation.merging import Conflict, merge
from kb.curation.validation import problems

State = Revision.State


class ProposalEnded(Exception):
    """The proposal was withdrawn or turned down. Only its author can knowingly continue it."""


@dataclass(frozen=True)
class Saved:
    revision: Revision
    """The new one; or the latest, if the form changed nothing."""
    conflicts: list[Conflict]
    problem: str
    """Why it cannot be proposed or published."""
    unread_change: str
    """The changes made meanwhile, which a curator must read before publishing."""
    was_proposed: bool


def save_form(editor: EditorForm, shown: Revision | None, by: review.Person, action: str) -> Saved:
    """Call it under ``revising.lock``, with a valid form. Raises ProposalEnded."""
    data, _ = revising.stored_form(editor.data())
    shown = shown or _sent_before(data, by)
    latest, unread_change = shown, ""
    conflicts: list[Conflict] = []
    if shown and shown.state != State.PUBLISHED:
        latest = shown.steps()[0]
        is_over = latest.state not in (*Revision.OPEN, State.PUBLISHED)
        if is_over and (latest != shown or not by.wrote(latest)):
            raise ProposalEnded(f"this proposal was {latest.state}.")
        data, conflicts = merge(shown.data, latest.data, data)
        unread_change = _unread_change(shown, latest, by)
    elif shown and action == "propose" and (waiting := _waiting_edit(shown, by)):
        latest = waiting
        data, conflicts = merge(shown.data, latest.data, data)
    case = latest.case if latest else None
    slug = _wanted_slug(editor, case)
    problem = "It is not complete yet." if problems(data) else _slug_problem(slug, case)
    was_proposed = latest is not None and latest.state == State.PROPOSED
    state = _next_state(latest, by, "save" if problem or conflicts else action)
    words = editor.change.cleaned_data["note"]
    is_accepted = action == "publish" and _is_review(latest, by)
    if latest is None or is_accepted or _adds_anything(latest, data, state, words, by):
        latest = review.save(data, latest, by, words, state)
        if latest.step == State.PROPOSED:
            webhook.announce(latest)
    if slug is not None and not _slug_problem(slug, case):
        title = str(data.get("title", ""))
        revising.rename(latest.case, slug or revising.free_slug(title, latest.case))
    Case.objects.filter(pk=latest.case_id, revision=None).update(title=latest.title[:200])
    return Saved(latest, conflicts, problem, unread_change, was_proposed)


def _sent_before(data: dict[str, Any], by: review.Person) -> Revision | None:
    """The first revision of this new case, if its author pressed Back and is sending it again.

    The page is often reloaded in between, so only the form's content can show a repeat.
    """
    recent = Revision.objects.filter(by.authorship, created__gt=timezone.now() - timedelta(days=1))
    for first in recent.filter(base=None, first=None).exclude(step=""):
        keys = (key for key in ("title", "messages", "cause") if key in data)
        if data == first.data or sum(data[key] == first.data.get(key) for key in keys) >= 2:
            state = first.steps()[0].state
            if state in Revision.OPEN or (state == State.PUBLISHED and data == first.data):
                return first
    return None


def _waiting_edit(published: Revision, by: review.Person) -> Revision | None:
    """The author's proposal to change this revision, if one is waiting for review."""
    return Revision.objects.filter(by.authorship, base=published, state=State.PROPOSED).first()


def _unread_change(shown: Revision, latest: Revision, by: review.Person) -> str:
    since = shown.steps().filter(pk__gt=shown.pk)
    if since.filter(step=State.SENT_BACK).exists():
        return "another curator sent it back meanwhile."
    by_author = since.filter(reviewer=None).exclude(data=shown.data).exists()
    return "its author changed it meanwhile." if by_author and not by.wrote(latest) else ""


def _wanted_slug(editor: EditorForm, case: Case | None) -> str | None:
    """The slug that the form asks for: None to keep it, and empty to take it from the title."""
    slug: str = editor.change.cleaned_data["slug"]
    if case is None:
        return slug
    if "slug" in editor.change.changed_data and not case.revision_id:
        return slug
    return "" if revising.follows_title(case) else None


def _slug_problem(slug: str | None, case: Case | None) -> str:
    try:
        revising.require_free(slug or "", case)
    except revising.Refused as refusal:
        return f"{refusal} Choose another."
    return ""


def _is_review(latest: Revision | None, by: review.Person) -> bool:
    return latest is not None and latest.state in Revision.OPEN and not by.wrote(latest)


def _next_state(latest: Revision | None, by: review.Person, action: str) -> str:
    """The proposal's state after an edit.

    A curator's edit keeps the state; its author's save makes it a draft again.
    """
    if action == "propose":
        return State.PROPOSED
    if latest and latest.state in Revision.OPEN and (action != "save" or not by.wrote(latest)):
        return latest.state
    return State.DRAFT


def _adds_anything(
    latest: Revision, data: dict[str, object], state: str, words: str, by: review.Person
) -> bool:
    if revising.stored_form(data)[0] != latest.data:
        return True
    if latest.state == State.PUBLISHED:
        return False
    return state != latest.state or words != (latest.note if by.wrote(latest) else "")
