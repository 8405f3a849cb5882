"""Store a paste, but only after its owner has seen exactly what will be stored."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from kb.accounts.limits import throttle
from kb.accounts.owners import owner, owns
from kb.accounts.refusals import refuse
from kb.accounts.repeats import once
from kb.cases.presenting import absolute_url
from kb.pastes.excerpts import kept_text
from kb.pastes.models import Paste
from kb.pastes.page import answer_context
from kb.pastes.views import posted_log, posted_version
from matcher.answer import Answer, ErrorLine
from matcher.logs.parse import read_log
from matcher.logs.redact import redact


@require_POST
@never_cache
@once
def share(request: HttpRequest) -> HttpResponse:
    throttle(request, "write")
    log = redact(kept_text(read_log(posted_log(request))))
    error = read_log(log).errors[0]
    paste = Paste(
        log=log,
        tvm_version=redact(posted_version(request))[:40],
        sent_in="send_in" in request.POST,
        headline=str(ErrorLine(error.type, error.message))[:300],
    )
    if "confirm" not in request.POST:
        return render(request, "pastes/preview.html", {"paste": paste})
    paste.owner = owner(request)
    paste.save()
    return redirect(paste)


@require_safe
@never_cache
def shared(request: HttpRequest, pk: str) -> HttpResponse:
    paste = get_object_or_404(Paste.objects.live(), pk=pk)
    throttle(request, "paste")
    context = answer_context(request, paste.log, paste.tvm_version or None)
    is_owner = owns(request, paste.owner)
    context |= {
        "paste": paste,
        "description": _description(context["answer"]),
        "can_send": is_owner and not paste.sent_in,
        "url": absolute_url(request, paste.get_absolute_url()),
        "may_delete": is_owner,
    }
    response = render(request, "pastes/shared.html", context)
    response["X-Robots-Tag"] = "noindex"
    return response


def _description(answer: Answer) -> str:
    """What a chat or a forum shows on the link's card."""
    if answer.leads_with_explanation and answer.explanation:
        return f"{answer.heading}: {' '.join(answer.explanation.text.split())}"
    if answer.verdict == "known":
        return f"{answer.heading}: {answer.matches[0].title}. {answer.matches[0].summary}"
    return f"{answer.heading}: {'; '.join(m.title for m in answer.claimed)}".removesuffix(": ")


@require_POST
def send_in(request: HttpRequest, pk: str) -> HttpResponse:
    paste = get_object_or_404(Paste.objects.live(), pk=pk)
    if not owns(request, paste.owner):
        return refuse(request, 403, "Only the browser that shared it can send it to the curators.")
    paste.sent_in = True
    paste.save(update_fields=["sent_in"])
    messages.success(request, "The curators can now read it.")
    return redirect(paste)


@require_POST
def delete(request: HttpRequest, pk: str) -> HttpResponse:
    pastes = Paste.objects.filter(pk=pk)  # Empty for the second request of a double click.
    if not all(owns(request, paste.owner) for paste in pastes):
        return refuse(request, 403, "Only the browser that shared it, or a curator, can delete it.")
    pastes.delete()
    messages.success(request, "The paste is deleted.")
    return redirect("home")
