"""The panel beside the editor: preview, likely duplicates, and a test against a log."""

import re
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls.converters import UUIDConverter
from django.views.decorators.http import require_POST
from pydantic import ValidationError

from kb.accounts.access import requires
from kb.accounts.limits import throttle
from kb.cases.models import Case
from kb.curation.breadth import breadth_of, content_for_matching
from kb.curation.editor_form import EditorForm
from kb.origins.wordings import wordings_of
from kb.search.answers import similar_cases
from matcher.casefiles.schema import Cues, Message
from matcher.logs.parse import read_log
from matcher.logs.signs import lacks_sign
from matcher.logs.types import LogTooLarge, UnreadableLog
from matcher.ranking.message_match import holds


@require_POST
@requires("propose")
def preview(request: HttpRequest) -> HttpResponse:
    throttle(request, "paste")
    editor = EditorForm(posted=request.POST)
    data = editor.data() if editor.is_valid() else {}
    texts = [message["text"][:2000] for message in data.get("messages", []) if "text" in message]
    context = {
        "data": data,
        "diff": editor.diff,
        "duplicates": _duplicates([*texts[:3], data.get("title", "")], request.POST.get("case")),
        "wordings": [found for found in map(wordings_of, texts[:4]) if found],
        **_test(data, request.POST.get("test_log", ""), request.POST.get("case")),
    }
    name = "_preview.html" if request.headers.get("HX-Request") else "preview.html"
    return render(
        request, f"curation/{name}", context, status=413 if context.get("too_large") else 200
    )


def _duplicates(texts: list[str], own: str | None) -> list[Case]:
    found = (match for text in texts if text for match in similar_cases(text, 4))
    best = {m.case.pk: m for m in sorted(found, key=lambda m: m.score) if str(m.case.pk) != own}
    return [match.case for match in sorted(best.values(), key=lambda m: -m.score)[:3]]


def _test(data: dict[str, Any], log: str, own: str | None) -> dict[str, Any]:
    """Show what the messages match in this log, in other cases' errors and in the reports."""
    try:
        content = content_for_matching(
            messages=tuple(Message(**message) for message in data.get("messages", [])),
            cues=Cues(**data.get("cues", {})),
            examples=tuple(data.get("examples", ())),
        )
    except ValidationError:
        return {"untestable": "A message or its range of releases is not valid."}
    cases = Case.objects.filter(pk=own) if own and re.fullmatch(UUIDConverter.regex, own) else ()
    found: dict[str, Any] = {"breadth": breadth_of(content, *cases)}
    try:
        errors = read_log(log).errors if log.strip() else ()
    except UnreadableLog as problem:
        return found | {"untestable": str(problem), "too_large": isinstance(problem, LogTooLarge)}
    cued = bool(content.cues.requires)
    tested = [(each, holds(content, each) and (cued or not lacks_sign(each))) for each in errors]
    return found | {"tested": tested}
