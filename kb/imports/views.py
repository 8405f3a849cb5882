"""The import pages."""

import datetime
from dataclasses import dataclass
from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from kb.accounts.access import can, requires, signed_in
from kb.accounts.limits import throttle
from kb.accounts.repeats import once
from kb.cases.models import Case, Revision
from kb.curation import review
from kb.imports import jobs, leads, tasks
from kb.imports.fetching import fetcher
from kb.imports.forms import AddressForm, SavedForm
from kb.imports.models import Import, Item, Lead
from kb.imports.threads import ImportProblem, TooLarge

_PER_PAGE = 25
_SLOW = datetime.timedelta(seconds=45)


@dataclass(frozen=True)
class Offer:
    case: Case
    revision: Revision
    cited: bool
    proposed: bool


@dataclass(frozen=True)
class ShownLead:
    lead: Lead
    draft: Revision | None
    hidden: bool
    """Someone else's draft, which this visitor may not open."""
    offers: list[Offer]


@require_http_methods(["GET", "HEAD", "POST"])
@requires("import")
def start(request: HttpRequest) -> HttpResponse:
    posted = request.method == "POST"
    remote = "address" in request.POST
    address = AddressForm(request.POST if remote else None)
    saved = SavedForm(request.POST, request.FILES) if posted and not remote else SavedForm()
    status = 400 if posted else 200
    if posted:
        throttle(request, "write")
        form = address if remote else saved
        try:
            if form.is_valid():
                return redirect(_start_import(request, form))
        except ImportProblem as problem:
            form.add_error(None, str(problem))
            status = 413 if isinstance(problem, TooLarge) else 400
    context = {
        "address": address,
        "saved": saved,
        "hosts": settings.IMPORT_HOSTS,
        "recent": _imports_for(request)[:20],
    }
    return render(request, "imports/start.html", context, status=status)


@transaction.atomic
def _start_import(request: HttpRequest, form: AddressForm | SavedForm) -> Import:
    given, author = form.cleaned_data, signed_in(request)
    if isinstance(form, AddressForm):
        job = jobs.start_address(given["address"], author, given["limit"] or jobs.DEFAULT_LIMIT)
    else:
        job = jobs.start_saved(form.content(), author, given["title"], given["link"])
    if job.is_remote or job.items.count() > 1:
        tasks.enqueue(job)
        return job
    with fetcher() as fetch:  # One saved thread is quick, and needs no worker.
        while job.is_active:
            jobs.step(job, fetch)
    return job


@require_safe
@requires("import")
def show(request: HttpRequest, pk: UUID) -> HttpResponse:
    job = get_object_or_404(_imports_for(request), pk=pk)
    progress = job.progress()
    slow = job.state == Import.State.RUNNING and timezone.now() - job.due > _SLOW
    seen = f"{job.state}-{progress['finished']}-{progress['total']}-{slow}"
    is_poll = "HX-Request" in request.headers
    if is_poll and request.GET.get("seen") == seen:
        return HttpResponse(status=204)
    finished = job.items.exclude(state=Item.State.PENDING).prefetch_related("leads__offered")
    page = Paginator(finished, _PER_PAGE).get_page(request.GET.get("page"))
    items = [(item, [_shown(request, lead) for lead in item.leads.all()]) for item in page]
    context = {"job": job, "page": page, "items": items, "slow": slow, "seen": seen, **progress}
    name = "_import.html" if is_poll else "import.html"
    return render(request, f"imports/{name}", context)


@require_POST
@requires("import")
def stop_or_resume(request: HttpRequest, pk: UUID) -> HttpResponse:
    job = get_object_or_404(_imports_for(request), pk=pk)
    throttle(request, "write")
    if "stop" in request.POST:
        tasks.stop(job)
    elif not job.is_active:
        with transaction.atomic():
            tasks.enqueue(jobs.resume(job))
    return redirect(job)


@require_POST
@requires("import")
@once
def cite_or_draft(request: HttpRequest, pk: UUID, lead_id: int) -> HttpResponse:
    """Cite the thread in the case that is named, or else draft a case of its own."""
    job, lead = find_lead(request, pk, lead_id)
    throttle(request, "write")
    if "case" not in request.POST:
        revision = _visible(request, leads.make_draft(lead, signed_in(request)))
        return redirect("edit", revision.pk) if revision else redirect(job)
    offers = _shown(request, lead).offers
    offer = next((one for one in offers if str(one.case.pk) == request.POST["case"]), None)
    if offer is None:
        raise Http404
    publish = can(request, "curate")
    leads.add_source(lead, offer.case, signed_in(request), publish)
    done = publish or offer.case.revision is None
    messages.success(request, "The case cites the thread." if done else "Proposed to the curators.")
    number = request.POST.get("page", "1")
    return redirect(f"{job.get_absolute_url()}?page={number if number.isdecimal() else 1}")


def find_lead(request: HttpRequest, pk: UUID, lead_id: int) -> tuple[Import, Lead]:
    """An import that this visitor may see, and one of its leads."""
    job = get_object_or_404(_imports_for(request), pk=pk)
    return job, get_object_or_404(Lead.objects.filter(item__job=job).distinct(), pk=lead_id)


def _imports_for(request: HttpRequest) -> QuerySet[Import]:
    if can(request, "curate"):
        return Import.objects.all()
    return Import.objects.filter(author=signed_in(request))


def _visible(request: HttpRequest, case: Case) -> Revision | None:
    revision = case.current_revision()
    return review.revisions_for(request).filter(pk=revision.pk).first() if revision else None


def _shown(request: HttpRequest, lead: Lead) -> ShownLead:
    offers = [
        Offer(case, revision, leads.cites(revision.data, lead), leads.is_proposed(lead, case))
        for case in lead.offered.all()
        if case.status != Case.Status.MERGED and (revision := _visible(request, case))
    ]
    draft = _visible(request, lead.draft) if lead.draft else None
    hidden = bool(lead.draft and not draft and lead.draft.current_revision())
    return ShownLead(lead, draft, hidden, offers)
