"""Check what a visitor sent, and make a queued run of it."""

import hashlib
import json
import re
from collections.abc import Sequence
from typing import Annotated, Any

from django.http import HttpRequest
from ninja import Field, Schema
from pydantic import BeforeValidator

from kb.accounts.limits import visitor
from kb.accounts.owners import owner
from kb.accounts.refusals import Rejected
from kb.cases.models import Case, Revision
from kb.runs import assistance, attachments, queue
from kb.runs.attachments import Upload
from kb.runs.models import EVERY_RUNTIME, Run
from matcher.logs.credentials import without_secrets
from matcher.logs.parse import read_log
from matcher.logs.redact import redact
from matcher.logs.secret_check import secret_warnings
from matcher.logs.types import LogTooLarge, UnreadableLog
from matcher.text.decoding import UNICODE, decode
from matcher.text.notebooks import read_notebook
from runner.reproduce.diagnose.scripts import model_script, models_in
from runner.reproduce.same_failure import headline
from runner.sandbox.limits import MIB

MAX_SNIPPET_BYTES = 200 * 1024
MAX_SNIPPET_LINES = 5000  # The time for a diff grows faster than the line count.
MAX_NOTEBOOK_BYTES = 16 * MIB


Text = Annotated[str, BeforeValidator(lambda text: "" if text is None else text, str | None)]
"""A text that the API may also send as null."""


class Submission(Schema):
    """The fields of a run's form, and of the API's request."""

    snippet: str = Field(
        default="", description="Leave it out to run an attached model, or the case's own."
    )
    case: Text = Field(default="", description="The slug of the case that you suspect.")
    log: Text = Field(default="", description="The log of the error that you ask about.")
    patched: Text = Field(default="", description="The whole source with your edit in it.")
    runtime: Text = Field(default="", description="A runtime's name, or `all` for a grid.")
    tvm_version: Text = Field(default="", description="Your TVM, if the log does not say.")
    target: Text = Field(default="", description="For Relay text, if the log does not say.")
    diagnose: bool = Field(
        default=False, description="Also find the node, the pass and the release."
    )
    assist: bool = Field(
        default=False, description="Ask the site's model. It needs a snippet or a log."
    )
    refuse_secrets: bool = Field(
        default=True, description="Set it to false to keep what seems a secret."
    )


class HoldsSecret(Rejected):
    def __init__(self, warnings: list[str]) -> None:
        advice = "Nothing was kept. Take it out, or set refuse_secrets to false."
        super().__init__(" ".join([*warnings, advice]))
        self.warnings = warnings


def start(
    request: HttpRequest, given: Submission, uploads: Sequence[Upload] = (), **fields: Any
) -> tuple[Run, list[str]]:
    """Queue a visitor's run, with any further ``fields`` of its row. Raises Rejected.

    Also returns the warnings about secrets that the visitor chose to keep.
    """
    run, uploads = build(given, uploads, visitor=visitor(request), owner=owner(request), **fields)
    warnings = _secrets_in(run, uploads)
    if given.assist:
        assistance.allow(request, run, warnings)
    if warnings and given.refuse_secrets:
        raise HoldsSecret(warnings)
    return queue.admit(run, uploads), warnings


def build(given: Submission, sent: Sequence[Upload], **fields: Any) -> tuple[Run, list[Upload]]:
    """The run, not yet saved, and the files to store with it. Raises Rejected."""
    attachments.check(sent)
    snippet, uploads = given.snippet, list(sent)
    notebooks = [each for each in uploads if (each.name or "").lower().endswith(".ipynb")]
    if not snippet.strip() and notebooks:
        snippet = _notebook_text(notebooks)
        uploads.remove(notebooks[0])
    run = Run(
        snippet=_code(snippet, "snippet"),
        edit=_code(given.patched, "patched snippet") if given.patched.strip() else "",
        asked_runtime=given.runtime,
        asked_version=_storable(given.tvm_version)[:100],
        target=_storable(given.target)[:500],
        attached=[upload.name or "" for upload in uploads],
        diagnose=given.diagnose,
        **fields,
    )
    if run.edit.strip() == run.snippet.strip():
        run.edit = ""
    if not run.snippet.strip() and (models := models_in(run.attached)):
        if models[1:]:
            raise Rejected("Attach one ONNX model, or paste the code that is to run.")
        run.snippet, run.edit, run.diagnose = model_script(run.attached), "", True
    if given.case:
        run.asked_case = Case.objects.visible().named(_storable(given.case)).first()
        if run.asked_case is None:
            raise Rejected("There is no such case.")
    if not run.snippet.strip() and given.assist and given.log.strip():
        run.snippet = ""  # A question about a log alone.
    elif not run.snippet.strip():
        reproduction = run.asked_case.content.reproduction if run.asked_case else None
        if reproduction is None:
            advice = "Paste the code that fails, or attach a model as an unpacked .onnx file."
            raise Rejected(f"The snippet is empty. {advice}")
        run.snippet = reproduction.code
    if given.runtime and given.runtime not in (names := [*queue.runtime_names(), EVERY_RUNTIME]):
        raise Rejected(f"There is no such runtime. Choose from {', '.join(names)}.")
    if given.log.strip():
        try:
            reading = read_log(given.log)
        except UnreadableLog as error:
            raise Rejected(str(error), 413 if isinstance(error, LogTooLarge) else 422) from error
        run.log = _storable(without_secrets("\n".join(reading.lines)))
        run.asked_error = _storable(redact(headline(reading.errors[0])))
        run.asked_version = run.asked_version or (reading.tvm_version or "")[:100]
        run.target = run.target or _storable(without_secrets(reading.target or ""))[:500]
    return run, uploads


def _secrets_in(run: Run, uploads: Sequence[Upload]) -> list[str]:
    """A warning for each input that is stored unredacted and seems to hold a secret."""
    texts = {"snippet": run.snippet, "edit": run.edit, "target": run.target}
    files = {upload.name or "": upload.file for upload in uploads if upload.file}
    return secret_warnings(texts | {"version": run.asked_version}, files)


def submit_verification(revision: Revision, curator: str) -> Run:
    """Queue a curator's verification of a revision, published or not."""
    reproduction = revision.content.reproduction if revision.digest else None
    if reproduction is None:
        raise Rejected("Only a complete case with a reproduction can be verified.")
    run = Run(visitor=curator, snippet=reproduction.code, verifies=revision)
    run.digest = hashlib.sha256(f"{revision.pk} {revision.digest}".encode()).hexdigest()
    return queue.admit(run, ())


def _notebook_text(notebooks: Sequence[Upload]) -> str:
    if len(notebooks) > 1:
        raise Rejected("Attach one notebook, or paste the code that is to run.")
    if notebooks[0].size > MAX_NOTEBOOK_BYTES:
        most = f"{MAX_NOTEBOOK_BYTES // MIB} MB"
        raise Rejected(f"A notebook can be {most} at most. Clear its outputs first.", 413)
    text = decode(b"".join(notebooks[0].chunks()), UNICODE) or ""
    if not read_notebook(text):
        raise Rejected(f"{notebooks[0].name} is not a whole notebook with code cells.")
    return text


def _storable(text: str) -> str:
    return text.encode(errors="replace").decode().replace("\0", "")


def _code(text: str, what: str) -> str:
    """The code to store. For a notebook, that is its code cells without their outputs."""
    if cells := read_notebook(text):
        kept = [{"cell_type": "code", "source": cell.source.splitlines(True)} for cell in cells]
        text = json.dumps({"cells": kept}, indent=1, ensure_ascii=False)
    text = re.sub(r"\r(?!\n)", "\n", text)  # Python, too, takes a lone CR for a line's end.
    if "\0" in text:
        raise Rejected(f"The {what} is not text: it holds NUL characters.")
    if (
        len(text.encode(errors="replace")) > MAX_SNIPPET_BYTES
        or len(text.splitlines()) > MAX_SNIPPET_LINES
    ):
        most = f"{MAX_SNIPPET_BYTES // 1024} KB or {MAX_SNIPPET_LINES} lines"
        raise Rejected(f"The {what} is over {most}. Cut it down to what gives the error.", 413)
    return _storable(text)
