"""Read an execution's errors with the reader of pasted logs, and compare them."""

from matcher.casefiles.schema import CaseContent
from matcher.logs.parse import read_log
from matcher.logs.types import LoggedError, UnreadableLog
from matcher.ranking.message_match import holds
from matcher.text.masking import fingerprint
from runner.sandbox.execution import Execution


def errors_of(execution: Execution) -> tuple[LoggedError, ...]:
    """An execution's errors, the most important first."""
    try:
        return read_log(execution.log).errors
    except UnreadableLog:
        return ()


def same_failure(error: LoggedError, like: LoggedError | CaseContent) -> bool:
    """Whether an error is one of a case's, or equals another but for paths, numbers and signs."""
    if isinstance(like, CaseContent):
        return holds(like, error)
    first, second = fingerprint(error.message), fingerprint(like.message)
    return first == second and (bool(first) or error.type == like.type)


def find_failure(execution: Execution, like: LoggedError | CaseContent) -> LoggedError | None:
    """The first of an execution's errors that is the same failure."""
    return next((error for error in errors_of(execution) if same_failure(error, like)), None)


def headline(error: LoggedError) -> str:
    return error.headline[:500]


def ending(execution: Execution) -> str:
    """How a failed execution ended, in a line."""
    if execution.stopped:
        return f"stopped ({execution.stopped})"
    errors = errors_of(execution)
    return headline(errors[0]) if errors else f"exit status {execution.exit_code}"
