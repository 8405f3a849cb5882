"""A case's history, and what a curator can do to the case as a whole."""

import re
from itertools import pairwise

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from kb.accounts.access import requires, signed_in
from kb.accounts.repeats import once, require_unchanged
from kb.cases import revising
from kb.cases.models import Case, Revision
from kb.cases.naming import SLUG
from kb.curation.breadth import require_narrow
from kb.curation.comparing import difference
from kb.curation.review import revisions_for


@requires("propose")
def history(request: HttpRequest, slug: str) -> HttpResponse:
    case = get_object_or_404(Case.objects.exclude(revision=None).named(slug))
    revisions = revisions_for(request).filter(case=case)
    published = list(revisions.filter(state=Revision.State.PUBLISHED))
    entries = [(new, difference(old.data, new.data)) for new, old in pairwise(published)]
    context = {
        "case": case,
        "entries": [*entries, (published[-1], "")],
        "drafts": revisions.filter(state__in=Revision.OPEN),
        "others": Case.objects.published().exclude(pk=case.pk).values_list("slug", flat=True),
    }
    return render(request, "curation/history.html", context)


@require_POST
@requires("curate")
@once
def revert(request: HttpRequest, pk: int) -> HttpResponse:
    revising.lock()
    old = get_object_or_404(Revision, pk=pk, state=Revision.State.PUBLISHED)
    _require_unchanged(request, old.case)
    try:
        require_narrow(old.content, old.case)
    except revising.Refused as refusal:
        messages.error(request, f"Not reverted. {refusal}")
        return redirect("history", old.case.slug)
    freed = ", ".join(case.slug for case in revising.revert(old, signed_in(request)))
    undone = f" That undoes a merge, so {freed} is published again." if freed else ""
    messages.success(request, f"Reverted to revision {old.pk}.{undone}")
    return redirect("history", old.case.slug)


@require_POST
@requires("curate")
@once
def change(request: HttpRequest, slug: str) -> HttpResponse:
    revising.lock()
    case = get_object_or_404(Case.objects.exclude(revision=None).named(slug))
    _require_unchanged(request, case)
    try:
        messages.success(request, _change(request, case))
    except revising.Refused as refusal:
        messages.error(request, str(refusal))
    return redirect("history", case.slug)


def _require_unchanged(request: HttpRequest, case: Case) -> None:
    require_unchanged(request, case.version, "the case", reverse("history", args=[case.slug]))


def _change(request: HttpRequest, case: Case) -> str:
    action, slug = request.POST.get("action"), request.POST.get("slug", "").strip()
    if action in ("obsolete", "published"):
        revising.set_status(case, action)
        return f"The case is {action}."
    if not re.fullmatch(SLUG, slug) or len(slug) > 80:
        raise revising.Refused("A slug is lower-case words joined by hyphens, 80 letters at most.")
    if action == "rename":
        revising.rename(case, slug)
        return "Renamed. The old address redirects."
    into = Case.objects.published().named(slug).first()
    if action != "merge" or into is None:
        raise revising.Refused(f"No published case has the slug {slug}.")
    require_narrow(revising.joined(into.content, case.content), into, case)
    was_verified = into.evidence == "verified"
    revising.merge(case, into, signed_in(request))
    voided = was_verified and into.evidence != "verified"
    advice = " Its messages have changed, so verify it again." if voided else ""
    return f"Merged into {into.slug}. This case's address redirects there.{advice}"
