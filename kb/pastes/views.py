"""The paste box, and feedback on its answers."""

from contextlib import suppress
from typing import Any

from django.db import OperationalError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_http_methods, require_POST

from kb.accounts.limits import throttle
from kb.accounts.owners import owner
from kb.cases.models import Case
from kb.pastes.browsing import overview
from kb.pastes.examples import TITLES, example
from kb.pastes.excerpts import LONGEST_KEPT
from kb.pastes.models import Feedback, Hits
from kb.pastes.page import answer_context
from matcher.answer import Answer
from matcher.logs.types import UnreadableLog


def posted_version(request: HttpRequest) -> str:
    return request.POST.get("tvm_version", "").replace("\0", "").strip()[:40]


def posted_log(request: HttpRequest) -> str:
    # Browsers send each line end as two bytes, which must not count against the limit.
    return request.POST.get("log", "").replace("\r\n", "\n")


@require_http_methods(["GET", "HEAD", "POST"])
# With no-store, Back would ask to send the form again.
@cache_control(private=True, no_cache=True)
def paste_box(request: HttpRequest) -> HttpResponse:
    posted = request.method == "POST"
    text = posted_log(request) if posted else example(request.GET.get("example", ""))
    context: dict[str, Any] = {"tvm_version": posted_version(request)}
    status = 200
    if posted or text:
        throttle(request, "paste")
        file = request.FILES.get("file")
        try:
            context |= answer_context(
                request, file.read() if file else text, context["tvm_version"] or None
            )
        except UnreadableLog as error:
            context["problem"], status = str(error), error.status
        if posted and "answer" in context and "cancel" not in request.POST:
            _count_hits(context["answer"])
    if posted and request.headers.get("HX-Request"):
        return render(request, "pastes/_answer.html", context, status=status)
    context |= {
        "text": text if len(text) <= LONGEST_KEPT else "",
        "examples": TITLES,
        "overview": overview(),
    }
    return render(request, "pastes/home.html", context, status=status)


def _count_hits(answer: Answer) -> None:
    with suppress(OperationalError):  # Answer even if the disk is full.
        for slug in {each.matches[0].slug for each in answer.findings if each.verdict == "known"}:
            Hits.add(slug)


@require_POST
def feedback(request: HttpRequest, slug: str) -> HttpResponse:
    case = get_object_or_404(Case.objects.published().named(slug))
    throttle(request, "write")
    fixed = request.POST.get("word") == "fixed"
    Feedback.objects.update_or_create(case=case, visitor=owner(request), defaults={"fixed": fixed})
    name = "_thanks.html" if request.headers.get("HX-Request") else "thanks.html"
    context = {"case": case, "fixed": fixed, "can_send": "can_send" in request.POST}
    return render(request, f"pastes/{name}", context)
