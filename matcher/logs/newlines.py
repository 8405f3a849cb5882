"""Restore line breaks that were escaped, doubled or collapsed into spaces."""

import json
import re
from contextlib import suppress
from itertools import pairwise

from matcher.logs.frames import is_frame
from matcher.logs.headlines import EXCEPTION_NAME

LONG_LINE = 4000

_ESCAPED_BREAK = re.compile(
    r"""\\n(?:\\n|\\t|\ \ |\s?(?:File\ |Traceback|Stack\ trace|\[bt\]|\[\d\d:|-----|Check\ failed
    |[\w.]{1,80}(?:Error|Exception):))""",
    re.VERBOSE,
)
_ESCAPE = re.compile(r"""\\(?:u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|[nrt"'\\/])""")
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t"}
_PATH_OR_BREAK = re.compile(r"""[A-Za-z]:(?:\\(?!n[ A-Z\\]|ntvm\.)[\w.+-]++)++|'\\n'|(\\r)?\\n""")
_DRIVE = re.compile(r"(?<!\w)[A-Za-z]:\\[^\\n]")

# A line that holds one of these anywhere but at its start was once several lines.
_COLLAPSED = re.compile(
    r"""File\ "[^"]{1,300}",\ line\ \d|\[bt\]\ \(|Stack\ trace|WARNING:|what\(\):|-->\ \S+:\d
    |Traceback\ \(most\ recent\ call\ last\):?+\s*+\S|An\ error\ occurred\ during""",
    re.VERBOSE,
)
_HINTS = ('File "', "[bt] (", "Stack trace", "WARNING:", "what():", "--> ", "Traceback", "An error")
_LINE_START = re.compile(
    rf"""
      File\ "[^"]{{1,300}}",\ line\ \d | \[bt\]\ \( | Stack\ trace | (?<!Error:\ )Traceback\ \(most
    | During\ handling\ of\ the | The\ above\ exception\ was | (?<!-)-{{20}} | (?<!=)={{20}}
    | An\ internal\ invariant | Please\ read\ TVM's | More\ details\ can\ be
    | An\ error\ occurred\ during | For\ more\ information,\ please | note:\ run\ with
    | what\(\): | terminate\ called | Fatal\ Python\ error | Current\ thread\ 0x | Extension\ mod
    | (?<!error:\ )(?:Segmentation\ fault|Aborted\ \(core) | WARNING: | INFO:
    | \#\ from\ tvm | @[TIR]\.(?:prim_func|ir_module|function)(?!\(check) | Error\ during\ compile
    | The\ type\ inference\ pass | Command\ line: | (?<=display\ a\ backtrace\.)\s
    | (?<=what\ may\ of\ happened\.)\s
    | (?<=\s)(?:
        # Native frames, and the parts of a message that TVM prints among them
          \d{{1,3}}:\ (?:tvm::|TVM|_ZN|0x|ffi_|std::|operator|void\ |bool\ |non-virtual)
        | Did\ you\ forget\ to\ bind\?(?=\ ++Variable) | Variable\ `?[\w.]++`?\ is\ directly
        # Diagnostics and dumps
        | -->\ \S++ | (?<=\.\ )[Ee]rror:\s | The\ Relay\ type\ checker | %\d++\ =\s | In\ `main`:
        | The\ IR\ with\ diag | Error\ message: | Traceback:\s
        | (?<=Function:\ )fn\s | (?<=\}}\ )contains\s
        # Logging
        | (?<!:\ )(?<!:\ \ )(?<!with\ )\[\d\d:\d\d:\d\d\]\s
        | \d{{4}}-\d\d-\d\d\ \d\d:\d\d | \[(?:Task\ ++\d|\ {{0,2}}\d{{1,3}}%\])
        | Cannot\ find\ config\ for | One\ or\ more\ operators
        # Compilers
        | \S{{1,300}}+(?<=:)(?<![a-z]:)\ (?:fatal\ )?error\b | /\S{{1,200}}+(?<=ld:) | collect2:
        | (?:nvcc|ptxas)\ (?:fatal|error) | LLVM\ ERROR | g?make(?:\[\d++\])?:\ \*
        | (?<!Error:\ )Compilation\ error: | compilation\ terminated | \d>(?=[\ a-zA-Z])
        | \d++\ errors?\ (?:detected|generated)
        # Exceptions with no message, or with no telling name
        | AssertionError(?=\s|$) | (?<=\)\ )[a-z]++(?:\.[a-zA-Z]++){{1,4}}:\s)
    | (?<=last\):\ )(?:{EXCEPTION_NAME}|\d++):
    | (?<![\w.$:"'`])(?<![\d)\ ]:\ )(?<!rror:\ )(?<!false:\ )(?<!type\ )(?<!except\ )(?!Error:)
      {EXCEPTION_NAME}:(?!:)
    """,
    re.VERBOSE,
)


def unescape(text: str) -> str:
    """Expand a log that was printed as a JSON or Python string."""
    if "\\n" not in text and not text.startswith('"'):
        return text
    alone = "\n" not in text.strip()
    return "\n".join(_unescape_line(line, alone) for line in text.split("\n"))


def _unescape_line(line: str, alone: bool) -> str:
    if alone and line.startswith('"'):
        with suppress(ValueError):
            return str(json.loads(line))
    if "\\n" not in line or not (alone or _ESCAPED_BREAK.search(line)):
        return line
    # Where only the line breaks were escaped, other backslashes mean themselves.
    if _DRIVE.search(line) or "\\" in _ESCAPE.sub("", line):
        return _PATH_OR_BREAK.sub(lambda m: "\n" if m[0][0] == "\\" else m[0], line)
    if alone and (quoted := re.fullmatch(r"""\s*+b?(["'])(.*)\1,?\s?""", line)):
        line = quoted[2]
    return _ESCAPE.sub(_character, line)


def _character(escape: re.Match[str]) -> str:
    code = escape[0][1:]
    return chr(int(code[1:], 16)) if len(code) > 1 else _ESCAPED.get(code, code)


def undouble(lines: list[str]) -> list[str]:
    """Halve the gaps if nearly every line is followed by an empty one."""
    filled = adjacent = 0
    previous = False
    for line in lines:
        current = bool(line) and not line.isspace()
        filled += current
        adjacent += current and previous
        previous = current
    if filled < 2 or adjacent * 10 > filled:
        return lines
    result: list[str] = []
    gap = 0
    for line in lines:
        gap = 0 if line.strip() else gap + 1
        if gap % 2 == 0:
            result.append(line)
    return result


def uncollapse(lines: list[str]) -> list[str]:
    """Break lines that were run together, before each thing that starts a line in a log."""
    alone = sum(map(bool, lines)) == 1
    text = "\n".join(lines)
    hints = [hint for hint in _HINTS if hint in text]
    result: list[str] = []
    for line in lines:
        if len(line) > 40 and (alone or _is_collapsed(line, hints)):
            result += _split(line)
        else:
            result.append(line)
    return result


def _is_collapsed(line: str, hints: list[str]) -> bool:
    rest = line.lstrip()
    for hint in hints:
        start = 0 if hint == "Traceback" else 1
        if rest.find(hint, start) >= 0 and _COLLAPSED.search(rest, start):
            return True
    return len(line) > LONG_LINE and not is_frame(line)


def _split(line: str) -> list[str]:
    starts = [0, *(found.start() for found in _LINE_START.finditer(line)), len(line)]
    parts = (line[start:end] for start, end in pairwise(starts))
    return [part.strip() for part in parts if part.strip()]
