"""Group a log's lines into failures: tracebacks, what they chain to, and their diagnostics."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from matcher.logs.headlines import COMPILATION_ERROR, Headline, read_headline, strip_labels
from matcher.logs.prose import is_prose
from matcher.logs.structure import indent_of, is_generic, structure_of

_ANY_EXCEPTION = re.compile(
    r"\s*+(?:\w++\.)*+(?P<type>[A-Z]++[a-z]++[A-Z][A-Za-z]++|[A-Z][a-z]++(?=: )"
    r"|(?<=\.)[A-Za-z]{4,}+(?=: )|(?<=\.)[A-Z][a-z]++)(?::(?: |$)|$)"
)
_FOLLOWS_MESSAGE = re.compile(r"\s*+(?:\[bt\] \(0\)|at |#0|\S+\.py:\d++: \w++$)")
_MOST_KEPT = 400
_TRACEBACK_GAP = 120
_DUMP_GAP = 5000
_T = TypeVar("_T")


@dataclass
class Failure:
    start: int
    end: int
    frames: list[int] = field(default_factory=list)
    headlines: list[tuple[int, Headline]] = field(default_factory=list)
    awaiting: bool = True
    """Whether the next headline or traceback belongs here."""
    trailing: bool = False
    """Whether frames are being printed after the message, as C++, Java and faulthandler do."""
    aside: bool = False
    """Whether this one line was printed in the midst of something else."""

    def among_frames(self) -> bool:
        return bool(self.frames) and not (
            self.headlines and self.headlines[-1][0] > self.frames[-1]
        )


def find_failures(lines: Sequence[str]) -> Iterator[Failure]:
    held: Failure | None = None
    for failure in _scan(lines):
        if failure.aside:
            yield failure
        elif held and _same_failure(held, failure):
            held.end = failure.end
            _extend(held.frames, failure.frames)
            _extend(held.headlines, failure.headlines)
        else:
            if held:
                yield held
            held = failure
    if held:
        yield held


def _extend(kept: list[_T], more: list[_T]) -> None:
    """Extend the list, but keep only both ends of a very deep recursion or a long chain."""
    kept += more
    del kept[_MOST_KEPT // 2 : -_MOST_KEPT // 2]


def _scan(lines: Sequence[str]) -> Iterator[Failure]:
    current: Failure | None = None
    frame_indent: int | None = None
    for number, line in enumerate(lines):
        if len(line) < 5:
            continue
        role, headline = structure_of(line), None
        if role is None:
            headline = read_headline(line)
            first = current is not None and current.frames[-1:] == [number - 1]
            if current and _is_source(line, headline, frame_indent, first):
                current.end = number + 1
                continue
            if current and current.awaiting and current.among_frames():
                gap = number - current.end
                if gap == 0 or (gap < 4 and "." in line.partition(": ")[0] and ": " in line):
                    headline = _unusual_exception(line, headline)
        python = role == "frame" and ".py" in line and " in" in line
        frame_indent = indent_of(line) if python else None
        if headline and _is_aside(headline, current, number):
            yield Failure(number, number + 1, headlines=[(number, headline)], aside=True)
        elif headline or role in ("frame", "opening", "trace", "chain"):
            if not (current and _belongs(current, number, role, line)):
                if current:
                    yield current
                current = Failure(number, number)
            _add(current, number, role, headline)
        elif current and role == "banner" and number - current.end < 3:
            current.end = number + 1
        elif current and current.awaiting and role is None:
            current.awaiting = _still_awaiting(current, line)
            if current.awaiting and current.headlines and current.end == number:
                current.end += 1
    if current:
        yield current


def _is_aside(headline: Headline, current: Failure | None, number: int) -> bool:
    if headline.kind == "message" and current and current.awaiting and current.among_frames():
        return number - current.end < _TRACEBACK_GAP
    return headline.kind == "warning"


def _is_source(line: str, headline: Headline | None, frame_indent: int | None, first: bool) -> bool:
    """Whether this is the code that Python quotes under a frame, whatever words it holds."""
    if frame_indent is None or indent_of(line) <= frame_indent:
        return False
    return not headline or (first and not (headline.type and _ANY_EXCEPTION.match(line)))


def _unusual_exception(line: str, headline: Headline | None) -> Headline | None:
    """Directly after the frames, accept any class name as the exception."""
    found = _ANY_EXCEPTION.match(line)
    if not found or (headline and (headline.type or "." not in found[0])):
        return headline
    inner, text = strip_labels(line[found.end() :])
    return Headline("exception", inner or found["type"], text if ":" in line else found["type"])


def _still_awaiting(failure: Failure, line: str) -> bool:
    """Whether the line belongs to a traceback that has not reached its message yet.

    Source listings stand between frames, but text after a headline is its message.
    """
    if failure.headlines and not failure.among_frames():
        return "Traceback (most" in line
    return line[0].isspace() or not is_prose(line)


def _belongs(failure: Failure, number: int, role: str | None, line: str) -> bool:
    gap = number - failure.end
    if role == "chain":
        return gap < _DUMP_GAP
    if role == "opening" and not failure.headlines:
        return gap < 2 and not failure.frames
    if failure.awaiting:
        return gap < _TRACEBACK_GAP
    if role == "trace":
        return gap < 30
    if role != "frame" or gap > 8:
        return False
    return failure.trailing or _FOLLOWS_MESSAGE.match(line) is not None


def _add(failure: Failure, number: int, role: str | None, headline: Headline | None) -> None:
    failure.end = number + 1
    if headline:
        if headline.kind == "message" and failure.awaiting and failure.headlines:
            headline = Headline("exception", "", headline.text)
        _extend(failure.headlines, [(number, headline)])
        text = headline.text
        introduces = text.endswith(":") and "Check failed" not in text
        failure.awaiting = headline.kind == "exception" and (not text or introduces)
        failure.trailing = headline.kind == "crash"
    elif role == "frame":
        _extend(failure.frames, [number])
        failure.trailing = not failure.awaiting
    elif role == "trace":
        failure.trailing = True
    else:
        failure.awaiting = True


def _same_failure(first: Failure, second: Failure) -> bool:
    if not first.headlines or not second.headlines:
        return False
    gap = second.start - first.end
    before, after = first.headlines[-1][1], second.headlines[0][1]
    if after.text == COMPILATION_ERROR and not second.frames:
        # Newer releases print the kernel's source first, as the start of the message.
        return before.type in ("RuntimeError", "TVMError") and gap < _DUMP_GAP
    if after.kind == "compiler":
        compiling = before.kind == "compiler" or "ompilation error" in before.text
        return compiling and gap < (60 if before.kind == "compiler" else _DUMP_GAP)
    if before.kind == after.kind and before.kind in ("diagnostic", "crash"):
        return gap < 12
    if before.kind == "message" or after.quoted:
        return False
    if _is_vague(second) and after.kind != "diagnostic":
        return gap < (60 if before.kind in ("diagnostic", "compiler") else 12)
    if _is_vague(first) and not second.frames:
        return after.kind != "message" and gap < _DUMP_GAP and before.kind == "exception"
    return False


def _is_vague(failure: Failure) -> bool:
    """Whether the failure has only generic messages.

    An empty message does not count, since the text may follow on later lines.
    """
    last = failure.headlines[-1][1].text
    return (
        bool(last)
        and is_generic(last)
        and all(is_generic(headline.text) for _, headline in failure.headlines[-3:])
    )
