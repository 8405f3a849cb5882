"""The page that ports one snippet."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from kb.accounts.limits import throttle
from kb.accounts.refusals import Rejected
from kb.porting.api import NEWEST, PortIn, port, runtime_with


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def page(request: HttpRequest) -> HttpResponse:
    snippet = request.POST.get("snippet", "").replace("\r\n", "\n")
    given = PortIn(snippet=snippet, to=request.POST.get("to", NEWEST), run=False)
    context: dict[str, Any] = {"given": given}
    status = 200
    if request.method == "POST":
        throttle(request, "run")
        try:
            context |= {"ported": port(request, given), "runtime": runtime_with(given.to)}
        except Rejected as rejected:
            context["reason"], status = str(rejected), rejected.status
    return render(request, "porting/port.html", context, status=status)
