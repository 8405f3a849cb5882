"""The editor's pages."""

from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from kb.accounts.access import can, require, requires
from kb.accounts.limits import throttle, visitor
from kb.accounts.refusals import Rejected
from kb.accounts.repeats import Stale, once
from kb.cases import revising
from kb.cases.models import Case, Revision
from kb.cases.presenting import show
from kb.curation import initial_data, review, sent_in
from kb.curation.comparing import difference
from kb.curation.editor_form import EditorForm
from kb.curation.merging import Conflict
from kb.curation.saving import ProposalEnded, Saved, save_form
from kb.curation.validation import problems
from kb.notes.lookup import library
from kb.pastes.views import posted_log
from kb.reports.models import Report
from kb.runs.models import Run
from kb.runs.submission import submit_verification
from matcher.casefiles import lint

State = Revision.State
_ANSWERS = {"send-back": State.SENT_BACK, "turn-down": State.TURNED_DOWN}


@requires("propose")
def new_case(request: HttpRequest) -> HttpResponse:
    if request.method == "POST" and "from" not in request.POST:
        return _submit(request, None)
    return _page(request, EditorForm(_first_data(request)), None)


def _first_data(request: HttpRequest) -> dict[str, Any]:
    if note := library().named(request.GET.get("note", "")):
        return initial_data.from_note(note)
    try:
        if "sent" in request.GET and can(request, "curate"):
            paste = get_object_or_404(sent_in.waiting(), pk=request.GET["sent"])
            return initial_data.from_log(paste.log)
        if "run" in request.GET:
            return initial_data.from_run(
                get_object_or_404(Run.objects.live(), pk=request.GET["run"])
            )
        reports = list(Report.objects.filter(pk__in=request.GET.getlist("report")[:20]))
    except (ValidationError, ValueError):
        raise Http404 from None
    return initial_data.from_reports(reports) or initial_data.from_log(posted_log(request))


@requires("propose")
def edit_case(request: HttpRequest, slug: str) -> HttpResponse:
    return redirect("edit", get_object_or_404(Case.objects.visible().named(slug)).revision_id)


@requires("propose")
def edit(request: HttpRequest, pk: int) -> HttpResponse:
    revision = get_object_or_404(review.revisions_for(request), pk=pk)
    if request.method == "POST":
        return _submit(request, pk)
    latest = revision.steps()[0]
    return _show(request, revision) if latest == revision else redirect("edit", latest.pk)


@require_POST
@requires("propose")
@once
def discard(request: HttpRequest, pk: int) -> HttpResponse:
    proposal, by = _still_open(request, pk), review.person(request)
    review.answer(proposal, by, State.WITHDRAWN if by.wrote(proposal) else State.TURNED_DOWN, "")
    messages.success(request, "The draft is discarded.")
    return redirect("dashboard")


@require_POST
@requires("curate")
def answer(request: HttpRequest, pk: int) -> HttpResponse:
    """Send back or turn down a proposal. The whole form is posted, so edits are kept."""
    return _submit(request, get_object_or_404(Revision, pk=pk).pk)


def _still_open(request: HttpRequest, pk: int) -> Revision:
    revising.lock()
    revision = get_object_or_404(review.revisions_for(request), pk=pk)
    if revision.state not in Revision.OPEN:
        said = "Nothing was done: it changed after you opened the page. This is how it is now."
        raise Stale(said, reverse("edit", args=[pk]))
    return revision


@once
def _submit(request: HttpRequest, pk: int | None) -> HttpResponse:
    action = request.POST.get("action", "save")
    if action in ("publish", "verify", *_ANSWERS):
        require(request, "curate")
    throttle(request, "write")
    revising.lock()
    shown = Revision.objects.get(pk=pk) if pk else None
    editor = EditorForm(posted=request.POST)
    if not editor.is_valid():
        said = ["A field below is not valid."]
        return _page(request, editor, shown, status=400, problems=said, invalid=True)
    try:
        saved = save_form(editor, shown, review.person(request), action)
    except ProposalEnded as ended:
        messages.error(request, f"Nothing was saved: {ended} Your text is still in the form.")
        return _page(request, editor, shown, status=409, has_ended=True)
    if saved.conflicts:
        return _show(request, saved.revision, saved.conflicts, status=409)
    if action in _ANSWERS and shown:
        return _answer(request, shown, saved.revision, _ANSWERS[action])
    if saved.was_proposed and saved.revision.state == State.DRAFT:
        messages.warning(
            request, "It is a draft again, and will not be reviewed until you propose it."
        )
    if action == "publish" and saved.unread_change:
        messages.error(
            request, f"Not published: {saved.unread_change} Read it, then publish again."
        )
        return _show(request, saved.revision, status=409)
    if saved.problem:
        messages.error(request, saved.problem)
    elif action == "verify":
        return _verify(request, saved.revision)
    elif action == "publish" and saved.revision.state != State.PUBLISHED:
        return _publish(request, saved.revision)
    _say_what_was_done(request, saved)
    return redirect("edit", saved.revision.pk)


def _answer(request: HttpRequest, shown: Revision, saved: Revision, state: str) -> HttpResponse:
    """Send back or turn down a proposal. The curator's edits are saved already."""
    reason = request.POST.get("reason", "").replace("\0", "").replace("\r\n", "\n").strip()
    if shown.state not in Revision.OPEN:
        said = "it changed after you opened the page. This is how it is now."
        messages.error(request, f"Nothing was done except to save your edits: {said}")
    elif not reason:
        messages.error(request, "Give the author a reason.")
    else:
        review.answer(saved, review.person(request), state, reason)
        messages.success(request, f"It is {state}, and its author can read why.")
        return redirect("dashboard")
    return redirect("edit", saved.pk)


def _say_what_was_done(request: HttpRequest, saved: Saved) -> None:
    revision = saved.revision
    if revision.state == State.PUBLISHED:
        messages.info(request, "That is what is published already, so nothing was saved.")
    elif revision.state == State.PROPOSED and not revision.reviewer_id:
        messages.success(request, "Proposed. A curator will review it.")
    else:
        messages.info(request, "The draft is saved." if revision.state == State.DRAFT else "Saved.")


def _verify(request: HttpRequest, revision: Revision) -> HttpResponse:
    try:
        return redirect(submit_verification(revision, visitor(request)))
    except Rejected as reason:
        messages.warning(request, f"It was not verified. {reason}")
        return redirect("edit", revision.pk)


def _publish(request: HttpRequest, revision: Revision) -> HttpResponse:
    try:
        merged, conflicts = review.publish(revision)
    except revising.Refused as refusal:
        messages.error(request, f"Saved, but not published. {refusal}")
        return _show(request, revision, status=409)
    if merged.state != State.PUBLISHED:
        return _show(request, merged, conflicts, status=409)
    messages.success(request, "Published.")
    return redirect(merged.case)


def _show(
    request: HttpRequest,
    revision: Revision,
    conflicts: list[Conflict] | None = None,
    status: int = 200,
) -> HttpResponse:
    case, is_open = revision.case, revision.state in Revision.OPEN
    is_author = review.person(request).wrote(revision)
    context: dict[str, Any] = {
        "problems": problems(revision.data),
        "conflicts": conflicts,
        "is_open": is_open,
        "is_author": is_author,
        "has_ended": not (is_open or is_author or revision.state == State.PUBLISHED),
        "behind": case.revision_id not in (revision.pk, revision.base_id),
    }
    if (is_open or revision.first_id) and (is_author or can(request, "curate")):
        steps = revision.steps() & review.revisions_for(request)
        context["steps"] = list(steps.select_related("author", "reviewer"))[::-1]
    if is_open and revision.base:
        context["changes"] = difference(revision.base.data, revision.data)
    elif is_open and not is_author:  # A reviewer must also read what the form folds away.
        context["changes"] = difference({}, revision.data)
    if revision.digest:
        context["shown"] = show(case, content=revision.content)
        context["advice"] = lint.problems(revision.content)
    note = revision.note if is_author and revision.state != State.PUBLISHED else ""
    slug = "" if revising.follows_title(case) else case.slug
    editor = EditorForm(revision.data, slug=slug, note=note)
    return _page(request, editor, revision, status=status, **context)


def _page(
    request: HttpRequest,
    editor: EditorForm,
    revision: Revision | None,
    status: int = 200,
    **more: Any,
) -> HttpResponse:
    context = {"editor": editor, "revision": revision, **more}
    return render(request, "curation/editor.html", context, status=status)
