import base64
import datetime
from typing import Literal
from uuid import UUID

from django.conf import settings
from django.core.files.base import ContentFile
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from ninja import Field, File, Form, Router, Schema, Status, UploadedFile

from kb.accounts.access import denial
from kb.accounts.limits import throttle, visitor
from kb.accounts.owners import owner
from kb.accounts.refusals import Refusal
from kb.runs import access, assistance, models, queue, wording
from kb.runs.attachments import Upload
from kb.runs.rejections import Rejected
from kb.runs.submission import TEXT_FIELDS, Submission, build, secrets_in
from matcher.answer import ShownReport
from matcher.casefiles.schema import Depth
from matcher.source.facts.fact import Fact
from runner.reproduce.diagnose.findings import Findings
from runner.reproduce.outcome import Checks, Outcome

router = Router(tags=["Runs"])


class AttachmentIn(Schema):
    name: str
    text: str = ""
    base64: str = Field("", description="The content of a binary file, instead of `text`.")


class RunFields(Schema):
    snippet: str = Field(
        "", description="Leave it out to run an attached model, or the case's own."
    )
    case: str | None = Field(None, description="The slug of the case that you suspect.")
    log: str | None = Field(None, description="The log of the error that you ask about.")
    patched: str | None = Field(None, description="The whole source with your edit in it.")
    runtime: str | None = Field(None, description="A runtime's name, or `all` for a grid.")
    tvm_version: str | None = Field(None, description="Your TVM, if the log does not say.")
    target: str | None = Field(None, description="For Relay text, if the log does not say.")
    diagnose: bool = Field(False, description="Also find the node, the pass and the release.")
    assist: bool = Field(False, description="Ask the site's model. It needs a snippet or a log.")
    refuse_secrets: bool = Field(True, description="Set it to false to keep what seems a secret.")


class RunIn(RunFields):
    attachments: list[AttachmentIn] | None = None


class RunLink(Schema):
    id: UUID = Field(description="Without an account, this is your key to the run: share `url`.")
    url: str


class Accepted(RunLink):
    warnings: list[str]


class Step(Schema):
    label: str
    runtime: str
    exit_code: int | None
    stdout: str
    stderr: str
    depth: Depth | None
    seconds: float | None


class Cell(Schema):
    runtime: str
    tvm_version: str
    outcome: Outcome
    depth: Depth | None
    detail: str
    error: str
    case: str | None
    repairs: list[str]
    next_error: str
    next_case: str | None
    patch: str | None


class FixOut(Schema):
    key: str
    title: str
    cost: str


class DiagnosisOut(Findings):
    reduced_url: str | None = Field(description="A zip file of the smallest reproduction.")
    facts: list[Fact]
    reports: list[ShownReport]


class AssistantOut(Schema):
    model: str
    text: str = Field("", description="The model's own words, which nothing has checked.")
    problem: str = Field("", description="Why there is no text, once the run is done.")


class RunOut(RunLink):
    state: Literal["queued", "running", "done"]
    position: int | None
    outcome: Outcome | None
    headline: str | None = Field(description="The title of the run's page, once it is done.")
    depth: Depth | None
    checks: Checks | None = Field(description="What the code's own assertions said.")
    detail: str
    runtime: str | None
    error: str | None
    case: str | None
    fixed_in: str | None = Field(description="The release that fixed the case's fault.")
    fix: FixOut | None
    patch: str | None = Field(description="Applies to the snippet as it was sent.")
    fix_patch: str | None = Field(description="The same, with only the fix and the renames.")
    source: str | None = Field(description="The snippet after its repairs.")
    fix_diff: str | None = Field(description="Applies to `source`: the fix alone.")
    repairs: list[str]
    next_error: str | None
    next_case: str | None
    steps: list[Step]
    grid: list[Cell]
    diagnosis: DiagnosisOut | None = Field(description="What has been found so far, if asked for.")
    assistant: AssistantOut | None
    expires_at: datetime.datetime


REFUSALS = dict.fromkeys((400, 401, 403, 404, 413, 422, 429), Refusal)


@router.post("/runs", response={202: Accepted, **REFUSALS}, summary="Queue a run")
def create_run(request: HttpRequest, body: RunIn) -> HttpResponse | Status[Accepted]:
    if refusal := denial(request, "run") or throttle(request, "run"):
        return refusal
    try:
        return Status(202, start(request, body, [_upload(one) for one in body.attachments or []]))
    except Rejected as rejected:
        return access.refuse_run(request, rejected)


@router.post(
    "/runs/upload", response={202: Accepted, **REFUSALS}, summary="Queue a run with large files"
)
def upload_run(
    request: HttpRequest, body: Form[RunFields], attachments: File[list[UploadedFile]]
) -> HttpResponse | Status[Accepted]:
    if refusal := denial(request, "run") or throttle(request, "run"):
        return refusal
    try:
        return Status(202, start(request, body, list(attachments)))
    except Rejected as rejected:
        return access.refuse_run(request, rejected)


@router.get(
    "/runs/{run_id}", response={200: RunOut, **REFUSALS}, summary="Follow a run", by_alias=True
)
def get_run(request: HttpRequest, run_id: str, response: HttpResponse) -> RunOut:
    access.keep_private(response)
    return _describe(request, run_id)


@router.post(
    "/runs/{run_id}/cancel",
    response={200: RunOut, **REFUSALS},
    summary="Cancel a run",
    by_alias=True,
)
def cancel_run(request: HttpRequest, run_id: str) -> HttpResponse | RunOut:
    return access.cancel(request, run_id) or _describe(request, run_id)


@router.delete("/runs/{run_id}", response={204: None, **REFUSALS}, summary="Delete a run")
def delete_run(request: HttpRequest, run_id: str) -> HttpResponse:
    return access.delete(request, run_id) or HttpResponse(status=204)


def start(request: HttpRequest, body: RunFields, uploads: list[Upload]) -> Accepted:
    """Queue a run. Raises Rejected."""
    texts = body.model_dump(include=set(TEXT_FIELDS), exclude_none=True)
    run, uploads = build(
        Submission(**texts, attachments=uploads, diagnose=body.diagnose, assist=body.assist)
    )
    if body.assist:
        assistance.allow(request, run, uploads)
    warnings = secrets_in(run, uploads)
    if warnings and body.refuse_secrets:
        raise Rejected(
            " ".join([*warnings, "Nothing was kept. Take it out, or set refuse_secrets to false."])
        )
    run.visitor, run.owner = visitor(request), owner(request)
    if settings.ACCESS != "local" and not request.user.is_authenticated:
        run.key = models.random_id()  # Without cookies, this key is the only proof of ownership.
    queue.admit(run, uploads)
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


def _describe(request: HttpRequest, run_id: str) -> RunOut:
    run = access.find(run_id)
    result, case = run.result, run.result.case
    optional = ("depth", "checks", "runtime", "error", "patch", "source", "fix_diff", "next_error")
    fields = {name: getattr(run, name) for name in ("state", "position", "expires_at")}
    fields |= {name: getattr(result, name) or None for name in (*optional, "fix_patch")}
    return RunOut.model_validate(
        fields
        | {
            "id": UUID(run_id),
            "url": request.build_absolute_uri(run.get_absolute_url()),
            "outcome": run.outcome or None,
            "headline": wording.headline(run)[0] if run.done else None,
            "detail": run.status,
            "case": case.slug if case else None,
            "fixed_in": (case.content.fixed_in or None) if case and case.revision else None,
            "fix": result.fix,
            "repairs": result.repairs,
            "next_case": result.next_case.slug if result.next_case else None,
            "steps": [_step(step) for step in run.steps.all()],
            "grid": [_cell(each) for each in run.grid],
            "diagnosis": _diagnosis(request, run, run_id),
            "assistant": run.assist or None,
        }
    )


def _diagnosis(request: HttpRequest, run: models.Run, run_id: str) -> DiagnosisOut | None:
    if not run.diagnose:
        return None
    stored = run.diagnosis or models.Diagnosis()
    # A client without an account proves ownership with the run's key.
    path = reverse("reduced_run", args=[run.pk if stored.found.reduced_is_public else UUID(run_id)])
    is_offered = run.done and stored.found.reduced and access.may_have_reduced(request, run, run_id)
    link = request.build_absolute_uri(path) if is_offered else None
    known = {"reduced_url": link, "facts": stored.facts, "reports": stored.reports}
    return DiagnosisOut.model_validate(stored.findings | known)


def _step(step: models.Step) -> dict[str, object]:
    fields = {name: getattr(step, name) for name in Step.model_fields}
    seconds = None if step.exit_code is None else step.seconds
    return fields | {"depth": step.depth or None, "seconds": seconds}


def _cell(result: models.RuntimeResult) -> dict[str, object]:
    return {name: getattr(result, name) for name in Cell.model_fields} | {
        "depth": result.depth or None,
        "patch": result.patch or None,
        "case": result.case.slug if result.case else None,
        "next_case": result.next_case.slug if result.next_case else None,
    }
