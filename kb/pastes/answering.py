"""Gather every layer of the answer to a paste."""

import re
from dataclasses import replace
from typing import Any

from django.dispatch import Signal

from kb.cases.links import cases_citing
from kb.cases.presenting import show, version_note
from kb.notes.lookup import explanation_of
from kb.origins.lookup import from_source, has_full_index, placed
from kb.reports.lookup import reports_at, reports_like
from kb.search.answers import CaseMatch, JudgedError, JudgedLog, answer
from kb.search.embedder import current_model
from matcher.answer import Answer, ErrorLine, Finding, Match, ShownReport
from matcher.around.explaining import Surroundings, guide_for
from matcher.casefiles.values import in_markdown, in_plain_text
from matcher.logs.types import LoggedError, Reading
from matcher.replies import finding_reply
from matcher.text.decoding import decode
from matcher.text.links import thread_key

_LONGEST_LINK = 2000

answered = Signal()
"""Sent with ``verdict`` for each log that is answered."""


def consult(
    paste: bytes | str, tvm_version: str | None, site: str = "", full: bool = True
) -> Answer:
    """Answer a log. Raises UnreadableLog for input that holds no log.

    ``site`` is the base URL for our links. ``full`` adds the matched cases' text, and the replies.
    """
    if judged := _judge_link(paste, tvm_version):
        layers: list[dict[str, Any]] = [{"reports": reports_at(judged.reading.lines[0])}]
    else:
        judged, model = answer(paste, tvm_version), current_model()
        answered.send(None, verdict=judged.findings[0].verdict)
        errors = [each.error for each in judged.findings]
        layers = [
            _layers(each.error, judged.tvm_version, _possible(reports, each), site)
            for each, reports in zip(
                judged.findings, reports_like(errors, model.embed if model else None), strict=True
            )
        ]
        _add_guides(judged, layers, site)
    first, *others = (
        _finding(each, more, judged.tvm_version, site, full)
        for each, more in zip(judged.findings, layers, strict=True)
    )
    return Answer(
        **vars(first),
        other_errors=others,
        tvm_version=judged.tvm_version,
        target=judged.reading.target,
        lexical_only=judged.lexical_only,
        full_index=has_full_index(),
        reading=judged.reading,
    )


def _possible(reports: tuple[ShownReport, ...], judged: JudgedError) -> tuple[ShownReport, ...]:
    """A log that rules a case out rules out the reports behind that case too."""
    if not judged.other_causes:
        return reports
    return tuple(each for each in reports if thread_key(each.url) not in judged.other_causes)


def _layers(
    error: LoggedError, version: str | None, reports: tuple[ShownReport, ...], site: str
) -> dict[str, Any]:
    """The fields of a Finding that do not come from cases."""
    cited = {link for report in reports for link in (report.url, report.fix_url)}
    placing = placed(error, version)
    source = from_source(error, version, cited, placing)
    return {"reports": reports, "explanation": explanation_of(error, placing, site), **vars(source)}


def _add_guides(judged: JudgedLog, layers: list[dict[str, Any]], site: str) -> None:
    """Add guides.

    One that names a cause replaces the note. A general one is used only if there is no other
    answer.
    """
    around = Surroundings(judged.reading, judged.tvm_version)
    for place, (each, more) in enumerate(zip(judged.findings, layers, strict=True)):
        general = not (place or more["explanation"] or each.verdict == "several")
        if each.verdict != "known" and (guide := guide_for(each.error, around, general)):
            more["explanation"] = replace(guide, url=site + guide.url)


def _finding(
    judged: JudgedError, layers: dict[str, Any], version: str | None, site: str, full: bool
) -> Finding:
    error = judged.error
    told = {"known": 1, "several": len(judged.matches)}.get(judged.verdict, 0) if full else 0
    finding = Finding(
        verdict=judged.verdict,
        error=ErrorLine(error.type, error.message),
        is_warning=error.kind == "warning",
        matches=tuple(
            _match(match, version, site, place < told) for place, match in enumerate(judged.matches)
        ),
        logged=error,
        **layers,
    )
    if full:
        finding.forum_reply = finding_reply(finding)
    return finding


def _match(match: CaseMatch, version: str | None, site: str, is_told: bool) -> Match:
    case, values = match.case, dict(match.values)
    written = case.revision.data if case.revision else {}
    return Match(
        slug=case.slug,
        title=case.title,
        url=site + case.get_absolute_url(),
        score=match.score,
        evidence=case.evidence,
        why=match.why,
        summary=in_plain_text(written.get("summary", ""), values),
        question=in_markdown(written.get("question", ""), values),
        values=values,
        version_note=version_note(case.content, version) if version else "",
        case=show(case, version, values=values, site=site) if is_told else None,
    )


def _judge_link(paste: bytes | str, tvm_version: str | None) -> JudgedLog | None:
    """The cases that cite a thread, if the paste is a link and nothing else."""
    if len(paste) > _LONGEST_LINK:
        return None
    link = ((decode(paste) or "") if isinstance(paste, bytes) else paste).strip()
    if not re.fullmatch(r"<?https?://[!-~]+", link):
        return None
    error = LoggedError("message", "", link, range(1), range(1), context=link)
    matches = tuple(CaseMatch(case, 1.0, ("It cites this thread.",)) for case in cases_citing(link))
    judged = JudgedError(
        error, "several" if matches[1:] else "known" if matches else "unknown", matches
    )
    return JudgedLog(Reading((link,), (error,)), (judged,), tvm_version, lexical_only=False)
