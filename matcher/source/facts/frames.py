"""What a backtrace says: where in TVM a crash, or one of Python's own errors, happened."""

import builtins
import re
from collections.abc import Iterator
from itertools import accumulate

from matcher.logs.signs import BY_PYTHON
from matcher.logs.types import Frame, LoggedError
from matcher.releases import in_words
from matcher.source.backtraces import demangled, is_ffi, is_plumbing, package_path
from matcher.source.extract.records import module_name
from matcher.source.facts.fact import Fact, Subject, listed, listed_names, short
from matcher.source.messages.origin import Origin
from matcher.source.names.table import NameRecord

_FRAMES_SHOWN = 3
_FRAMES_READ = 40
_NEVER_WORDED = ("KeyError", "IndexError", "ZeroDivisionError", "UnboundLocalError", "NameError")


def crash_facts(subject: Subject) -> Iterator[Fact]:
    """The innermost of TVM's frames, and the pass, operator or runtime that they belong to."""
    error, table = subject.error, subject.table
    if error.kind != "crash":
        return
    names = (demangled(frame.function) for frame in error.frames[::-1][:_FRAMES_READ])
    frames = list(dict.fromkeys(name for name in names if name and not is_plumbing(name)))
    owners = ((name, entry) for name in frames if (entry := _symbol(subject, name)))
    name, entry = next(owners, ("", None))
    span = entry and (subject.span_of(entry) or entry.spans[-1])
    release = subject.release_among(span.releases) if span else ""
    url = table.url(release, span.path) if span else ""
    if frames:
        shown = listed_names(frames[:_FRAMES_SHOWN])
        many = (
            "frames of the crash, innermost first, are" if frames[1:] else "frame in the crash is"
        )
        yield Fact("crash", f"TVM's last {many} {shown}.", url or _search(frames[0]))
    if span:
        role, *named = span.detail.split()
        owner = {
            "pass": f"is in `{span.path}`, the file of the pass",
            "operator": "infers the type of the operator" + "s" * (len(named) > 1),
            "runtime": f"is part of the runtime, in `{span.path}`",
        }[role]
        ours = [f"`{each}`" for each in named[:4]] + ["others"] * (len(named) > 4)
        text = f"In {short(release)}, `{name}` {owner} {listed(ours)}".rstrip()
        yield Fact("crash", f"{text}.", url)


def _search(function: str) -> str:
    """A link that searches GitHub for a symbol that the table does not hold."""
    name = function.removesuffix("::operator()").rpartition("::")[2]
    return f"https://github.com/search?type=code&q=repo%3Aapache%2Ftvm+{name}"


def _symbol(subject: Subject, function: str) -> NameRecord | None:
    """The function itself, or the class that it is a member of."""
    scopes = list(accumulate(function.split("::"), lambda outer, inner: f"{outer}::{inner}"))
    return next((e for name in scopes[::-1] for e in subject.table.look_up(name, "symbol")), None)


def is_pythons_own(error: LoggedError) -> bool:
    """Whether Python raised the error, and no statement of TVM's."""
    if not hasattr(builtins, error.type) or not error.frames or any(f.native for f in error.frames):
        return False
    last = error.frames[-1]
    quoted = error.context.rpartition(f"line {last.line}, in {last.function}")[2].split("\n")
    ours = [path for frame in error.frames if (path := package_path(frame.file))] or [""]
    if is_ffi(ours[-1]) or re.match(r"\s*(raise|assert)\b", "".join(quoted[1:2])):
        return False
    unworded = error.type in _NEVER_WORDED and not re.search(r"\w \w+ \w+ \w+ \w", error.message)
    return unworded or bool(BY_PYTHON.search(error.message))


def frame_origin(subject: Subject) -> Origin | None:
    """The last of TVM's Python frames, if the table knows its file."""
    frame = next((f for f in reversed(subject.error.frames) if _path(f)), None)
    if frame is None:
        return None
    table, path = subject.table, _path(frame)
    entries = table.look_up(module_name(path), "python")
    having = [r for entry in entries for s in entry.spans if s.path == path for r in s.releases]
    if not having:
        return None
    release = subject.release_among(having)
    # A line of any other build would lead to the wrong place.
    same = release in subject.user_releases and "dev" not in (subject.version or "")
    return Origin(
        file=path,
        line=frame.line or 0,
        function=frame.function,
        url=table.url(release, path, (frame.line or 0) * same),
        release=release,
        releases=tuple(having),
        releases_in_words=in_words(having, table.releases),
        kind="frame",
        likely_releases=(),
        likely_in_words="",
        not_in_release="",
        condition="",
        text="",
        exact=False,
        excerpt=(),
        leads=(),
        alternatives=0,
    )


def _path(frame: Frame) -> str:
    """The path in TVM's repository of a Python frame, other than the FFI's."""
    path = package_path(frame.file)
    return "" if is_ffi(path) else path
