"""The asker's last line in a traceback, and the lines of TVM's Python that it led to."""

import re
from dataclasses import dataclass, field

from matcher.logs.types import SEEN, Frame, LoggedError
from matcher.source.backtraces import is_ffi, package_path

_LIBRARY = re.compile(
    r"(?:-packages|tvm_ffi)[/\\]|[/\\][Ll]ib[/\\](?:python\d|\w+\.py$)|^<(?!stdin|ipython)"
)
_EVALUATED = "<ast>"
"""The file of an expression that the TVMScript parser evaluates."""
_DIAGNOSTIC = re.compile(r"(?m)^ *--> (.{1,500}):(\d{1,9}):\d+$")
_IN_PYTHON = re.compile(r'\0[,:] in .*\n((?: +(?!File "|\d+ )\S.*\n){1,12})')
_IN_IPYTHON = re.compile(r"(?m)^-*> +(\d+) (.*)")
_IN_PYTEST = re.compile(r"(?m)^> +(.*)\n(?:(?!> ).*\n){0,30}?\0:")
_TOKEN = re.compile(r""""[^"]*"|'[^']*'|[^"']""")
_FRAMES_READ = 60


@dataclass(frozen=True)
class Step:
    frame: Frame
    code: str
    """The source that the log quotes for it; empty if none."""

    @property
    def path(self) -> str:
        return package_path(self.frame.file)


@dataclass(frozen=True)
class Caller:
    code: str = ""
    """The asker's line."""
    steps: tuple[Step, ...] = ()
    """TVM's frames below it, outermost first and without the FFI's."""
    seen: dict[str, str] = field(default_factory=dict)
    """The classes of that line's variables, where ``tvmkb ask --`` added them to the log."""
    functions: tuple[str, ...] = ()
    """The functions of the modules that it saw."""


def caller_of(error: LoggedError) -> Caller:
    frames = [f for f in error.frames if not f.native and not f.file.endswith(".pxi")]
    frames, context = frames[-_FRAMES_READ:], error.context
    own = [at for at, frame in enumerate(frames) if _is_askers(frame)]
    start = own[-1] if own else -1
    code = _code(context, frames[start]) if own else ""
    if pointed := _DIAGNOSTIC.search(context):
        line = re.search(rf"(?m)^ *{pointed[2]} \| +(.*)", context[pointed.end() :])
        code = line[1] if line else ""
        evaluated = [at for at, frame in enumerate(frames) if frame.file == _EVALUATED]
        start = evaluated[-1] if evaluated else len(frames)
    below = (Step(frame, _code(context, frame)) for frame in frames[start + 1 :])
    steps = tuple(step for step in below if step.path and not is_ffi(step.path))
    seen = re.findall(rf"(?m)^{re.escape(SEEN)} ([\w.]+): ([\w.]+)", context)
    listed = re.findall(rf"(?m)^{re.escape(SEEN)} .* with the functions (.*)", context)
    functions = dict.fromkeys(name for names in listed for name in names.split(", "))
    return Caller(code, steps, dict(seen), tuple(functions))


def _is_askers(frame: Frame) -> bool:
    return not package_path(frame.file) and not _LIBRARY.search(frame.file)


def _code(context: str, frame: Frame) -> str:
    """A frame's source line, as Python, IPython or pytest quotes it."""
    # Mark the frame's place, since compiling patterns for each frame takes longer than matching.
    for separator in ('", line ', ":"):
        context = context.replace(f"{frame.file}{separator}{frame.line}", "\0")
    at_arrow = [code for line, code in _IN_IPYTHON.findall(context) if line == str(frame.line)]
    for found in (_IN_PYTHON.findall(context), at_arrow, _IN_PYTEST.findall(context)):
        if found:
            lines = (line.strip() for line in found[-1].split("\n"))
            return " ".join(line for line in lines if line.strip("^~"))[:1000]
    return ""


def arguments_of(code: str, word: str) -> list[str] | None:
    """The arguments of the only call of ``word``. A truncated call gives its complete ones."""
    opening = r"\)\(" if word == "__call__" else rf"\b{re.escape(word)}\("
    starts = [found.end() for found in re.finditer(opening, code)]
    if len(starts) != 1:
        return None
    arguments, depth, in_lambda = [""], 0, False
    for token in _TOKEN.findall(code, starts[0]):
        depth += (token in "([{") - (token in ")]}")
        if depth < 0:
            return [each.strip() for each in arguments if each.strip()]
        in_lambda = (in_lambda or arguments[-1].endswith("lambda ")) and token != ":"
        if token == "," and depth == 0 and not in_lambda:
            arguments.append("")
        else:
            arguments[-1] += token
    return [each.strip() for each in arguments[:-1]]
