"""The clusters of reports that no case answers: where a new case helps most people."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from kb.accounts.access import requires
from kb.reports.lookup import COLUMNS, current_index
from kb.reports.models import Report
from kb.search.answers import answer
from matcher.logs.types import UnreadableLog

_SHOWN = 40
_MOST_TRIED = 400
_REPORTS_SHOWN = 10


@requires("curate")
def gaps(request: HttpRequest) -> HttpResponse:
    return render(request, "curation/gaps.html", {"clusters": list(islice(_unanswered(), _SHOWN))})


def _unanswered() -> Iterator[tuple[int, list[Report]]]:
    """Each cluster's size and its newest reports, the largest first."""
    for numbers in current_index().clusters()[:_MOST_TRIED]:
        reports = list(Report.objects.filter(pk__in=numbers).only(*COLUMNS)[:_REPORTS_SHOWN])
        with suppress(UnreadableLog):
            if reports and not answer(reports[0].error).findings[0].claimed:
                yield len(numbers), reports
