"""The titles and sentences in which a result is shown."""

from typing import NamedTuple

from kb.runs.models import Run, RuntimeResult
from runner.reproduce import grid


class Headline(NamedTuple):
    title: str
    tone: str
    """The CSS class that gives its colour."""


OUTCOMES = {
    "fix_confirmed": Headline("Fix confirmed", "good"),
    "reproduced": Headline("Reproduced", "warning"),
    "next_error": Headline("On to the next error", "info"),
    "different_error": Headline("A different error", "warning"),
    "no_error": Headline("No error", "good"),
    "cancelled": Headline("Cancelled", ""),
    "cannot_run": Headline("Cannot run here", "info"),
    "limit_exceeded": Headline("Limit exceeded", "warning"),
    "sandbox_error": Headline("Our sandbox failed", "error"),
}
DEPTHS = {
    "executed": "The code was built and run, and its results passed an assertion.",
    "compiled": "The code was built.",
    "lowered": "The code was only lowered: a stand-in took the place of CUDA.",
    "ran": "The code ran to its end, and built nothing.",
}
CHECKS = {
    "none": "It has no assertion to check its results.",
    "passed": "Its assertions passed.",
    "failed": "One of its assertions failed.",
}


def headline(run: Run) -> Headline:
    """A finished run's title and tone. If its runtimes disagree, the title gives each result."""
    if run.assist and not run.snippet and run.outcome == "cannot_run":
        return Headline("Nothing was run", "info")
    if mixed := grid.disagreement({result.runtime: result.outcome for result in run.grid}):
        return Headline(mixed, "warning")
    return OUTCOMES[run.outcome]


def how_far(result: RuntimeResult) -> str:
    """Sentences on how far the code got, and on the result of its own assertions."""
    checks = CHECKS.get(result.checks, "") if result.depth != "executed" else ""
    return f"{DEPTHS.get(result.depth, '')} {checks}".strip()
