"""Gather every layer of the answer to a paste."""

import re
from collections.abc import Iterator
from dataclasses import replace

from django.dispatch import Signal

from kb.cases.links import cases_citing
from kb.cases.presenting import show, version_note
from kb.notes.lookup import explanation_of
from kb.origins.lookup import from_source, has_full_index, placed
from kb.reports.lookup import reports_at, reports_like
from kb.search.answers import CaseMatch, JudgedError, JudgedLog, answer
from kb.search.embedder import current_model
from matcher.answer import Answer, ErrorLine, Finding, Match, claimed_among
from matcher.around.explaining import Surroundings, guide_for
from matcher.casefiles.values import in_markdown, in_plain_text
from matcher.logs.types import Reading
from matcher.ranking.verdicts import Verdict
from matcher.replies import finding_reply
from matcher.text.links import thread_key

_LINK = re.compile(r"<?https?://[!-~]{1,2000}")

answered = Signal()
"""Sent with ``verdict`` for each log that is answered."""


def consult(
    paste: bytes | str, tvm_version: str | None, site: str = "", full: bool = True
) -> Answer:
    """Answer a log. Raises UnreadableLog for input that holds no log.

    ``site`` is the base URL for our links. ``full`` adds the matched cases' text, and the replies.
    """
    judged = answer(paste, tvm_version)
    if link := _lone_link(judged.reading):
        findings = [_about_thread(link, judged, site, full)]
    else:
        answered.send(None, verdict=judged.findings[0].verdict)
        findings = list(_findings(judged, site, full))
    for finding in findings if full else ():
        finding.forum_reply = finding_reply(finding)
    return Answer(
        **vars(findings[0]),
        other_errors=findings[1:],
        tvm_version=judged.tvm_version,
        target=judged.reading.target,
        lexical_only=judged.lexical_only and not link,
        full_index=has_full_index(),
        reading=judged.reading,
    )


def _findings(log: JudgedLog, site: str, full: bool) -> Iterator[Finding]:
    """Every layer, for each error of a log."""
    version, model = log.tvm_version, current_model()
    around = Surroundings(log.reading, version)
    alike = reports_like([each.error for each in log.findings], model.embed if model else None)
    for place, (judged, reports) in enumerate(zip(log.findings, alike, strict=True)):
        error, finding = judged.error, _with_cases(judged, version, site, full)
        # A log that rules a case out rules out the reports behind that case too.
        finding.reports = tuple(r for r in reports if thread_key(r.url) not in judged.other_causes)
        cited = {link for report in finding.reports for link in (report.url, report.fix_url)}
        placing = placed(error, version)
        source = from_source(error, version, cited, placing)
        finding.origins, finding.moved, finding.facts = source.origins, source.moved, source.facts
        finding.explanation = explanation_of(error, placing, site)
        # A guide that names a cause replaces the note. A general guide is the last resort.
        general = not (place or finding.explanation or finding.claimed)
        if finding.verdict != "known" and (guide := guide_for(error, around, general)):
            finding.explanation = replace(guide, url=site + guide.url)
        yield finding


def _with_cases(judged: JudgedError, version: str | None, site: str, full: bool) -> Finding:
    """A finding that has only its verdict and its cases."""
    error = judged.error
    whole = claimed_among(judged.matches, judged.verdict) if full else ()
    return Finding(
        verdict=judged.verdict,
        error=ErrorLine(error.type, error.message),
        is_warning=error.kind == "warning",
        matches=tuple(_match(each, version, site, each in whole) for each in judged.matches),
        logged=error,
    )


def _match(match: CaseMatch, version: str | None, site: str, is_whole: bool) -> Match:
    case, values = match.case, dict(match.values)
    shown = show(case, version, values=values, site=site) if is_whole else None
    return Match(
        slug=case.slug,
        title=case.title,
        url=site + case.get_absolute_url(),
        score=match.score,
        evidence=case.evidence,
        why=match.why,
        summary=in_plain_text(case.content.summary, values),
        question=in_markdown(case.content.question, values),
        values=values,
        version_note=shown.version_note if shown else version_note(case.content, version),
        case=shown,
    )


def _lone_link(reading: Reading) -> str:
    """The link, if the paste is a link and nothing else."""
    found = _LINK.fullmatch(reading.lines[0].strip()) if len(reading.lines) == 1 else None
    return found[0] if found else ""


def _about_thread(link: str, log: JudgedLog, site: str, full: bool) -> Finding:
    """The cases that cite a thread, and its report."""
    matches = tuple(CaseMatch(case, 1.0, ("It cites this thread.",)) for case in cases_citing(link))
    verdict: Verdict = "several" if matches[1:] else "known" if matches else "unknown"
    judged = JudgedError(log.findings[0].error, verdict, matches)
    finding = _with_cases(judged, log.tvm_version, site, full)
    finding.reports = reports_at(link)
    return finding
