"""GET /search: cases, notes and reports for some words."""

from typing import Any

from django.http import HttpRequest
from ninja import Field, Query, Router, Schema

from kb.accounts.limits import throttle
from kb.accounts.refusals import Refusal
from kb.browse.searching import LONGEST_QUERY, search_for
from kb.cases.models import Case
from kb.cases.presenting import site_url
from kb.notes.lookup import search_notes
from matcher.answer import ShownReport
from matcher.casefiles.values import in_plain_text

router = Router(tags=["Search"])
MOST_EACH = 5


class SearchQuery(Schema):
    q: str = Field(min_length=1, max_length=LONGEST_QUERY, pattern=r"^[^\x00]*$")


class SearchItem(Schema):
    name: str = Field(description="A case's slug, or the place that a note is about.")
    text: str
    url: str


class SearchOut(Schema):
    cases: list[SearchItem]
    notes: list[SearchItem]
    reports: list[ShownReport]


@router.get(
    "/search",
    response={200: SearchOut, frozenset({401, 429}): Refusal, 422: dict[str, Any]},
    operation_id="search",
)
def search(request: HttpRequest, words: Query[SearchQuery]) -> SearchOut:
    """The best five of each."""
    throttle(request, "paste")
    return found(words.q, site_url(request))


def found(words: str, site: str) -> SearchOut:
    order, reports = search_for(words[:LONGEST_QUERY])
    cases = Case.objects.in_bulk(list(order)[:MOST_EACH])
    return SearchOut(
        cases=[
            SearchItem(
                name=case.slug,
                text=f"{case.title}. {case.summary}",
                url=site + case.get_absolute_url(),
            )
            for case in sorted(cases.values(), key=lambda case: order[case.pk])
        ],
        notes=[
            SearchItem(name=note.address, text=in_plain_text(note.whole_text), url=site + note.url)
            for note in search_notes(words[:LONGEST_QUERY])[:MOST_EACH]
        ],
        reports=reports,
    )
