"""A run's result as plain text."""

import re
from textwrap import indent
from typing import Any

_TRACEBACK = re.compile(r"(?m)^(?:Traceback \(most recent|Fatal Python error|!+ .*Segfault)")
_OWN_LINE = re.compile(r'snippet\.py(?:", line |:)(\d+)')


def without_traceback(stderr: str, is_done: bool) -> str:
    """The output with its traceback folded into one line. The run's result names the error."""
    found = _TRACEBACK.search(stderr)
    if found is None:
        return stderr
    before, rest = stderr[: found.start()], stderr[found.start() :]
    lines = _OWN_LINE.findall(rest)
    innermost = lines[:1] if found[0].startswith("Fatal") else lines[-1:]
    where = "".join(f" at line {number}" for number in innermost)
    folded = f"(A traceback{where}: {len(rest.splitlines())} lines, which --full prints.)\n"
    return before + folded * is_done


def describe_run(run: dict[str, Any]) -> str:
    rows = (
        _item(f"{row['runtime']}: {row['outcome']}", row["next_error"] or row["error"])
        for row in run["grid"]
    )
    parts = [
        f"Result: {run['headline']}\n{run['detail']}",
        run["error"] and f"Error on {run['runtime']}: {run['error']}",
        run["case"] and f"Case: {run['case']}",
        run["next_error"] and f"Next error: {run['next_error']}",
        *rows,
        *(_item(repair) for repair in run["repairs"]),
        run["fix"] and f"Fix (tried here): {run['fix']['title']}\n{_cost(run['fix'])}".strip(),
        (run["fix_patch"] or run["patch"] or "").rstrip(),
        describe_assistant(run["assistant"]),
        *_diagnosis(run["diagnosis"]),
        run["url"],
    ]
    return "\n\n".join(filter(None, parts))


def describe_assistant(said: dict[str, str] | None) -> str:
    if not said or not said["text"]:
        return said["problem"] if said else ""
    return f"The answer of the model {said['model']}, which nobody has checked:\n\n{said['text']}"


def _diagnosis(found: dict[str, Any] | None) -> list[str]:
    if not found:
        return []
    return [
        found["model"],
        *(_item(f"Node {node['name']} ({node['op']})", node["problem"]) for node in found["nodes"]),
        found["pass"] and f"It fails in the pass {found['pass']}.",
        found["frames"] and _item(f"It crashes. {found['line']}", *found["frames"]),
        found["releases"],
        found["workaround"] and f"{found['workaround']}\n{found['workaround_patch']}".rstrip(),
        found["reduced_url"] and f"{found['reduced']}\n{found['reduced_url']}",
        *(_item(fact["text"], fact["url"]) for fact in found["facts"]),
        *(_item(each["title"], each["resolution"], each["url"]) for each in found["reports"]),
        found["out_of_time"] and "Time ran out before the diagnosis was complete.",
    ]


def _cost(fix: dict[str, Any]) -> str:
    return f"Cost: {fix['cost']}" if fix["cost"] else ""


def _item(title: str, *lines: str) -> str:
    return "\n".join([f"* {title}", *(indent(line, "  ") for line in lines if line)])
