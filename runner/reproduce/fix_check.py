"""Check that a patched snippet does the work that failed, instead of avoiding it.

This guards against mistakes, not forgery: the record comes from the snippet's own process.
"""

from collections.abc import Iterable, Sequence
from typing import Literal

from matcher.logs.types import Frame, LoggedError
from runner.reproduce.changes import Changes
from runner.reproduce.outcome import Checks
from runner.reproduce.replaced_calls import BUILDS, is_replaced
from runner.sandbox.execution import CallSite, Execution


def failed_call(execution: Execution) -> CallSite | None:
    """The TVM call that was under way when the snippet failed, or whose error it caught."""
    unfinished = [
        site
        for site in execution.sites
        if site.is_tvm_call
        and site.entered > site.returned
        and (not execution.failed_lines or any(map(site.spans, execution.failed_lines)))
    ]
    return max(unfinished, key=lambda site: site.order, default=None)


def gets_past_failure(
    before: Execution, after: Execution, replacements: Sequence[str], warning: bool
) -> bool:
    """Whether the work that failed was seen to be done, by the same code or by code in its place.

    ``replacements`` are the calls that a case's fix puts in place of the one that failed.
    """
    failed_checks = {check.exact for check in before.checks if check.failed}
    if failed_checks and failed_checks <= {each.exact for each in after.checks if each.held}:
        return True
    call = failed_call(before)
    if not before.failed_lines and (warning or call is None):
        return _uses_more(before, after, replacements) or _did_as_much(before, after)
    try:
        changes = Changes(before, after, call.first if call else before.failed_lines[-1])
        return _does_the_work(changes, call, replacements) and not _drops_a_caller(changes)
    except (SyntaxError, RecursionError, MemoryError):
        return False


def _does_the_work(changes: Changes, call: CallSite | None, replacements: Sequence[str]) -> bool:
    """Only what runs in the failed statement's place counts, not what the snippet had elsewhere."""
    in_place = changes.sites_for(changes.failed)
    by_the_fix = _named(changes.sites(*changes.added, *changes.edited), replacements)
    uses_fix = _returns(by_the_fix) and _uses_more(changes.before, changes.after, replacements)
    if uses_fix and _returns(_tvm_calls(in_place)):
        return True
    if call is None:  # An import, an attribute or an operator failed.
        return changes.runs_as_edited(changes.failed) or is_replaced(changes)
    earlier, now = (_like(call, run.sites) for run in (changes.before, changes.after))
    if _failures(now) >= _failures(earlier):
        return False
    if _returns(_like(call, in_place)) > call.returned:
        return True
    # If it had returned before, as in a loop, one replacement may do only the part that worked.
    return not call.returned and is_replaced(changes)


def _drops_a_caller(changes: Changes) -> bool:
    """Whether the failure was in a function of the snippet's, which now runs only for others."""
    before = changes.before
    own = (site for site in before.sites if site.name.startswith("__main__."))
    return any(
        _like(site, changes.after.sites)
        and not _like(site, changes.sites_for(changes.old.statement_at(site.first)))
        for site in own
        if site.entered > site.returned and any(map(site.spans, before.failed_lines))
    )


def failed_there_again(before: Execution, after: Execution, replacements: Sequence[str]) -> bool:
    """Whether the patched snippet got as far as the call that failed, and failed within it."""
    first, second = failed_call(before), failed_call(after)
    if second is None:
        return False
    return second in _named(after.sites, replacements) or (
        first is not None and first.name == second.name
    )


def how_far(first: LoggedError, second: LoggedError) -> Literal["sooner", "same", "later", ""]:
    """Whether a call's second failure is sooner or later than its first; empty if unknown."""
    old, new = _inside_the_call(first), _inside_the_call(second)
    if not new and (old or second.type in ("NameError", "AttributeError")):
        return "sooner"  # It failed in the arguments, or Python rejected them.
    for one, other in zip(old, new, strict=False):
        if (one.file, one.function) != (other.file, other.function) or one.native:
            return ""
        if one.line != other.line:
            return "sooner" if (other.line or 0) < (one.line or 0) else "later"
    return "same" if old and old == new and "ffi" not in old[-1].file else ""


def _inside_the_call(error: LoggedError) -> Sequence[Frame]:
    own = [at for at, frame in enumerate(error.frames) if frame.file.endswith("/snippet.py")]
    return error.frames[own[-1] + 1 if own else 0 :]


def checks_of(execution: Execution) -> Checks | None:
    """What the code's own assertions said; None if it has some and reached none."""
    if any(check.failed for check in execution.checks):
        return "failed"
    if any(check.held for check in execution.checks):
        return "passed" if execution.clean else None
    return "none" if execution.clean and not execution.checks else None


def progress(execution: Execution) -> int:
    """How many of the snippet's statements were run to their end."""
    return sum(site.event == "statement" and site.returned > 0 for site in execution.sites)


def _did_as_much(before: Execution, after: Execution) -> bool:
    """Whether the patch kept the snippet's TVM work. This is for warnings, where no call failed."""
    if before.marks & {"built", "stand-in"}:
        earlier, now = (_returns(_named(run.sites, BUILDS)) for run in (before, after))
        return "built" in after.marks and now >= earlier
    earlier, now = (_returns(_tvm_calls(run.sites)) for run in (before, after))
    return now >= max(1, earlier)


def _uses_more(before: Execution, after: Execution, names: Iterable[str]) -> bool:
    return _returns(_named(after.sites, names)) > _returns(_named(before.sites, names))


def _named(sites: Sequence[CallSite], names: Iterable[str]) -> list[CallSite]:
    """The calls of these functions. TVM exports most of them far from where they are defined."""
    words = {name.rpartition(".")[2] for name in names}
    calls = _tvm_calls(sites)
    return [site for site in calls if words & {site.written, site.name.rpartition(".")[2]}]


def _tvm_calls(sites: Sequence[CallSite]) -> list[CallSite]:
    return [site for site in sites if site.is_tvm_call]


def _like(call: CallSite, sites: Sequence[CallSite]) -> list[CallSite]:
    return [site for site in sites if site.name == call.name]


def _returns(sites: Sequence[CallSite]) -> int:
    return sum(site.returned for site in sites)


def _failures(sites: Sequence[CallSite]) -> int:
    return sum(site.entered - site.returned for site in sites)
