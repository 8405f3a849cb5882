"""Match a log with this site's cases, and give a verdict for each error."""

import gc
from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import dataclass, field

from django.db import connection
from django.db.models import QuerySet

from kb.cases.models import Case
from kb.search.embedder import current_model
from kb.search.snapshot import current_matcher
from matcher.logs.parse import read_log
from matcher.logs.types import LoggedError, Reading
from matcher.ranking.verdicts import Judgement, Ranked, Verdict
from matcher.text.links import thread_key

_MOST_PRELOADED = 1000
_loaded: dict[str, Case] = {}
"""The cases that this process has read, by id."""


@dataclass(frozen=True)
class CaseMatch:
    case: Case
    score: float
    why: tuple[str, ...]
    values: Mapping[str, str] = field(default_factory=dict, hash=False)
    """What each ``<*name>`` of the case's message stands for, in the log's own spelling."""


@dataclass(frozen=True)
class JudgedError:
    error: LoggedError
    verdict: Verdict
    matches: tuple[CaseMatch, ...]
    other_causes: frozenset[str] = frozenset()
    """The keys of the threads that are cited by cases which the log rules out."""
    doubted: bool = False
    """One case has the message, but is only ``similar``: the facts point to another cause."""

    @property
    def claimed(self) -> bool:
        return self.verdict in ("known", "several")


@dataclass(frozen=True)
class JudgedLog:
    reading: Reading
    findings: tuple[JudgedError, ...]
    """Best first, and never empty."""
    tvm_version: str | None
    lexical_only: bool
    """The model is missing, or its vectors are still being built."""


def answer(log: bytes | str, tvm_version: str | None = None) -> JudgedLog:
    """Judge a log. Raises UnreadableLog for input that holds no log."""
    reading = read_log(log)
    version = tvm_version or reading.tvm_version
    matcher = current_matcher()
    judged = matcher.judge_log(reading, version)
    ids = [each.case for _, judgement in judged for each in judgement.ranked]
    cases = _cases([*ids, *(case for _, judgement in judged for case in judgement.ruled_out)])
    findings = tuple(_finding(error, judgement, cases) for error, judgement in judged)
    lexical_only = matcher.neighbours is None or current_model() is None
    return JudgedLog(reading, findings, version, lexical_only)


def similar_cases(text: str, limit: int = 5) -> list[CaseMatch]:
    """Published cases that resemble a message, a template or a description."""
    ranked = current_matcher().resembling(text)[:limit]
    return list(_matches(ranked, _cases(each.case for each in ranked)))


def warm() -> None:
    """Load the index, the cases and the model before a fork, so that the workers share them."""
    current_matcher()
    _load(Case.objects.published()[:_MOST_PRELOADED])
    if not connection.in_atomic_block:
        connection.close()
    # The garbage collector writes to every object that it visits, which would unshare their pages.
    gc.collect()
    gc.freeze()


def _cases(wanted: Iterable[str]) -> dict[str, Case]:
    ids = list(set(wanted))
    if not ids:
        return {}
    # Plain SQL and a cache, since loading a case takes longer than matching it does.
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT id::text, updated FROM cases_case WHERE id = ANY(%s::uuid[]) AND status = %s",
            [ids, Case.Status.PUBLISHED.value],
        )
        updated = dict(cursor.fetchall())
    if stale := [pk for pk in updated if pk not in _loaded or _loaded[pk].updated != updated[pk]]:
        _load(Case.objects.filter(pk__in=stale))
    return {pk: copy(_loaded[pk]) for pk in updated if pk in _loaded}


def _load(cases: QuerySet[Case]) -> None:
    whole = cases.select_related("revision").prefetch_related("verifications")
    _loaded.update({str(case.pk): case for case in whole.defer("prose", "document")})


def _matches(ranked: Iterable[Ranked], cases: dict[str, Case]) -> tuple[CaseMatch, ...]:
    return tuple(
        CaseMatch(cases[r.case], r.score, r.why, r.values) for r in ranked if r.case in cases
    )


def _finding(error: LoggedError, judgement: Judgement, cases: dict[str, Case]) -> JudgedError:
    matches = _matches(judgement.ranked, cases)
    other_causes = frozenset(
        thread_key(source.url)
        for case in judgement.ruled_out
        if case in cases
        for source in cases[case].content.sources
    )
    verdict = judgement.verdict if matches else "unknown"
    return JudgedError(error, verdict, matches, other_causes, judgement.doubted)
