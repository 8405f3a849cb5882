"""Whether a case's messages are too broad, by this site's other cases and its reports."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from django.urls import reverse

from kb.cases.models import Case, Revision
from kb.cases.rendering import wording
from kb.cases.revising import Refused
from kb.reports.models import Report
from matcher.casefiles.schema import CaseContent
from matcher.ranking.breadth import Breadth, Sample, measure

_MOST_TRIED = 2000
"""The most cases, and the most reports, to try. That is enough to show a broad message."""


def content_for_matching(**fields: Any) -> CaseContent:
    """An unchecked case with only the fields that decide a match: messages, cues and examples."""
    return CaseContent.model_construct(title="", summary="", cause="", fixes=(), **fields)


def breadth_of(content: CaseContent, *own: Case) -> Breadth:
    return measure(content, _samples(own))


def require_narrow(content: CaseContent, case: Case, *merged: Case) -> None:
    """Refuse messages that are too broad or too slow, unless they are already published."""
    if case.revision and _matching(case.content) == _matching(content):
        return
    if problems := breadth_of(content, case, *merged).problems:
        raise Refused(" ".join(problems))


def flagged() -> Iterator[tuple[Case, str]]:
    """The published cases that the editor would refuse, with the reasons. An import allows them."""
    for case in Case.objects.published():
        revision = case.revision
        if revision and case.is_teams and (reasons := _reasons(revision, revision.digest)):
            yield case, reasons


@lru_cache(maxsize=1024)
def _reasons(revision: Revision, digest: str) -> str:
    return " ".join(measure(revision.content).problems)


def _matching(content: CaseContent) -> object:
    return content.messages, content.cues, content.examples


def _samples(own: tuple[Case, ...]) -> Iterator[Sample]:
    others = Case.objects.published().exclude(pk__in=[case.pk for case in own])
    rows = others.values_list("slug", "title", "revision__data__messages")[:_MOST_TRIED]
    for slug, title, messages in rows:
        url = reverse("case", args=[slug])
        for message in messages:
            text = wording(message["text"])
            yield Sample("case", f"{message.get('type', '')}: {text}".lstrip(": "), title, url)
    for error, title, url in Report.objects.values_list("error", "title", "url")[:_MOST_TRIED]:
        yield Sample("report", error, title, url)
