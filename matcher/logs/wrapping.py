"""Rejoin lines that a terminal wrapped at a column, or a mail program between words."""

import re
from collections import Counter
from collections.abc import Callable
from itertools import islice, pairwise

from matcher.logs.frames import is_frame
from matcher.logs.headlines import EXCEPTION_NAME
from matcher.logs.prose import is_chatter, is_prose

_TERMINAL_WIDTHS = range(40, 321)
_USUAL_TERMINALS = (80, 100, 120, 132)
_MAIL_WIDTHS = range(50, 121)
_USUAL_MAIL = range(56, 81)
_SAMPLE = 200
_NEW_LINE = re.compile(
    r"""\s*+(?:File(?:\ "|$)|\[bt\]|Traceback\ \(|Stack\ trace|During\ handling|-{20}|={20}|```|-->)
    |\ ++\d++:\ \S|$""",
    re.VERBOSE,
)
_LIKELY_NEW_LINE = re.compile(
    rf"""\s*+(?:{EXCEPTION_NAME}(?::\ |:?$)|WARNING|\[\d\d:\d\d:\d\d\]|@[TIR]\.\w++$|\#\ from
    |\^++$|\S++(?<![a-z]{{3}})\ (?:fatal\ )?error:|collect2:
    |Segmentation|Aborted|Cannot\ find\ config)""",
    re.VERBOSE,
)
_WHOLE_FRAME = re.compile(r'\s*+File "[^"]*+", line \d++(?:,? in \S++)?$|.*\[0x[0-9a-f]++\]$')


def unwrap(lines: list[str]) -> list[str]:
    if len(lines) < 2:
        return lines
    if column := _terminal_width(lines):
        return _join(lines, lambda line, after: _terminal_joint(line, after, column))
    if width := _mail_width(lines):
        return _join(lines, lambda line, after: _mail_joint(line, after, width))
    return lines


def _join(lines: list[str], joint: Callable[[str, str], str | None]) -> list[str]:
    result: list[str] = []
    pieces = [lines[0]]
    for line, after in pairwise(lines):
        between = joint(line, after)
        if between is None:
            result.append("".join(pieces))
            pieces = [after]
        else:
            pieces += (between, after)
    result.append("".join(pieces))
    return result


def _continues(line: str, after: str) -> bool:
    if _NEW_LINE.match(after) or is_chatter(after) or (not line.strip("-") and after[0] != "-"):
        return False
    if _LIKELY_NEW_LINE.match(after) and not line.rstrip().endswith(":"):
        return False
    if after.startswith("    ") and _WHOLE_FRAME.match(line):  # A frame, and then its code.
        return False
    # Rows of a table or a progress report have equal lengths too, but they begin alike.
    return line.lstrip("` ")[:6] != after.lstrip()[:6]


def _terminal_width(lines: list[str]) -> int | None:
    """The column at which a terminal broke lines: many lines end there, and few are longer."""
    lengths = Counter(map(len, lines))
    longer = 0
    for width in sorted(lengths, reverse=True):
        full = lengths[width]
        possible = width in _TERMINAL_WIDTHS and longer * 2 <= full
        if possible and (full >= 2 or width in _USUAL_TERMINALS) and _breaks_at(lines, width):
            return width
        longer += full
    return None


def _breaks_at(lines: list[str], width: int) -> bool:
    full = list(islice((pair for pair in pairwise(lines) if len(pair[0]) == width), _SAMPLE))
    broken = sum(_continues(*pair) for pair in full)
    if broken * 2 < len(full) or broken < (1 if width in _USUAL_TERMINALS else 2):
        return False
    # Wrapping between words fills some lines exactly too, but leaves most of them short.
    short = (pair for pair in islice(pairwise(lines), 25 * _SAMPLE) if len(pair[0]) < width - 1)
    between_words = sum(_mail_joint(*pair, width) is not None for pair in short)
    if width in _USUAL_TERMINALS:
        return broken > between_words
    return broken >= 2 + 3 * between_words + (width in _USUAL_MAIL)


def _terminal_joint(line: str, after: str, width: int) -> str | None:
    if len(line) == width and not _NEW_LINE.match(after):
        fresh = _LIKELY_NEW_LINE.match(after) and ":" not in line[-20:] and after[0] not in " e"
        return None if fresh or (after.startswith("    ") and _WHOLE_FRAME.match(line)) else ""
    # The space in the last column is lost when trailing spaces are trimmed.
    if len(line) == width - 1 and after[:1].strip() and _continues(line, after):
        return None if _WHOLE_FRAME.match(line) or is_prose(after) else " "
    return None


def _mail_width(lines: list[str]) -> int | None:
    """The column that no line passes, if sentences plainly break there between words."""
    width = 0
    for line in lines:
        if len(line) > width and " " in line.strip():
            width = len(line)
            if width >= _MAIL_WIDTHS.stop:
                return None
    if width not in _MAIL_WIDTHS:
        return None
    evidence = 0
    for line, after in islice(pairwise(lines), 25 * _SAMPLE):
        if len(line) + len(after) < width or line.endswith((".", "?", "!")):
            continue
        if _mail_joint(line, after, width) is not None and not is_chatter(line):
            mid_sentence = line[-1].isalnum() or line[-1] in ",:="
            evidence += 2 if mid_sentence and (width in _USUAL_MAIL or after[0].islower()) else 1
            if evidence >= 2:
                return width
    return None


def _mail_joint(line: str, after: str, width: int) -> str | None:
    if not line or not after[:1].strip():
        return None
    word = after.partition(" ")[0]
    if len(line) + 1 + len(word) <= width or not _continues(line, after):
        return None
    if _WHOLE_FRAME.match(line):
        return " " if word == "in" else None
    if is_frame(after) or line.endswith(("call last)", "call last):")):
        return None
    if is_prose(after) or (word.startswith("/") and " " not in line.strip()):
        return None
    # Only a word too long for any line is itself broken.
    broken = len(line) == width >= len(word) and len(line.rpartition(" ")[2] + word) > width
    return "" if broken else " "
