"""Find reports: for a log's errors, for a link, or for words."""

from collections.abc import Sequence
from dataclasses import fields
from functools import lru_cache
from typing import Any

from django.db import connection

from kb.fresh import Fresh
from kb.reports.models import Report
from matcher.answer import ShownReport
from matcher.logs.types import LoggedError
from matcher.ranking.report_index import Embed, ReportIndex
from matcher.ranking.report_symptoms import symptoms_in, symptoms_of
from matcher.reports import STATES
from matcher.text.links import thread_key

MOST_SHOWN = 5
_MOST_WEIGHED = 20
_MOST_EMBEDDED = 2
"""Further errors of one log are matched without the model, to bound a paste's cost."""


COLUMNS = tuple(field.name for field in fields(ShownReport) if field.name != "why")


def reports_like(
    errors: Sequence[LoggedError], embed: Embed | None = None
) -> list[tuple[ShownReport, ...]]:
    """For each error, up to five reports of the same fault, the best first."""
    index = current_index()
    found = [
        index.like(symptoms_in(error), embed if place < _MOST_EMBEDDED else None)
        for place, error in enumerate(errors)
    ]
    rows = _rows([number for each in found for number, _ in each[:_MOST_WEIGHED]])
    answers = []
    for each in found:
        scored = [
            (match.score, ShownReport(**rows[number], why=match.why))
            for number, match in each[:_MOST_WEIGHED]
            if number in rows
        ]
        # Among about equally similar reports, those with a known outcome come first.
        scored.sort(key=lambda pair: -pair[0] - 0.02 * STATES.index(pair[1].state))
        answers.append(tuple(report for _, report in scored[:MOST_SHOWN]))
    return answers


def reports_at(link: str) -> tuple[ShownReport, ...]:
    """The report of the thread at this address, if there is one."""
    rows = Report.objects.filter(key=thread_key(link)).values(*COLUMNS)
    return tuple(ShownReport(**row, why=("It is the thread at this link.",)) for row in rows)


def search_reports(words: str, limit: int = MOST_SHOWN) -> list[ShownReport]:
    """The reports whose title, error or resolution has these words, the best first."""
    return [ShownReport(**row) for row in Report.objects.search(words).values(*COLUMNS)[:limit]]


def _rows(numbers: list[int]) -> dict[int, dict[str, Any]]:
    if not numbers:
        return {}
    with connection.cursor() as cursor:  # Building a QuerySet takes longer than the matching.
        cursor.execute(
            f"SELECT id, {', '.join(COLUMNS)} FROM reports_report WHERE id = ANY(%s)", [numbers]
        )
        return {pk: dict(zip(COLUMNS, row, strict=True)) for pk, *row in cursor.fetchall()}


def current_index() -> ReportIndex:
    """An index that knows every report committed so far. It costs one query."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT max(changed) FROM reports_report")
        return _index.get(cursor.fetchone())


def _read_index() -> ReportIndex:
    rows = Report.objects.values_list("state", "pk", "error", "frames", "title")
    return ReportIndex(
        {
            pk: _symptoms(error, tuple(frames), title)
            for _, pk, error, frames, title in sorted(rows, key=lambda row: -STATES.index(row[0]))
        }
    )


_symptoms = lru_cache(maxsize=50_000)(symptoms_of)  # A sync changes few reports at a time.
_index = Fresh(_read_index)
