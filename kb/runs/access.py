"""Find, cancel and delete runs, for both the pages and the API."""

from uuid import UUID

from django.conf import settings
from django.db.models import Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from kb.accounts import owners
from kb.accounts.refusals import Rejected
from kb.runs.models import Run


def find(run_id: UUID | str) -> Run:
    """The run with this id or key. Whoever has its link can read it, until it expires."""
    try:
        wanted = UUID(str(run_id))
    except ValueError:
        raise Http404 from None
    return get_object_or_404(Run.objects.live().defer("log"), Q(pk=wanted) | Q(key=wanted))


def owns(request: HttpRequest, run: Run, run_id: UUID | str) -> bool:
    """Whether the request owns the run. ``run_id`` is the id or key that the request used."""
    return _started(request, run, run_id) or owners.owns(request, run.owner)


def may_have_reduced(request: HttpRequest, run: Run, run_id: UUID | str) -> bool:
    """Whether the request may download the reduced reproduction.

    If it holds the owner's data, only the owner may, not even a curator.
    """
    is_public = run.diagnosis is not None and run.diagnosis.found.reduced_is_public
    return is_public or _started(request, run, run_id)


def _started(request: HttpRequest, run: Run, run_id: UUID | str) -> bool:
    by_key = run.key == UUID(str(run_id))
    return settings.ACCESS == "local" or by_key or owners.made(request, run.owner)


def cancel(request: HttpRequest, run_id: UUID | str) -> None:
    """Cancel a run. The worker notices, and kills the jail."""
    if not owns(request, run := find(run_id), run_id):
        raise Rejected("Only the person who started this run, or a curator, can do that.", 403)
    Run.objects.filter(pk=run.pk).finish(outcome="cancelled", detail="The run was cancelled.")


def delete(request: HttpRequest, run_id: UUID | str) -> None:
    cancel(request, run_id)  # First, so that the worker adds no step meanwhile.
    find(run_id).delete()


def keep_private(response: HttpResponse) -> HttpResponse:
    response["X-Robots-Tag"] = "noindex"
    response["Cache-Control"] = "private, no-store"
    return response
