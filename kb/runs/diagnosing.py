"""Diagnose a run in the worker, and store each finding as it comes."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from django.conf import settings
from django.db import transaction

from kb.origins.lookup import from_source
from kb.reports.lookup import reports_like
from kb.runs import models
from kb.runs.bundle import zipped
from kb.runs.steps import StepRunner, stored_output
from matcher.logs.parse import read_log
from matcher.logs.redact import redact
from matcher.logs.types import Frame
from runner.reproduce.diagnose.diagnosis import Diagnosis, ExecuteOnRuntime
from runner.reproduce.diagnose.findings import Findings
from runner.reproduce.request import Question
from runner.sandbox.runtime import Runtime

_lock = threading.Lock()


class Busy(Exception):
    """This worker is already diagnosing a run, and keeps its other slots for ordinary runs."""


@contextmanager
def one_at_a_time() -> Iterator[None]:
    if not _lock.acquire(blocking=False):
        raise Busy("It waits for another diagnosis to end.")
    try:
        yield
    finally:
        _lock.release()


def diagnose(
    steps: StepRunner,
    question: Question,
    main: Runtime,
    runtimes: Sequence[Runtime],
    execute: ExecuteOnRuntime,
) -> None:
    @transaction.atomic
    def store(**fields: Any) -> None:
        steps.lock()
        models.Diagnosis.objects.update_or_create(run=steps.run, defaults=fields)

    def show(found: Findings) -> None:
        findings = _each_text(found.model_dump(mode="json"), stored_output)
        files = diagnosis.reproduction  # Stored with the findings, so a cancelled run has both.
        report = {"report.md": redact(found.bug_report).encode()} if found.bug_report else {}
        store(findings=findings, reproduction=zipped(files | report) if files else b"")

    budget = (settings.DIAGNOSIS_SECONDS, steps.pool.limits.seconds)
    diagnosis = Diagnosis(question, main, runtimes, execute, show, *budget)
    store(findings={}, facts=[], reports=[], reproduction=b"")
    diagnosis.run()
    found = diagnosis.found
    if found.error:
        version = next(each.tvm_version for each in (main, *runtimes) if each.name == found.runtime)
        store(**_what_is_known(found, version))


def _what_is_known(found: Findings, version: str) -> dict[str, Any]:
    """Facts and reports for the failure, with the frames that the diagnosis found."""
    error = read_log(stored_output(found.error)).errors[0]
    if found.frames:
        frames = tuple(Frame("", None, name, native=True) for name in reversed(found.frames))
        error = replace(error, kind="crash", frames=frames)
    return {
        "facts": [vars(fact) for fact in from_source(error, version).facts],
        "reports": [vars(report) for report in reports_like([error])[0]],
    }


def _each_text(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: _each_text(each, change) for key, each in value.items()}
    if isinstance(value, list):
        return [_each_text(each, change) for each in value]
    return change(value) if isinstance(value, str) else value
