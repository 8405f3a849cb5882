"""Match a log with this site's cases, and give a verdict for each error."""

import gc
from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache

from django.db import connection

from kb.cases.models import Case
from kb.search.embedder import current_model
from kb.search.snapshot import current_matcher
from matcher.logs.parse import read_log
from matcher.logs.types import LoggedError, Reading
from matcher.ranking.verdicts import Judgement, Ranked, Verdict
from matcher.text.links import thread_key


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
    """Load the index and the model before a fork, so that the workers share their memory."""
    current_matcher()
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
        return {pk: copy(_case(pk, updated)) for pk, updated in cursor.fetchall()}


@lru_cache(maxsize=512)
def _case(pk: str, updated: datetime) -> Case:
    """The case as of its last change, whose time is here only to key the cache."""
    return Case.objects.select_related("revision").prefetch_related("verifications").get(pk=pk)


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
