"""The curators' dashboard: proposals, drafts, feedback and errors that were sent in."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from django.db.models import Count, F, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from kb.accounts.access import can, requires
from kb.cases.models import Case, Revision
from kb.cases.naming import shortened
from kb.curation import breadth, sent_in
from kb.curation.review import person, revisions_for
from kb.notes.models import NoteVote
from kb.pastes.models import Paste

STALE_AFTER = timedelta(days=180)
_ROWS = 20


@requires("propose")
def dashboard(request: HttpRequest) -> HttpResponse:
    revisions, state = revisions_for(request), Revision.State
    waiting = revisions.filter(state__in=Revision.OPEN).order_by("-state", "-id")
    ended = revisions.filter(state__in=(state.PUBLISHED, state.TURNED_DOWN, state.WITHDRAWN))
    own = ended.filter(person(request).authorship)
    context: dict[str, Any] = {"waiting": waiting, "ended": own[:50]}
    if can(request, "curate"):
        cases = Case.objects.published().annotate(
            fixed=Count("feedback", filter=Q(feedback__fixed=True)),
            wrong=Count("feedback", filter=Q(feedback__fixed=False)),
        )
        hit = cases.filter(Q(hits__count__gt=0) | Q(fixed__gt=0)).select_related("hits")
        context |= {
            "most_hit": hit.order_by(F("hits__count").desc(nulls_last=True))[:_ROWS],
            "disputed": cases.filter(wrong__gt=0).order_by("-wrong")[:_ROWS],
            "disputed_notes": NoteVote.disputed()[:_ROWS],
            "flagged": list(breadth.flagged()),
            "stale": list(_stale()),
            "clusters": sent_in.clusters()[:_ROWS],
        }
    return render(request, "curation/dashboard.html", context)


@require_POST
@requires("curate")
def dismiss(request: HttpRequest, pk: str) -> HttpResponse:
    """Take a cluster off the list. Its links keep working for those who have them."""
    newest = get_object_or_404(Paste, pk=pk)
    group = sent_in.group_of(newest.headline)
    seen = sent_in.waiting().filter(created__lte=newest.created).values_list("pk", "headline")
    same = [pk for pk, headline in seen if sent_in.group_of(headline) == group]
    Paste.objects.filter(pk__in=same).update(sent_in=False)
    return redirect("dashboard")


def _stale() -> Iterator[tuple[Case, str]]:
    once_run = Case.objects.published().exclude(verifications=None)
    for case in once_run.prefetch_related("verifications"):
        records, proofs = list(case.verifications.all()), case.proofs().values()
        current = {case.content.proof_digest(fix) for fix in case.content.fixes}
        if failures := [row.failure for row in records if row.failure and row.digest in current]:
            yield case, shortened(f"It failed when run again: {failures[-1]}", 300)
        elif not proofs and any(record.digest in current for record in records):
            yield case, "It was imported as verified, and has not been run here."
        elif not proofs:
            yield case, "It was edited after it was verified."
        elif (newest := max(proof.date for proof in proofs)) < timezone.localdate() - STALE_AFTER:
            yield case, f"It was last run on {newest}."
