"""Which of TVM's functions the asker called, and what they gave for each parameter."""

import re
from dataclasses import dataclass

from matcher.source.facts.caller import Step, arguments_of
from matcher.source.facts.fact import Subject
from matcher.source.facts.signatures import REFUSAL
from matcher.source.interface.interface import PythonFunction

CHECKED = re.compile(
    r'In "(?P<function>[\w.]+)", "(?P<parameter>\w+)(?P<item>\[\d+\])?[^"]*" has wrong type\. '
    r'Expected "(?P<wanted>[^"]+)", but gets: "(?P<given>[^"]+)"'
)
"""What the schedule primitives' own type checker says."""
_WRAPPERS = ("wrap", "wrapper", "wrapped", "_wrapper", "fun", "new_forward", "__getattr__")
_KEYWORD = re.compile(r"(\w+) *=(?!=) *(.*)")
_RANGE = re.compile(r"\(\) takes (?:from \d+ to )?(\d{1,3}) positional")
_MOST_CANDIDATES = 2


@dataclass(frozen=True)
class Call:
    function: PythonFunction
    given: dict[str, str]
    """The source of each argument, by its parameter's name, as far as the log shows it."""
    steps: tuple[Step, ...]
    """The function's own frame and those below it; none if it was never entered."""


def askers_calls(subject: Subject) -> list[Call]:
    """The asker's call; or two calls, if the log cannot separate two functions of one name."""
    steps = tuple(step for step in subject.caller.steps if step.frame.function not in _WRAPPERS)
    if steps:
        functions = list(filter(None, [function_of(subject, steps[0])]))
    else:
        functions = _refusing(subject)
    return [
        Call(function, bind_arguments(function, subject.caller.code), steps)
        for function in functions
        if subject.has_interface or _is_unchanged(subject, function)
    ]


def function_of(subject: Subject, step: Step) -> PythonFunction | None:
    """A frame's function. The line separates functions of one name only in the exact release."""
    found = list(subject.interface.functions_in(step.path, step.frame.function))
    if found[1:] and subject.version and subject.has_interface and "dev" not in subject.version:
        above = [each for each in found if each.line <= (step.frame.line or 0)]
        return max(above, key=lambda each: each.line, default=None)
    return found[0] if len(found) == 1 else None


def bind_arguments(function: PythonFunction, code: str) -> dict[str, str]:
    given = {}
    by_position = [each.name for each in function.parameters if not each.is_keyword_only]
    for argument in arguments_of(code, function.written) or ():
        if keyword := _KEYWORD.fullmatch(argument):
            given[keyword[1]] = keyword[2]
        elif argument.startswith("*"):
            by_position.clear()
        elif by_position:
            given[by_position.pop(0).lstrip("*")] = argument
    return given


def _refusing(subject: Subject) -> list[PythonFunction]:
    """The functions that may have rejected the arguments. Such an error has no frame in them."""
    message, caller = subject.error.message[:600], subject.caller
    written = re.findall(r"(?<![\w.])([\w.]{1,200})\(", caller.code)
    refusal = REFUSAL.search(message)
    if named := refusal or CHECKED.search(message):
        tails = [named["function"]]
    elif caller.steps and caller.steps[-1].path.endswith("_type_checker.py"):
        tails = [f"Schedule.{call.rpartition('.')[2]}" for call in written]
    else:
        return []
    interface = subject.interface
    word = tails[0].removesuffix(".__init__").rpartition(".")[2] if tails else ""
    homes = [interface.resolve(call) for call in written if call.endswith(f".{word}")]
    is_resolved = any(homes)
    homes = homes if is_resolved else [home for tail in tails for home in interface.homes(tail)]
    functions = list(dict.fromkeys(filter(None, map(interface.function, homes))))
    if refusal:
        functions = [each for each in functions if _would_refuse(each, refusal)]
        if word in written:  # It is called by its bare name, and so is no method.
            functions = [each for each in functions if each.name.startswith("tvm")]
        # A short name may as well be the asker's own, or another library's.
        if refusal["keyword"] and not is_resolved and not re.search(r"\w[._A-Z]", tails[0]):
            return []
    elif caller.steps:
        package = caller.steps[-1].path.rpartition("/")[0]
        functions = [each for each in functions if each.path.startswith(package)]
    return functions if len(functions) <= (_MOST_CANDIDATES if refusal else 1) else []


def _would_refuse(function: PythonFunction, refusal: re.Match[str]) -> bool:
    names = [each.name for each in function.parameters]
    is_method = "." in refusal["function"]
    if is_method and not function.home.endswith(refusal["function"].rpartition(".")[2]):
        return False
    if refusal["keyword"]:
        return refusal["keyword"] not in names and not any("**" in name for name in names)
    if refusal["missing"]:
        return any(p.name == refusal["missing"] and not p.default for p in function.parameters)
    most = _RANGE.search(refusal.string)
    count = sum(not each.is_keyword_only and "*" not in each.name for each in function.parameters)
    return most is not None and int(most[1]) == count + is_method


def _is_unchanged(subject: Subject, function: PythonFunction) -> bool:
    """Whether the table of names gives it the same parameters in the user's release."""
    spans = map(subject.span_of, subject.table.look_up(function.home, "signature"))
    names = [each.name.lstrip("*") for each in function.parameters]
    return any(
        [name for name in re.findall(r"\w+", span.detail) if name not in ("self", "cls")] == names
        for span in filter(None, spans)
    )
