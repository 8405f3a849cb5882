"""Find where a message begins and ends."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from matcher.logs.headlines import read_headline
from matcher.logs.prose import is_chatter, is_code, is_listing, is_prose, trouble, without_remark
from matcher.logs.structure import indent_of, structure_of

LONGEST_MESSAGE = 2000
_MOST_LINES = 16
_ROUTINE_REPEATS = 4
_CONTINUATION = re.compile(
    r"\s*+(?:In particular|This usually|List of candidates|Did you|Please (?!help)|Perhaps|Hint"
    r"|However|Possible|Available|Expected:|Reason:|Referenced from|grid=\(|dimension \d"
    r"|A fallback|Use DEBUG|[Bb]ut |[1-9]\. [A-Z]|provided=|[Ee]xpected )"
)
_UNFINISHED = re.compile(
    r"(?:[,(\[{=]|\b(?:a|an|the|no|not|of|to|in|is|are|be|has|for|and|or|with|by|from|that"
    r"|attribute|named|class))$"
)
_MID_SENTENCE = re.compile(r"[a-z]++ \S++ (?:is|are|was|not) |[a-z]++ (?:is|are|was|not) ")
# What follows a message on its line: a stack trace, a program, or the rest of a tuner's record.
_DEBRIS = re.compile(
    r"""['"]?,?\)[,)]*+\ (?=error_no)|,\ all_cost[=:].*|\ ?(?:Stack\ trace|-->\ \S+:\d|\#\ from\ tvm
    |\[\('\w++',\ (?=.{0,1500}\)\],None,\d)|Error\ during\ compile\ func).*
    |(?<=.)\(?'?Traceback\ \(most\ recent\ call\ last\):$|;[ ;}]*+$""",
    re.VERBOSE,
)
_INTERRUPTED = re.compile(r"in the schedule primitive|Function:$|not well-formed|check_well_formed")
_REASONS = ("Error message:", "Traceback: ")
_RESUMED = re.compile(r"[a-z]++ [a-z]++ ")
_DUMP_LINES = 3000
_DIGITS = re.compile(r"\d++")
_RAISED_AT = re.compile(r'\s*+File "[^"]*+", line \d++$')


@dataclass(frozen=True)
class MessageLines:
    """A message, and the lines that hold it."""

    text: str
    lines: range


def message_at(lines: Sequence[str], number: int, text: str) -> MessageLines:
    """The message that begins with ``text`` on a line, and goes on below it."""
    if text.endswith(":") and (displaced := _displaced(lines, number)):
        parts = [text, *(lines[above].strip() for above in displaced)]
        return MessageLines(tidy(" ".join(parts)), range(displaced[-1], number + 1))
    parts, end = [text] if text else [], number + 1
    indent = indent_of(lines[number])
    listing = False
    for following in range(number + 1, min(len(lines), number + _MOST_LINES)):
        line = lines[following]
        last = parts[-1] if parts else ""
        role = structure_of(line)
        if not line or role == "banner":
            opens = last.endswith(":") and "Check f" not in last
            resumes = following + 1 < len(lines) and lines[following + 1].startswith("List of")
            if parts and not (following == end and (opens or resumes)):
                break
            continue
        if role or _ends_message(line):
            break
        listing = listing or last.endswith(":")
        if parts and not (_goes_on(last, line, indent) or (listing and _is_item(last, line))):
            break
        parts.append(line.strip())
        end = following + 1
    if _INTERRUPTED.search(" ".join(parts)[-200:]) and (reason := _after_dump(lines, end)):
        return MessageLines(tidy(" ".join([*parts, reason.text])), reason.lines)
    return MessageLines(tidy(" ".join(dict.fromkeys(parts))), range(number, end))


def _ends_message(line: str) -> bool:
    if is_listing(line) or is_chatter(line) or is_prose(line):
        return True
    return read_headline(line) is not None and not _CONTINUATION.match(line)


def _goes_on(last: str, line: str, indent: int) -> bool:
    if indent_of(line) > indent or _CONTINUATION.match(line) or _UNFINISHED.search(last[-12:]):
        return True
    if (last[-1].isalnum() or last[-1] == ">") and _MID_SENTENCE.match(line) and trouble(line):
        return True
    return last.count("(") + last.count("[") > last.count(")") + last.count("]") and (
        ")" in line or "]" in line
    )


def _is_item(last: str, line: str) -> bool:
    """Whether a line carries on the list that a colon opened."""
    return last.endswith(":") or "/" in line or "\\" in line or line.startswith(("Tensor", "-"))


def _after_dump(lines: Sequence[str], start: int) -> MessageLines | None:
    """Find the reason in a message that first prints a whole program."""
    for number in range(start, min(len(lines), start + _DUMP_LINES)):
        line = lines[number]
        if line.lstrip().startswith(_REASONS) or (
            lines[number - 1].endswith("}") and _RESUMED.match(line.lstrip())
        ):
            return MessageLines(line, range(number, number + 1))
        if structure_of(line) in ("frame", "opening"):
            break
    return None


def _displaced(lines: Sequence[str], number: int) -> list[int]:
    """The lines of a message that are printed above it.

    TVM mistakes a message's indented lines for frames, and prints them in reverse order.
    """
    if number < 2 or not _RAISED_AT.match(lines[number - 1]):
        return []
    found: dict[str, int] = {}
    for above in range(number - 2, max(-1, number - _DUMP_LINES), -1):
        line = lines[above]
        if line not in found:
            if not _is_plain(line) or indent_of(line) < indent_of(lines[number - 1]):
                break
            quoted = above and '.py", line' in lines[above - 1] and not line.endswith((".", "?"))
            if quoted or "::{lambda" in line:
                break
            found[line] = above
    distinct = list(found.values())
    return distinct if len(distinct) <= 8 else [*distinct[:7], distinct[-1]]


def tidy(text: str) -> str:
    """One line of bounded length. A long message keeps its end, where the reason often is."""
    if len(text) > 4 * LONGEST_MESSAGE:
        text = f"{text[: 2 * LONGEST_MESSAGE]} {text[-2 * LONGEST_MESSAGE :]}"
    text = " ".join(text.split())
    text = _DEBRIS.sub(lambda found: ", " if "error_no" in text[found.end() :][:8] else "", text)
    text = without_remark(text).rstrip()
    # The end of the emphasis or inline code that the whole log was put in.
    for mark in ("**", "`"):
        if text.endswith(mark) and text.count(mark) % 2:
            text = text.removesuffix(mark)
    if len(text) > LONGEST_MESSAGE:
        text = f"{text[: LONGEST_MESSAGE * 2 // 3]} ... {text[-LONGEST_MESSAGE // 4 :]}"
    return text


def likeliest_message(lines: Sequence[str], among: Sequence[int]) -> MessageLines | None:
    """Among unlabelled lines, the one that looks most like an error message."""
    scores: dict[str, tuple[int, int]] = {}
    for number in among:
        line = lines[number]
        shape = _DIGITS.sub("", line[:200])
        if shape in scores:
            # A line that repeats with other numbers is routine output.
            if line != lines[scores[shape][1]]:
                scores[shape] = min(scores[shape][0], 1), scores[shape][1]
        elif len(line) >= 8 and (score := trouble(line)):
            usable = _is_plain(line) and not (number and _quotes_source(lines[number - 1], line))
            scores[shape] = usable * (1 + min(score, 2)), number
    score, best = max(scores.values(), key=lambda entry: entry[0], default=(0, 0))
    if not score:
        return None
    for _ in range(_MOST_LINES):
        if best and _leads_into(lines[best - 1], lines[best]):
            best -= 1
    return message_at(lines, best, lines[best].strip())


def unrepeated_lines(lines: Sequence[str], among: Sequence[int]) -> MessageLines | None:
    """In a repetitive log, the few lines that occur only once."""
    shapes: dict[str, list[int]] = defaultdict(list)
    for number in among:
        if lines[number]:
            shapes[_DIGITS.sub("", lines[number][:200]).replace(" ", "")].append(number)
    if sum(map(len, shapes.values())) < _ROUTINE_REPEATS * len(shapes):
        return None
    once = [numbers[0] for numbers in shapes.values() if len(numbers) == 1]
    odd = [number for number in once if not (is_chatter(lines[number]) or is_prose(lines[number]))]
    if not odd or odd[-1] - odd[0] >= _MOST_LINES:
        return None
    text = tidy(" ".join(lines[number] for number in odd))
    return MessageLines(text, range(odd[0], odd[-1] + 1)) if text else None


def _leads_into(line: str, after: str) -> bool:
    return _is_plain(line) and bool(_UNFINISHED.search(line[-12:]) or _CONTINUATION.match(after))


def _is_plain(line: str) -> bool:
    return bool(line) and not (structure_of(line) or is_code(line) or _ends_message(line))


def _quotes_source(frame: str, line: str) -> bool:
    return '.py", line' in frame and (indent_of(line) > indent_of(frame) or line.endswith(")"))
