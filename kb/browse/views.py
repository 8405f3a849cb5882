"""The list of cases, with its search and filters."""

from typing import Any, get_args

from django import forms
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from kb.accounts.limits import throttle
from kb.browse.searching import LONGEST_QUERY, search_for
from kb.cases.models import Case
from matcher.casefiles.schema import EVIDENCE_ORDER, Category

PAGE_SIZE = 50


class Filters(forms.Form):
    q = forms.CharField(required=False, max_length=LONGEST_QUERY)
    category = forms.SlugField(required=False)
    evidence = forms.SlugField(required=False)
    target = forms.SlugField(required=False)


@require_safe
def case_list(request: HttpRequest) -> HttpResponse:
    filters = Filters(request.GET)
    everything = Case.objects.published().select_related(None).defer("prose", "document")
    cases = everything if filters.is_valid() else everything.none()
    chosen = filters.cleaned_data
    cases = cases.filter(
        **{key: chosen[key] for key in ("category", "evidence") if chosen.get(key)}
    )
    if chosen.get("target"):
        cases = cases.filter(targets__contains=[chosen["target"]])
    context: dict[str, Any] = {"q": request.GET.get("q", ""), "longest": LONGEST_QUERY}
    listed: QuerySet[Case] | list[Case] = cases
    if words := chosen.get("q"):
        throttle(request, "paste")
        order, context["reports"] = search_for(words)
        listed = sorted(cases.filter(pk__in=order), key=lambda case: order[case.pk])
    targets = {target for row in everything.values_list("targets", flat=True) for target in row}
    options = {
        "category": get_args(Category),
        "evidence": EVIDENCE_ORDER,
        "target": sorted(targets),
    }
    context |= {
        "page": Paginator(listed, PAGE_SIZE).get_page(request.GET.get("page")),
        "selects": [(name, values, chosen.get(name)) for name, values in options.items()],
    }
    return render(request, "cases/list.html", context)
