"""The API's routes for runs."""

import base64
from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django.conf import settings
from django.core.files.base import ContentFile
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from ninja import File, Form, Router, Status, UploadedFile

from kb.accounts.access import require
from kb.accounts.limits import throttle
from kb.accounts.refusals import Refusal, Rejected
from kb.runs import access, wording
from kb.runs.attachments import Upload
from kb.runs.models import Diagnosis, Run, random_id
from kb.runs.schemas import Accepted, AttachmentIn, DiagnosisOut, MainResult, RunIn, RunOut
from kb.runs.submission import Submission, start

router = Router(tags=["Runs"], by_alias=True)
REFUSALS = dict.fromkeys((400, 401, 403, 404, 413, 422, 429), Refusal)


@router.post("/runs", response={202: Accepted, **REFUSALS}, summary="Queue a run")
def create_run(request: HttpRequest, body: RunIn) -> Status[Accepted]:
    require(request, "run")
    throttle(request, "run")
    return Status(202, accept(request, body, [_upload(each) for each in body.attachments or []]))


@router.post(
    "/runs/upload", response={202: Accepted, **REFUSALS}, summary="Queue a run with large files"
)
def upload_run(
    request: HttpRequest, body: Form[Submission], attachments: File[list[UploadedFile]]
) -> Status[Accepted]:
    require(request, "run")
    throttle(request, "run")
    return Status(202, accept(request, body, attachments))


@router.get("/runs/{run_id}", response={200: RunOut, **REFUSALS}, summary="Follow a run")
def get_run(request: HttpRequest, run_id: str, response: HttpResponse) -> dict[str, Any]:
    access.keep_private(response)
    return _describe(request, run_id)


@router.post("/runs/{run_id}/cancel", response={200: RunOut, **REFUSALS}, summary="Cancel a run")
def cancel_run(request: HttpRequest, run_id: str) -> dict[str, Any]:
    access.cancel(request, run_id)
    return _describe(request, run_id)


@router.delete("/runs/{run_id}", response={204: None, **REFUSALS}, summary="Delete a run")
def delete_run(request: HttpRequest, run_id: str) -> HttpResponse:
    access.delete(request, run_id)
    return HttpResponse(status=204)


def accept(request: HttpRequest, body: Submission, uploads: Sequence[Upload] = ()) -> Accepted:
    """Queue a run for a client of the API. Raises Rejected."""
    # Without an account or cookies, a key is the only proof of ownership.
    needs_key = settings.ACCESS != "local" and not request.user.is_authenticated
    run, warnings = start(request, body, uploads, key=random_id() if needs_key else None)
    url = request.build_absolute_uri(run.get_absolute_url())
    return Accepted(id=run.key or run.id, url=url, warnings=warnings)


def _upload(attachment: AttachmentIn) -> Upload:
    if bool(attachment.text) == bool(attachment.base64):
        raise Rejected("Give an attachment's content as either `text` or `base64`.")
    try:
        encoded = "".join(attachment.base64.split())
        content = attachment.text.encode() or base64.b64decode(encoded, validate=True)
    except ValueError as error:
        raise Rejected("An attachment's content is not valid text or base64.") from error
    return ContentFile(content, attachment.name)


def _describe(request: HttpRequest, run_id: str) -> dict[str, Any]:
    run = access.find(run_id)
    case = run.result.case
    return MainResult.from_orm(run.result).model_dump() | {
        "id": run_id,
        "url": request.build_absolute_uri(run.get_absolute_url()),
        "state": run.state,
        "position": run.position,
        "outcome": run.outcome,
        "headline": wording.headline(run).title if run.done else None,
        "detail": run.status,
        "fixed_in": case.content.fixed_in if case and case.revision else None,
        "steps": run.steps,
        "grid": run.grid,
        "diagnosis": _diagnosis(request, run, run_id),
        "assistant": run.assist,
        "expires_at": run.expires_at,
    }


def _diagnosis(request: HttpRequest, run: Run, run_id: str) -> DiagnosisOut | None:
    if not run.diagnose:
        return None
    stored = run.diagnosis or Diagnosis()
    # A client without an account proves ownership with the run's key.
    path = reverse("reduced_run", args=[run.pk if stored.found.reduced_is_public else UUID(run_id)])
    is_offered = run.done and stored.found.reduced and access.may_have_reduced(request, run, run_id)
    link = request.build_absolute_uri(path) if is_offered else None
    known = {"reduced_url": link, "facts": stored.facts, "reports": stored.reports}
    return DiagnosisOut.model_validate(stored.findings | known)
