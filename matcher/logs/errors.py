"""Turn a failure into an error: choose the message that decides it, and gather the rest."""

import re
from collections.abc import Sequence
from dataclasses import replace

from matcher.logs.chains import next_link, wraps
from matcher.logs.failures import Failure
from matcher.logs.frames import after_segfault, read_frames
from matcher.logs.headlines import Headline
from matcher.logs.messages import MessageLines, likeliest_message, message_at, tidy
from matcher.logs.prose import is_chatter, is_listing, is_prose
from matcher.logs.structure import BACKTRACE_NOTE, is_generic, structure_of
from matcher.logs.types import Kind, LoggedError

_MOST_RELATED = 8
_MARGIN = 5
_CONTEXT_CHARACTERS = 24_000
_CONTEXT_LINE = 1000
# Text on or just above the first line of an error that did not end the program.
_SURVIVED = re.compile(
    r"""Exception\ ignored | MeasureResult\( | GFLOPS:\ [\d./\ ]++\s*+results?:\ (?:Traceback|$)
    | (?:Builder|Runner):\ An\ exception\ occurred | Trial\ \#\d++:\ Error\ in""",
    re.VERBOSE | re.MULTILINE,
)
_SUMMARY = re.compile(r"(?:FAILED|ERROR|XFAIL) \S++.{0,300}? - ")
_JOINED_SOURCE = re.compile(r", in \S++ (.+)")
_MARKED_SOURCE = re.compile(r"-++> *+\d++ (.*)")
_ANNOTATION = re.compile(
    r"\s*+(?:%\d++ = )?[\w.]++\((?:[^()]++|\([^()]*+\))*+\) (?!/\*)(\w.{12,});"
)


def error_of(lines: Sequence[str], failure: Failure) -> LoggedError:
    """Build the error without frames and context. Only the errors that are kept need those."""
    headlines = failure.headlines
    if len(headlines) > 2 * _MOST_RELATED:
        headlines = headlines[:_MOST_RELATED] + headlines[-_MOST_RELATED:]
    said = [(head, message_at(lines, number, head.text)) for number, head in headlines]
    telling = [pair for pair in said if not is_generic(pair[1].text)]
    raised = [pair for pair in telling if pair[0].kind == "exception"]
    while len(raised) > 1:
        (_, cause), (_, outer) = raised[-2:]
        if not wraps(lines, cause.lines.start, outer.lines.start, outer.text):
            break
        raised.pop()
    # In a chain, use the last exception that is not a wrapper. For a compiler or type checker, use
    # the first error, which caused the others.
    head, passage = raised[-1] if raised else telling[0] if telling else _least_vague(said)
    if not telling:
        passage = _unlabelled_diagnostic(lines, failure, said) or passage
    compiler = [pair[1] for pair in telling if pair[0].kind == "compiler"]
    if compiler and raised and compiler[0].lines.start > passage.lines.start:
        passage = MessageLines(_compilation_message(passage, compiler), compiler[0].lines)
    types = [other.type for other, _ in said if other.type]
    type_ = head.type or (types[-1] if types else "")
    message = passage.text
    if type_ == "DiagnosticError" or _points_at_source(lines, passage):
        message = message.removeprefix("error: ")
    if message == type_ and failure.frames:
        above = [at for at in failure.frames if at < passage.lines.start] or failure.frames
        statement = _failed_statement(lines, above[-1], passage.lines.start)
        message = statement if statement and type_ not in statement else message
    others = dict.fromkeys(other.text for _, other in said if other.text)
    return LoggedError(
        kind=_kind(head, type_, failure),
        type=type_,
        message=message or type_ or tidy(lines[passage.lines.start]),
        decisive=passage.lines,
        block=range(min(failure.start, passage.lines.start), max(failure.end, passage.lines.stop)),
        related=tuple(text for text in others if text not in passage.text)[:_MOST_RELATED],
        incidental=_is_incidental(lines, failure),
    )


def _is_incidental(lines: Sequence[str], failure: Failure) -> bool:
    first = lines[failure.start][:600]
    above = lines[failure.start - 1][:300] if failure.start else ""
    # A line that reports a whole trial says nothing of the error below it.
    introduces = "MeasureResult(" not in above or above.count("(") > above.count(")")
    lead = f"{above}\n{first}" if introduces else first
    return bool(_SUMMARY.match(first) or _SURVIVED.search(lead))


def _least_vague(said: list[tuple[Headline, MessageLines]]) -> tuple[Headline, MessageLines]:
    worded = [pair for pair in said if pair[1].text]
    return worded[0] if worded else said[-1]


def _kind(head: Headline, type_: str, failure: Failure) -> Kind:
    if head.kind != "warning" and (type_ or (head.kind == "message" and failure.frames)):
        return "exception"
    return head.kind


def _compilation_message(wrapper: MessageLines, compiler: list[MessageLines]) -> str:
    lead = "Compilation error:" if "ompilation error" in wrapper.text else wrapper.text[:200]
    return tidy(" ".join([lead, *list(dict.fromkeys(part.text for part in compiler))[:3]]))


def _failed_statement(lines: Sequence[str], frame: int, raised: int) -> str:
    """The source line of a bare ``assert``, which has no message."""
    source = [line for line in lines[frame + 1 : raised][:40] if line.strip(" ^~")]
    if not source and (joined := _JOINED_SOURCE.search(lines[frame][:2000])):
        return tidy(joined[1].strip("^~ "))
    marked = [found[1] for line in source if (found := _MARKED_SOURCE.match(line))]
    return tidy(marked[0] if marked else " ".join(source[:3]))


def _points_at_source(lines: Sequence[str], passage: MessageLines) -> bool:
    after = passage.lines.stop
    return after < len(lines) and lines[after].lstrip().startswith("--> ")


def _unlabelled_diagnostic(
    lines: Sequence[str], failure: Failure, said: list[tuple[Headline, MessageLines]]
) -> MessageLines | None:
    """What Relay printed about a type error: beside the traceback, or within the program."""
    wrappers = " ".join(passage.text for _, passage in said)
    if "have occurred" in wrappers:
        for number in range(failure.end, min(len(lines), failure.end + 2000)):
            if found := _ANNOTATION.match(lines[number][:2000]):
                return MessageLines(tidy(found[1]), range(number, number + 1))
    if "error diagnostics" not in wrappers and "type inference pass" not in wrappers:
        return None
    first, headline = failure.headlines[0]
    start = first if headline.kind == "diagnostic" else failure.start
    above = [number for number in range(start - 1, max(-1, start - 5), -1) if lines[number]]
    below = range(max(failure.end, said[-1][1].lines.stop), min(len(lines), failure.end + 4))
    if found_near := likeliest_message(lines, above) or likeliest_message(lines, below):
        return found_near
    # These two lines are printed straight after a diagnostic, however it is worded.
    after = start
    for number in above:
        line = lines[number]
        if lines[after].startswith((BACKTRACE_NOTE, "The type inference")) and not (
            structure_of(line) or is_prose(line) or is_chatter(line) or is_listing(line)
        ):
            return MessageLines(tidy(line), range(number, number + 1))
        after = number
    return None


def with_frames(lines: Sequence[str], error: LoggedError, frames: Sequence[int]) -> LoggedError:
    """The error with its context, and the frames that stand on these lines."""
    if link := next_link(lines, range(error.decisive.stop, error.block.stop)):
        # A wrapper's frames are printed after those of its cause, but lie outside them.
        frames = sorted(frames, key=lambda at: at < link)
    pairs = ((lines[at], lines[at + 1] if at + 1 < len(lines) else "") for at in frames)
    # Tidying can leave nothing of a line that was all markup.
    message = error.message or lines[error.decisive.start].strip()[:200]
    read = read_frames(pairs)
    if frames and "Segfault" in lines[max(frames[0] - 1, 0)][:60]:
        read = after_segfault(read)
    return replace(error, message=message, frames=read, context=_context(lines, error))


def _context(lines: Sequence[str], error: LoggedError) -> str:
    start, stop = max(0, error.block.start - _MARGIN), error.block.stop + 3 * _MARGIN
    around = lines[start:stop]
    if len(around) > 600:
        middle = min(max(error.decisive.start - start, 400), len(around) - 200)
        around = [*around[:200], *around[middle - 200 : middle + 200]]
    text = "\n".join(line[:_CONTEXT_LINE] for line in around)
    if len(text) <= _CONTEXT_CHARACTERS:
        return text
    return f"{text[: _CONTEXT_CHARACTERS // 3]}\n{text[-_CONTEXT_CHARACTERS * 2 // 3 :]}"
