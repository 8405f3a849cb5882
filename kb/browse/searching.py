"""The cases and reports for what someone typed or pasted into a search box."""

from contextlib import suppress
from uuid import UUID

from kb.cases.models import Case
from kb.reports.lookup import MOST_SHOWN, reports_like, search_reports
from kb.search.answers import answer, similar_cases
from matcher.answer import ShownReport
from matcher.logs.types import UnreadableLog

LONGEST_QUERY = 1000
_MOST_ALIKE = 10


def search_for(words: str) -> tuple[dict[UUID, int], list[ShownReport]]:
    """Returns the rank of each case that was found, by id, and the matching reports."""
    offered: list[UUID] = []
    claimed = False
    reports: list[ShownReport] = []
    with suppress(UnreadableLog):
        finding = answer(words).findings[0]
        offered = [match.case.pk for match in finding.matches]
        claimed = finding.claimed
        reports += reports_like([finding.error])[0]
    worded = list(Case.objects.published().search(words).values_list("pk", flat=True)[:500])
    alike = [] if claimed else [match.case.pk for match in similar_cases(words, _MOST_ALIKE)]
    links = {report.url for report in reports}
    reports += (report for report in search_reports(words) if report.url not in links)
    order = dict.fromkeys((*offered, *worded, *alike))
    return {pk: place for place, pk in enumerate(order)}, reports[:MOST_SHOWN]
