"""The list of a visitor's own pastes and runs."""

from django.core.paginator import Paginator
from django.db.models import OuterRef, Subquery
from django.db.models.functions import Left
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from kb.accounts.owners import own_names
from kb.pastes.models import Paste
from kb.runs.access import keep_private
from kb.runs.models import Run, RuntimeResult

_ROWS = 30


@require_safe
def yours(request: HttpRequest) -> HttpResponse:
    names = own_names(request)
    error = RuntimeResult.objects.filter(run=OuterRef("pk"), main=True).values("error")[:1]
    runs = Run.objects.live().filter(owner__in=names).defer("snippet", "edit", "log", "files")
    lists = {
        "runs": runs.annotate(error=Subquery(error), opening=Left("snippet", 200)),
        "pastes": Paste.objects.live().filter(owner__in=names).defer("log"),
    }
    pages = {
        name: Paginator(rows.order_by("-created"), _ROWS).get_page(request.GET.get(name))
        for name, rows in lists.items()
    }
    return keep_private(render(request, "pastes/yours.html", pages))
