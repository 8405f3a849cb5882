"""Turn a thread into a report's record, and a short quotation of its remedy."""

import datetime
import re
from contextlib import suppress
from dataclasses import dataclass, replace

from kb.imports.details import extract_details
from kb.imports.leads import findings_in
from kb.imports.remedies import SOLVED_TITLE, Remedy, find_remedy, remedy_from
from kb.imports.scrubbing import public_link, scrub
from kb.imports.threads import ImportProblem, Thread, TooLarge
from kb.reports.storing import Quotation
from matcher.ranking.report_symptoms import top_frames
from matcher.reports import LONGEST_ERROR, Record, State

LONGEST_QUOTATION = 400
_FENCE = re.compile(r"(?m)^ *```[\w+-]*$")
_LINK = re.compile(r"\[([^\[\]\n]{1,200})\]\((https?://[^()\s]{1,500})\)")
_GREETING = re.compile(r"(?i)\A(?:(?:hi|hello|hey)\b ?)?(?:@?someone\b[,:!. ]*\s*)+")


@dataclass(frozen=True)
class SyncedReport:
    record: Record
    quotation: Quotation


def opening_record(thread: Thread, created: datetime.datetime | None) -> Record | None:
    """The opening post's error, without personal details; None if it has none that can be read."""
    with suppress(ImportProblem, ValueError):
        thread = scrub(replace(thread, posts=thread.posts[:1]))
        for finding in findings_in(thread)[:1]:
            return Record(
                url=thread.url,
                title=thread.title or "Untitled",
                year=created.year if created else None,
                error=finding.error.headline[:LONGEST_ERROR],
                frames=top_frames(finding.error.frames),
                tvm_version=next(iter(extract_details(thread).versions), "")[:40],
                reviewed=False,
            )
    return None


def with_outcome(
    record: Record, thread: Thread, unsolved: State, fix: str = "", named_in: str = ""
) -> SyncedReport:
    """The record with how its thread ended.

    ``fix`` links to the change that fixed it, and ``named_in`` to a comment that says so.
    """
    try:
        thread = scrub(thread)
    except TooLarge:
        thread = replace(thread, posts=())
    naming = [post for post in thread.posts if named_in and post.url == public_link(named_in)]
    remedy = find_remedy(thread)
    if naming and not remedy:
        remedy = remedy_from(naming[0], "A comment names the fix, which was merged.")
    state: State = "answered" if remedy or SOLVED_TITLE.search(thread.title) else unsolved
    link = public_link(fix) or (remedy.url if remedy else "")
    record = record.model_copy(update={"state": "fixed" if fix else state, "fix_url": link})
    return SyncedReport(record, _quotation(remedy) if remedy else Quotation())


def _quotation(remedy: Remedy) -> Quotation:
    text = _LINK.sub(r"\1 (\2)", _FENCE.sub("", _GREETING.sub("", remedy.text)))
    text = "\n".join(line.rstrip() for line in text.split("\n") if line.strip())
    if len(text) > LONGEST_QUOTATION:
        text = re.sub(r"\s+\S{0,100}\Z", "", text[: LONGEST_QUOTATION - 2]) + " …"
    return Quotation(text, remedy.url, remedy.basis)
