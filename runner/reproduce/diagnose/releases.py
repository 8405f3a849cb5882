"""On which releases a failure happens, and what follows from that."""

import re
from collections.abc import Mapping, Sequence

from matcher.logs.types import LoggedError
from matcher.releases import Release, parse_release
from runner.reproduce.same_failure import ending, errors_of, find_failure
from runner.reproduce.unavailable import missing_from_sandbox
from runner.sandbox.execution import Execution
from runner.sandbox.runtime import Runtime

_API_ERRORS = ("AttributeError", "ImportError", "ModuleNotFoundError", "TypeError")
_MISSING_NAME = re.compile(r"module 'tvm\S*' has no attribute|cannot import name|No module named")


def release_of(runtime: Runtime) -> Release:
    return parse_release(runtime.tvm_version) or Release("0")


def fault_in(execution: Execution) -> LoggedError | None:
    """The error of a failed execution, unless the sandbox's limits or gaps caused it."""
    errors = (
        () if execution.clean or execution.stopped or execution.refused else errors_of(execution)
    )
    return errors[0] if errors and not missing_from_sandbox(errors[0]) else None


def is_a_missing_name(error: LoggedError) -> bool:
    return error.type in _API_ERRORS and _MISSING_NAME.match(error.message) is not None


def is_about_the_api(error: LoggedError) -> bool:
    """Whether the error can come from code that was written for another release."""
    is_within_tvm = any("tvm/" in frame.file for frame in error.frames[-1:])
    return is_a_missing_name(error) or (error.type in _API_ERRORS and not is_within_tvm)


def fails_alike(execution: Execution, failed: Execution) -> bool:
    if execution.clean or execution.stopped:
        return False
    if failed.exit_code > 128:  # Releases word a crash differently.
        return execution.exit_code == failed.exit_code
    error = fault_in(failed)
    return error is not None and find_failure(execution, error) is not None


def compare(executions: Mapping[Runtime, Execution], failed: Execution | None) -> dict[str, object]:
    """The fields of ``Findings`` about releases. ``failed`` is an execution with the failure."""
    fails, passes, others = set(), set(), {}
    for runtime, execution in executions.items():
        if execution.clean:
            passes.add(release_of(runtime))
        elif failed and fails_alike(execution, failed):
            fails.add(release_of(runtime))
        else:
            others[release_of(runtime).short] = ending(execution)
    later = [each for each in passes if fails and each > max(fails)]
    return {
        "fails_on": tuple(each.short for each in sorted(fails)),
        "passes_on": tuple(each.short for each in sorted(passes)),
        "undecided_on": others,
        "fixed_in": min(later).short if later else None,
        "releases": _conclusion(sorted(fails), sorted(passes), sorted(others), failed),
    }


def _conclusion(
    fails: Sequence[Release],
    passes: Sequence[Release],
    undecided: Sequence[str],
    failed: Execution | None,
) -> str:
    failing, passing = (", ".join(each.short for each in some) for some in (fails, passes))
    unknown = f"On {', '.join(undecided)} it could not be decided." if undecided else ""
    if not fails or not failed:
        return f"It passes on {passing}. {unknown}".strip() if passes else unknown
    if not passes:
        return f"It fails on {failing}. {unknown or 'No release here passes.'}"
    both = f"It fails on {failing} and passes on {passing}"
    if later := [each for each in passes if each > fails[-1]]:
        return f"{both}: upgrade to {later[0].short} or later."
    if earlier := [each for each in passes if each < fails[-1]]:
        return f"{both}: {_change(failed).format(earlier[-1].short)}"
    return f"{both}: the builds differ, not their release."


def _change(failed: Execution) -> str:
    """Explain a failure that began in a later release.

    Only a crash or a wrong result is certainly a regression. An error may be intended.
    """
    error = fault_in(failed)
    if error and is_about_the_api(error):
        return "the code uses an API that was changed or removed after {}."
    if failed.exit_code > 128 or any(check.failed for check in failed.checks):
        return "a regression since {}."
    return "TVM changed after {}, by intent or by mistake."
