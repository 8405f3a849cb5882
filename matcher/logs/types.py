"""The types that the log reader returns."""

from dataclasses import dataclass
from typing import Literal

from matcher.activity import Activity

MAX_LOG_BYTES = 5 * 1024 * 1024
SEEN = "[tvmkb saw]"
"""The prefix of each line on which `tvmkb ask --` describes a variable of the failing line."""

Kind = Literal["exception", "crash", "compiler", "diagnostic", "warning", "message"]


class UnreadableLog(ValueError):
    """The input holds no log. The message names the cause, and can be shown to the user."""

    status = 400
    """The HTTP status that refuses it."""


class LogTooLarge(UnreadableLog):
    status = 413


@dataclass(frozen=True)
class Frame:
    file: str
    line: int | None
    function: str
    native: bool


@dataclass(frozen=True)
class LoggedError:
    """One error in a log; a chain of tracebacks counts as one."""

    kind: Kind
    type: str
    """The exception's class without its module, such as ``TVMError``; empty if none is named."""
    message: str
    """The decisive message, without time stamp, source position, banner or IR dump."""
    decisive: range
    """The lines of ``Reading.lines`` that hold the message, counted from 0."""
    block: range
    """The lines of the whole error: its tracebacks, diagnostics and dumps."""
    frames: tuple[Frame, ...] = ()
    """Outermost first."""
    related: tuple[str, ...] = ()
    """Other messages of the same failure: wrappers, chained exceptions, further diagnostics."""
    context: str = ""
    """The block's text with a few lines around it, cut to a bounded size."""
    incidental: bool = False
    """The program went on after it, as a tuner does after a trial; or it is a summary's line."""

    @property
    def headline(self) -> str:
        """``Type: message``, or the message alone."""
        return f"{self.type}: {self.message}" if self.type else self.message


def bare_message(text: str) -> LoggedError:
    """An error that is only this text, with no log around it."""
    return LoggedError("message", "", text, range(1), range(1), context=text)


@dataclass(frozen=True)
class Reading:
    lines: tuple[str, ...]
    """The cleaned log."""
    errors: tuple[LoggedError, ...]
    """The one that matters most first, repeats dropped. Never empty: at worst a bare message."""
    tvm_version: str | None = None
    target: str | None = None
    activities: frozenset[Activity] = frozenset()
    """What the user was doing; empty if the log does not show it."""
    ffi_version: str | None = None
    """The version of the ``apache-tvm-ffi`` package."""
