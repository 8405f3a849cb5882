"""The initial data of a case that is written from a paste, a run, a note or some reports."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from kb.curation.breadth import content_for_matching
from kb.notes.lookup import library
from kb.origins.lookup import placed
from kb.reports.models import Report
from kb.runs.models import Run
from matcher.casefiles.lint import hides_the_name
from matcher.casefiles.schema import Message
from matcher.casefiles.values import in_markdown
from matcher.logs.parse import read_log
from matcher.logs.redact import redact
from matcher.logs.signs import is_pythons, needs_sign
from matcher.logs.types import LogTooLarge, Reading, UnreadableLog
from matcher.notes.areas import area_of
from matcher.notes.reading import Note
from matcher.ranking.breadth import measure
from matcher.ranking.report_symptoms import top_frames
from matcher.text.masking import templates_for

_LONGEST_EXAMPLE = 8000
_BY_ACTIVITY = {"building": "install", "installing": "install", "browser": "deploy"}
_BY_ACTIVITY |= {"importing": "import", "tuning": "tuning"}
_BY_AREA = {"importers": "import", "tuning": "tuning", "schedules": "schedule", "rpc": "deploy"}
_BY_AREA |= {"runtimes": "runtime", "codegen": "codegen", "passes": "codegen", "tools": "codegen"}
_BY_AREA |= {"operators": "types"}


def from_log(log: str, frames: Sequence[str] = ()) -> dict[str, Any]:
    """The initial data for a log. Raises LogTooLarge. A report's frames are passed separately."""
    try:
        reading = read_log(log)
    except LogTooLarge:
        raise
    except UnreadableLog:
        return {}
    error = reading.errors[0]
    message = redact(error.message)
    example = log if len(log) <= _LONGEST_EXAMPLE else error.context
    data = {
        "category": _category(reading),
        "severity": "warning" if error.kind == "warning" else "error",
        "examples": ["\n".join([*frames, redact(example).replace("\0", "").strip()])],
    }
    return data | messages_and_cues(message, error.type, frames or top_frames(error.frames))


def _category(reading: Reading) -> str:
    """A guess, by what the user was doing or else by the part of TVM that raised the error."""
    doing = (name for activity, name in _BY_ACTIVITY.items() if activity in reading.activities)
    spots = placed(reading.errors[0], reading.tvm_version).spots
    areas = (_BY_AREA.get(area_of(place.path), "api") for _, place in spots)
    return next(doing, None) or next(areas, "api")


def messages_and_cues(text: str, kind: str, frames: Sequence[str]) -> dict[str, Any]:
    """The messages and cues with which a case starts. The innermost frame comes first."""
    headline = f"{kind}: {text}".removeprefix(": ")
    if not is_pythons(headline):
        return {"messages": [_general_message(text, kind)]}
    # Python's wording is the same for every cause. Only the names and the frame identify this one.
    message = {"text": templates_for(text)[1], "type": kind}
    places = [frame.rpartition(".py:")[0] + ".py" for frame in frames if ".py:" in frame]
    if places and needs_sign(headline):
        return {"messages": [message], "cues": {"requires": places[:1]}}
    return {"messages": [message]}


def _general_message(text: str, kind: str) -> dict[str, str]:
    """The most general template of a message that still tells this error from others."""
    for template in filter(str.strip, templates_for(text)):
        content = content_for_matching(messages=(Message(text=template, type=kind),))
        if not hides_the_name(template) and not measure(content).problems:
            return {"text": template, "type": kind}
    return {"text": text, "type": kind}


def from_run(run: Run) -> dict[str, Any]:
    result = run.result
    data = from_log(_log_of(run))
    data["reproduction"] = {
        "code": result.source if result.source not in ("", result.patched) else run.snippet,
        "runtime": result.runtime,
        "files": run.files,
    }
    if run.attached:
        data["reproduction"]["note"] = f"It needs {', '.join(run.attached)}, which the run dropped."
    if result.patched:
        data["fixes"] = [{"patched": result.patched}]
    return data


def _log_of(run: Run) -> str:
    """The output that holds the run's error, since a case can need its traceback."""
    error = run.result.error
    for step in run.steps.filter(runtime=run.result.runtime).exclude(exit_code=0):
        with suppress(UnreadableLog):
            if error.endswith(read_log(step.stderr).errors[0].message):
                return step.stderr
    return error or run.asked_error


def from_note(note: Note) -> dict[str, Any]:
    """The initial data for a note. The author deletes the messages that are not the case's."""
    read = library().releases_read(note)
    sites = [site for site in library().sites(note) if site.releases & read]
    texts = (site.text if site.text.strip("<*>") else site.printed for site in sites)
    return {
        "messages": [{"text": " ".join(text.split())} for text in dict.fromkeys(texts) if text][:8],
        "category": _BY_AREA.get(area_of(note.path), "api"),
        "cause": in_markdown(note.whole_text),
    }


def from_reports(reports: Sequence[Report]) -> dict[str, Any]:
    sources = [{"title": report.title, "url": report.url} for report in reports]
    return from_log(reports[0].error, reports[0].frames) | {"sources": sources} if reports else {}
