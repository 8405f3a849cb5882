"""Read a pasted log: its errors, the one that matters most first."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from matcher.logs.activities import read_activities
from matcher.logs.clean import clean
from matcher.logs.environment import read_environment, read_ffi_version
from matcher.logs.errors import error_of, with_frames
from matcher.logs.failures import Failure, find_failures
from matcher.logs.messages import MessageLines, likeliest_message, tidy, unrepeated_lines
from matcher.logs.prose import is_chatter, is_prose, trouble
from matcher.logs.structure import BACKTRACE_NOTE, is_generic, structure_of
from matcher.logs.types import MAX_LOG_BYTES, LoggedError, LogTooLarge, Reading, UnreadableLog
from matcher.text.decoding import decode
from matcher.text.masking import masked
from matcher.text.normalising import squash
from matcher.text.notebooks import read_notebook
from matcher.text.pasted import is_binary

MOST_ERRORS = 10
_MOST_WARNINGS = 4
_SAMPLED_PER_END = 40
_SEARCHED_PER_END = 50_000
_COMPLAINT = re.compile(r"\s*+(?:Cannot|Could not|Failed to|Unable to|Unsupported|Invalid) ")

# Ranks of importance. A _FATAL error hides those that are _LOGGED, _QUOTED or _VAGUE.
_FATAL, _SURVIVED, _LOGGED, _WARNING, _QUOTED, _VAGUE = range(6)


class _Found(NamedTuple):
    rank: int
    error: LoggedError
    frames: list[int]
    """The numbers of the lines that hold its frames."""


def read_log(log: bytes | str) -> Reading:
    """Parse a log. Raises UnreadableLog for empty or binary input, and LogTooLarge above 5 MB."""
    lines = tuple(clean(_text_of(log)))
    if not any(character.isalnum() for line in lines for character in line):
        raise UnreadableLog("The log is empty. Paste the error, with its traceback if it has one.")
    text = "\n".join(lines)
    version, target = read_environment(text)
    errors = _errors(lines)
    return Reading(lines, errors, version, target, read_activities(errors), read_ffi_version(text))


def _text_of(log: bytes | str) -> str:
    size = len(log)
    if isinstance(log, str) and size <= MAX_LOG_BYTES and not log.isascii():
        size = len(log.encode(errors="replace"))
    if size > MAX_LOG_BYTES:
        raise LogTooLarge(
            f"The log is larger than {MAX_LOG_BYTES >> 20} MB. Paste the part around the error."
        )
    text = decode(log) if isinstance(log, bytes) else log
    if text and "\0" in text[:4] and text[:200].count("\0") * 3 > len(text[:200]):
        # UTF-16 that something upstream read one byte at a time.
        text = text.replace("\0", "").lstrip("\ufffdÿþ") or text
    if text is None or is_binary(text):
        raise UnreadableLog(
            "This is binary data, such as an archive, an image or a PDF, not text. "
            "Paste the log's own text."
        )
    if (cells := read_notebook(text)) is None:
        return text
    # The source of a cell can quote errors that never happened, so only its output is read.
    if not (printed := "\n\n".join(cell.output for cell in cells if cell.output.strip())):
        raise UnreadableLog("This notebook was saved with no output. Run it, and save it again.")
    return printed


def _errors(lines: Sequence[str]) -> tuple[LoggedError, ...]:
    failures = list(_sampled_failures(lines))
    found = [_ranked(lines, failure) for failure in failures if failure.headlines]
    ranks = {each.rank for each in found}
    if _FATAL in ranks:
        found = [each for each in found if each.rank in (_FATAL, _SURVIVED, _WARNING)]
    else:
        found += _unlabelled(lines, failures, ranks)
        # If the log has only warnings, an error that the user quotes is what they are asking about.
        found = [each._replace(rank=_LOGGED) if each.rank == _QUOTED else each for each in found]
        found = [each for each in found if each.rank != _VAGUE] or found[-1:]
    found.sort(key=lambda each: (each.rank, _is_foreign(lines, each), each.error.block.start))
    return tuple(with_frames(lines, each.error, each.frames) for each in _distinct(found))


def _ranked(lines: Sequence[str], failure: Failure) -> _Found:
    error = error_of(lines, failure)
    return _Found(_rank(lines, failure, error), error, failure.frames)


def _sampled_failures(lines: Sequence[str]) -> Iterator[Failure]:
    """The first and last few distinct failures of each kind, however many the log has."""
    counts: Counter[str] = Counter()
    latest: dict[str, deque[Failure]] = defaultdict(lambda: deque(maxlen=_SAMPLED_PER_END))
    seen: set[int] = set()
    for failure in find_failures(lines):
        kind, gist = _kind_and_gist(lines, failure)
        key = hash((kind, gist))
        if key in seen and kind:
            continue
        seen.add(key)
        counts[kind] += 1
        if counts[kind] <= _SAMPLED_PER_END and kind != "routine":
            yield failure
        else:
            latest[kind].append(failure)
    for kind, failures in latest.items():
        yield from list(failures)[-1:] if kind == "routine" else failures


def _kind_and_gist(lines: Sequence[str], failure: Failure) -> tuple[str, str]:
    """A failure's kind and a cheap key for it, so that repeats are skipped without a full parse."""
    if not failure.headlines:
        return "", ""
    telling = [entry for entry in failure.headlines[-4:] if not is_generic(entry[1].text)]
    number, headline = (telling or failure.headlines)[-1]
    gist = headline.text[:30] if headline.kind == "warning" else headline.text
    if gist.endswith(":") or not telling or gist == headline.type:
        near = (
            *lines[max(0, failure.start - 2) : failure.start + 2],
            *lines[number - 2 : number + 7],
        )
        gist += "".join(line[:200] for line in near)
    if failure.frames:
        return "traced", gist
    return "routine" if headline.kind == "message" and not trouble(gist) else headline.kind, gist


def _rank(lines: Sequence[str], failure: Failure, error: LoggedError) -> int:
    if error.kind == "warning":
        return _WARNING
    if all(headline.quoted for _, headline in failure.headlines) and not failure.frames:
        return _QUOTED
    labelled = error.message.startswith("Error:") or "ERROR" in lines[error.decisive.start][:80]
    if error.kind in ("message", "diagnostic") and labelled and not is_generic(error.message):
        return _SURVIVED
    if error.kind == "message":
        return _LOGGED if trouble(error.message) and not is_generic(error.message) else _VAGUE
    if is_generic(error.message) or error.type == "KeyboardInterrupt":
        return _SURVIVED
    return _SURVIVED if error.incidental else _FATAL


def _is_foreign(lines: Sequence[str], found: _Found) -> bool:
    """Whether it has a traceback in which TVM plays no part."""
    text = (lines[number].lower() for number in (*found.frames, found.error.decisive.start))
    return bool(found.frames) and not any("tvm" in line for line in text)


def _unlabelled(lines: Sequence[str], failures: list[Failure], ranks: set[int]) -> list[_Found]:
    """A message with no label: pasted bare, or in a log that was cut off before its error."""
    if any(rank < _WARNING or rank == _QUOTED for rank in ranks):
        return []
    searched = range(len(lines))
    among = [*searched[:_SEARCHED_PER_END], *searched[_SEARCHED_PER_END:][-_SEARCHED_PER_END:]]
    traced = [failure for failure in failures if failure.frames and not failure.headlines]
    if notes := [number for number in among if lines[number].startswith(BACKTRACE_NOTE)]:
        # TVM's exception hook prints this in place of the traceback, and at times of everything.
        note = range(notes[0], notes[0] + 1)
        shown = likeliest_message(lines, range(len(lines))[max(0, note.start - 4) : note.stop + 3])
        shown = shown or MessageLines(tidy(lines[note.start]), note)
        block = range(min(note.start, shown.lines.start), max(note.stop, shown.lines.stop))
        return [_Found(_LOGGED, LoggedError("diagnostic", "", shown.text, shown.lines, block), [])]
    if _WARNING in ranks:
        among = [number for number in among if _COMPLAINT.match(lines[number])]
    passage = likeliest_message(lines, among)
    if not passage and not traced and _WARNING not in ranks:
        passage = unrepeated_lines(lines, among)
    if ranks and not passage:
        return []
    passage = passage or _last_output(lines, traced)
    block, frames = passage.lines, []
    if traced:
        frames = traced[-1].frames
        block = range(min(block.start, traced[-1].start), max(block.stop, traced[-1].end))
    error = LoggedError("message", "", passage.text, passage.lines, block)
    return [_Found(_WARNING, error, frames)]


def _last_output(lines: Sequence[str], traced: list[Failure]) -> MessageLines:
    """The last output of a log in which nothing looks like an error."""
    if traced:
        end = traced[-1].end
        rest = [
            number for number in range(end, min(len(lines), end + 3)) if _is_output(lines[number])
        ]
        inside = range(traced[-1].start, end)[-50:]
        shown = [
            number for number in inside if lines[number] and structure_of(lines[number]) != "banner"
        ]
        number = rest[0] if rest else (shown or inside)[-1]
        return MessageLines(tidy(lines[number]), range(number, number + 1))
    tail = [number for number in range(len(lines))[-200:] if lines[number]]
    plain = [number for number in tail if _is_output(lines[number])]
    chosen = (plain or tail)[-4:]
    text = tidy(" ".join(lines[number] for number in chosen)) or lines[chosen[-1]][:200]
    return MessageLines(text, range(chosen[0], chosen[-1] + 1))


def _is_output(line: str) -> bool:
    return bool(line) and not (is_prose(line) or is_chatter(line) or structure_of(line))


def _distinct(found: list[_Found]) -> list[_Found]:
    """Drop repeats, and the truncated copies that summaries and titles make."""
    kept: list[tuple[bytes, _Found]] = []
    for each in found:
        key = squash(masked(each.error.message, numbers=False))
        for index, (other_key, other) in enumerate(kept):
            short, long = sorted((key, other_key), key=len)
            if short == long or (len(short) >= 12 and short in long):
                if len(each.frames) > len(other.frames) and (key == other_key or not other.frames):
                    kept[index] = key, each
                break
        else:
            warnings = sum(other.error.kind == "warning" for _, other in kept)
            if len(kept) < MOST_ERRORS and (
                each.error.kind != "warning" or warnings < _MOST_WARNINGS
            ):
                kept.append((key, each))
    return [each for _, each in kept]
