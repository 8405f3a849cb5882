"""POST /match: a log in, its verdict out."""

import json
from typing import Any

from django.http import HttpRequest, HttpResponse
from ninja import Field, Router
from pydantic import BaseModel

from kb.accounts.limits import throttle
from kb.accounts.refusals import Refusal, refuse
from kb.cases.presenting import site_url
from kb.pastes.answering import consult
from matcher import replies
from matcher.answer import Answer

router = Router(tags=["Matching"])


class MatchIn(BaseModel):
    log: str = Field(description="The log as printed, 5 MB at most; or a link to a thread.")
    tvm_version: str | None = Field(None, max_length=40, pattern=r"^[^\x00]*$")


_BODIES = {
    "application/json": {"schema": MatchIn.model_json_schema()},
    "text/plain": {"schema": {"type": "string"}},
}


@router.post(
    "/match",
    response={200: Answer, frozenset({400, 401, 403, 413, 429}): Refusal, 422: dict[str, Any]},
    openapi_extra={"requestBody": {"required": True, "content": _BODIES}},
    operation_id="match",
)
def match(
    request: HttpRequest,
    tvm_version: str | None = None,
    full: bool = False,
    render: replies.Form | None = None,
) -> HttpResponse:
    """Answer a log. Nothing is stored."""
    throttle(request, "paste")
    log: bytes | str = request.body
    try:
        if request.content_type == "application/json":
            question = MatchIn.model_validate(json.loads(log))
            log, tvm_version = question.log, question.tvm_version or tvm_version
    except (ValueError, RecursionError):
        return refuse(request, 400, 'Send JSON such as {"log": "..."}, or the log as text/plain.')
    version = (tvm_version or "").replace("\0", "")[:40] or None
    answer = consult(log, version, site_url(request), full or render is not None)
    if render:
        answer.rendered = replies.render(answer, render)
    return HttpResponse(answer.as_json(), content_type="application/json")
