"""The pages of a run, and its form."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from uuid import UUID

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from kb.accounts.access import requires
from kb.accounts.limits import throttle, visitor
from kb.accounts.refusals import Rejected, wait_header
from kb.cases.models import Revision
from kb.runs import access
from kb.runs.attachments import Upload
from kb.runs.bundle import bundle
from kb.runs.submission import Submission, start, submit_verification


@require_http_methods(["GET", "HEAD", "POST"])
@requires("run")
def new(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return render(request, "runs/new.html")
    throttle(request, "run")
    given, files = _submitted(request), request.FILES.getlist("attachments")
    try:
        run, _ = start(request, given, files, digest=_digest(given, files))
        return redirect(run)
    except Rejected as rejected:
        context = {"given": given, "attached": [each.name for each in files], "rejected": rejected}
        page = render(request, "runs/new.html", context).content
        headers = wait_header(rejected.retry_after)
        return access.keep_private(HttpResponse(page, status=rejected.status, headers=headers))


def _submitted(request: HttpRequest) -> Submission:
    form = request.POST
    # Browsers send every line end of a text box as CRLF.
    texts = {name: str(text).replace("\r\n", "\n") for name, text in form.dict().items()}
    flags = {name: name in form for name in ("diagnose", "assist")}
    return Submission.model_validate(texts | flags | {"refuse_secrets": "keep_secrets" not in form})


def _digest(given: Submission, files: Sequence[Upload]) -> str:
    """A hash of the whole form, which detects a double click."""
    whole = hashlib.sha256(given.model_dump_json().encode())
    for file in files:
        whole.update(json.dumps([file.name, file.size]).encode())
        for chunk in file.chunks():
            whole.update(chunk)
    return whole.hexdigest()


@require_POST
@requires("curate")
def verify(request: HttpRequest, revision_id: int) -> HttpResponse:
    revision = get_object_or_404(Revision, pk=revision_id)
    return redirect(submit_verification(revision, visitor(request)))


@require_safe
def show(request: HttpRequest, run_id: UUID) -> HttpResponse:
    """The run's page; with ``seen``, only its panel, or 204 if that has not changed."""
    run = access.find(run_id)
    if run_id != run.pk:  # Redirect, so that users do not share the owner's secret key.
        return access.keep_private(redirect(run))
    status, position, steps = run.status, run.position, list(run.steps.all())
    shown = [(step.stdout, step.stderr, step.exit_code, step.seconds) for step in steps]
    found = run.diagnosis and run.diagnosis.findings
    progress = hashlib.sha256(
        repr((run.state, status, position, shown, found)).encode()
    ).hexdigest()
    if request.GET.get("seen") == progress:
        return access.keep_private(HttpResponse(status=204))
    context = {"run": run, "result": run.result, "steps": steps, "progress": progress}
    context |= {"status": status, "position": position, "owned": access.owns(request, run, run_id)}
    context["may_have_reduced"] = access.may_have_reduced(request, run, run_id)
    template = "runs/_run.html" if "seen" in request.GET else "runs/run.html"
    return access.keep_private(render(request, template, context))


@require_safe
def download(request: HttpRequest, run_id: UUID) -> HttpResponse:
    run = access.find(run_id)
    name = request.GET.get("runtime", run.result.runtime)
    result = next((each for each in (run.result, *run.grid) if each.runtime == name), None)
    if not name or not result:
        raise Http404
    return _zip_download(f"run-{run.id.hex[:8]}", bundle(run, result))


@require_safe
def reduced(request: HttpRequest, run_id: UUID) -> HttpResponse:
    run = access.find(run_id)
    if not run.diagnosis or not (content := bytes(run.diagnosis.reproduction)):
        raise Http404
    if not access.may_have_reduced(request, run, run_id):
        raise Rejected("It holds the data of whoever started the run. Only they get it.", 403)
    return _zip_download(f"reduced-{run.id.hex[:8]}", content)


def _zip_download(name: str, content: bytes) -> HttpResponse:
    headers = {"Content-Disposition": f'attachment; filename="{name}.zip"'}
    return access.keep_private(HttpResponse(content, "application/zip", headers=headers))


@require_POST
def cancel(request: HttpRequest, run_id: UUID) -> HttpResponse:
    access.cancel(request, run_id)
    return redirect("run", run_id)


@require_POST
def delete(request: HttpRequest, run_id: UUID) -> HttpResponse:
    with suppress(Http404):  # The first request of a double click has deleted it.
        access.delete(request, run_id)
    messages.success(request, "The run is deleted.")
    return redirect("/")
