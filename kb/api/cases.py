"""GET /cases: the catalogue, and one case in full."""

from typing import Any

from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, Query, Router, Schema

from kb.accounts.refusals import Refusal
from kb.cases.models import Case
from kb.cases.presenting import absolute_url, show, site_url
from matcher.answer import ShownCase

router = Router(tags=["Cases"])
LARGEST_PAGE = 1000


class Paging(Schema):
    limit: int = Field(100, ge=0, description=f"At most {LARGEST_PAGE} are returned.")
    offset: int = Field(0, ge=0, le=2**31)


class CaseItem(Schema):
    slug: str
    title: str
    evidence: str
    url: str


class CasePage(Schema):
    count: int
    items: list[CaseItem]


@router.get(
    "/cases", response={200: CasePage, 401: Refusal, 422: dict[str, Any]}, operation_id="list_cases"
)
def list_cases(request: HttpRequest, paging: Query[Paging]) -> dict[str, Any]:
    """The published cases, by slug."""
    cases = Case.objects.published().select_related(None).order_by("slug")
    page = cases[paging.offset : paging.offset + min(paging.limit, LARGEST_PAGE)]
    return {"count": cases.count(), "items": [_item(request, case) for case in page]}


@router.get(
    "/cases/{slug:slug}",
    response={200: ShownCase, frozenset({401, 404}): Refusal},
    operation_id="get_case",
)
def get_case(request: HttpRequest, slug: str, tvm_version: str | None = None) -> ShownCase:
    """One case, under its slug or an earlier one. Prose is Markdown."""
    return shown(slug, tvm_version, site_url(request))


def shown(slug: str, tvm_version: str | None, site: str) -> ShownCase:
    found = get_object_or_404(Case.objects.named(slug))
    case = found.merged_into or found
    if case.status == Case.Status.DRAFT:
        raise Http404
    return show(case, tvm_version, site=site)


def _item(request: HttpRequest, case: Case) -> dict[str, str]:
    url = absolute_url(request, case.get_absolute_url())
    return {"slug": case.slug, "title": case.title, "evidence": case.evidence, "url": url}
