"""The initial data of a case that is written from a thread. None of it has been checked."""

import hashlib
import re
from copy import deepcopy
from difflib import SequenceMatcher
from functools import partial
from typing import Any

from kb.cases.naming import shortened
from kb.curation.initial_data import messages_and_cues
from kb.imports.details import ThreadDetails, code_blocks, snippets_in
from kb.imports.remedies import Remedy
from kb.imports.threads import Thread
from matcher.logs.types import LoggedError
from matcher.ranking.report_symptoms import top_frames
from matcher.releases import parse_release
from matcher.text.links import thread_key
from matcher.text.masking import templates_for
from runner.bounded import repair
from runner.runtimes.store import BUNDLED

_LAST_WITH_RELAY = 19


def identity(thread: Thread) -> str:
    """A hash of the thread's link, or of its words if it has no link."""
    return digest(thread_key(thread.url) or re.sub(r"[\W_]+", "", thread.text))


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def error_key(message: str) -> str:
    """A hash of an error's wording, without its numbers and paths.

    Leads store it. If it changes, add a migration that computes the stored ones again.
    """
    return digest(re.sub(r"[\W_]+", "", templates_for(message)[1].lower()))


def draft_data(
    thread: Thread, details: ThreadDetails, error: LoggedError | None, opening: bool
) -> dict[str, Any]:
    """A draft's fields for one error of a thread.

    Only the ``opening`` error gets the thread's title, code and answer, which are about it.
    Summary, category and cause are left for a person to write.
    """
    about = shortened(error.headline, 80) if error else ""
    credit = thread.title or (f"A thread about “{about}”" if about else "A saved thread")
    pulls = ({"title": _pull_title(url), "url": url} for url in details.pull_requests)
    data: dict[str, Any] = {
        "title": (thread.title if opening else "") or about or credit,
        "sources": [{"title": credit, "url": thread.url}, *pulls],
    }
    if error:
        data |= messages_and_cues(error.message, error.type, top_frames(error.frames))
        data["severity"] = "warning" if error.kind == "warning" else "error"
    asked = (post.text for post in thread.posts if post.author == "asker" and not post.accepted)
    code = next((snippet for text in asked for snippet in snippets_in(text)), "")
    if code and opening:
        data["reproduction"] = {"code": code, "runtime": ""}
    if details.answer and opening:
        data["fixes"] = [_fix(details.answer, thread.url, code)]
    return data


def with_runnable_code(data: dict[str, Any], versions: list[str], target: str) -> dict[str, Any]:
    """Repair the thread's code as a run would, so that the draft can be verified."""
    if "reproduction" not in data:
        return data
    data = deepcopy(data)
    script = data["reproduction"]
    asked = data["messages"][0]["text"] if "messages" in data else ""
    mend = partial(repair, asked_about=asked, target=target or None)
    script["runtime"] = _runtime(mend(script["code"]).runtime_hint, versions)
    repaired = mend(script["code"], runtime=script["runtime"])
    if repaired.cannot_run:
        script["note"] = f"The thread's code does not run as it is. {repaired.cannot_run}"
        return data
    script["code"] = repaired.source
    for fix in data.get("fixes", []):
        if "patched" in fix:
            fix["patched"] = mend(fix["patched"], runtime=script["runtime"]).source
    return data


def _runtime(hint: str | None, versions: list[str]) -> str:
    release = parse_release(versions[0]) if versions else None
    family = hint or ("relax" if release and release.minor > _LAST_WITH_RELAY else "relay")
    return next(name for name in BUNDLED if name.startswith(family))


def _fix(answer: Remedy, thread_url: str, code: str) -> dict[str, str]:
    fix = {
        "key": "thread-answer",
        "title": "The thread's answer",
        "body": answer.text,
        "evidence": "suggested",
        "basis": answer.basis,
        "source": answer.url or thread_url,
    }
    for block in code_blocks(answer.text):
        if re.search(r"(?m)^-.*\n\+", block):
            return fix | {"example": f"{block}\n"}
    for snippet in snippets_in(answer.text):
        if code and snippet != code and _is_edit_of(code, snippet):
            return fix | {"patched": snippet}
    return fix


def _is_edit_of(original: str, edited: str) -> bool:
    return SequenceMatcher(None, original.split("\n"), edited.split("\n")).quick_ratio() > 0.5


def _pull_title(url: str) -> str:
    parts = url.rstrip("/").split("/")
    return f"Pull request {'/'.join(parts[-4:-2])}#{parts[-1]}"
