"""The fixed lines of a traceback: headers, links between exceptions, banners, generic messages."""

import re

from matcher.logs.frames import is_frame

BACKTRACE_NOTE = "note: run with"

_STRUCTURE = re.compile(
    r"""\s*+(?:
      (?P<opening>(?:(?:\+\ )?Exception\ Group\ |error:\ |\w++\ ++|[`"'*]++)?
        Traceback\ \(most\ recent)
    | (?P<chain>During\ handling\ of\ the\ above | The\ above\ exception\ was\ the
        | \+-\+-{4,}+\ 1\ )
    | (?P<trace>Stack\ trace | (?:Current\ t|T)hread\ 0x | backtrace:)
    | (?P<banner>
          [-=_*!]{20,}+$ | ={3,}+\ .*\ ===++$ | _{3,}+\ .*___$ | (?:_\ ){9} | \.{3,}+$
        | An\ error\ occurred\ during\ the\ execution | For\ more\ information,\ please\ see
        | An\ internal\ invariant\ was\ violated | Please\ read\ TVM's\ error\ reporting
        | More\ details\ can\ be\ found\ here: | \+-{8,}+(?:\ \d++\ -++)?$
        | (?:https://)?tvm\.apache\.org/docs/errors | note:\ run\ with
        | at\ \S++$ | \[Previous\ line))""",
    re.VERBOSE,
)
_GENERIC = re.compile(
    r"""$ | (?:error:\ )?(?:
      one\ or\ more\ error\ diagnostics | The\ type\ inference\ pass\ was | text\ node:
    | Error\(s\)\ have\ occurred | The\ source\ maps\ are\ not | TVMCall\ CFunc\ Error
    | (?:Error|Except)\ caught\ from\ RPC\ call:$
    | Aborted | Abort\ trap | Fatal\ signal\ 6 | terminate\ called | EXCEPTION:
    | g?make\b | ninja:\ build | collect2: | clang\S*+\ error:\ linker
    | .{0,200}?\(\d++\ sub-exceptions?\)$
    | Command\ .{1,2000}?\ returned\ non-zero | Process\ (?:finished|completed))""",
    re.VERBOSE,
)


def structure_of(line: str) -> str | None:
    """One of ``frame``, ``opening``, ``chain``, ``trace`` and ``banner``, or None."""
    if is_frame(line):
        return "frame"
    found = _STRUCTURE.match(line)
    return found.lastgroup if found else None


def is_generic(message: str) -> bool:
    """Whether a message says only that something else went wrong."""
    return _GENERIC.match(message) is not None


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip())
