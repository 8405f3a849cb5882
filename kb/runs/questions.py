"""Build a run's `Question`, with the cases of this site that may explain its error."""

from kb.cases.models import Case
from kb.runs.models import Run
from kb.search.answers import JudgedError, answer
from matcher.logs.types import UnreadableLog
from runner.reproduce.request import Question, Suspect


def question_of(run: Run) -> Question:
    cases, error = [run.asked_case] if run.asked_case else [], None
    if run.log:
        first, *others = answer(run.log, run.asked_version or None).findings
        error = first.error
        # Warnings beside a failure are not what the visitor asks about.
        for finding in [first, *(other for other in others if other.error.kind != "warning")]:
            cases += _worth_trying(finding)
    return Question(
        snippet=run.snippet,
        patched=run.edit,
        suspects=tuple(Suspect(case.slug, case.content) for case in dict.fromkeys(cases)),
        error=error,
        tvm_version=run.asked_version or None,
        target=run.target or None,
        attachments=tuple(run.attached),
        verbatim=run.is_of_a_model,
    )


def match_log(tvm_version: str, log: str) -> list[Suspect]:
    try:
        finding = answer(log, tvm_version).findings[0]
    except UnreadableLog:
        return []
    return [Suspect(case.slug, case.content) for case in _worth_trying(finding)]


def _worth_trying(finding: JudgedError) -> list[Case]:
    """The cases that have the error's message. The sandbox settles a doubt about one."""
    return [match.case for match in finding.matches] if finding.claimed or finding.doubted else []
