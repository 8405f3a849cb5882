"""The result types of repairs, rewrites and porting."""

from dataclasses import dataclass
from typing import Literal

RuntimeHint = Literal["relay", "relax"]


@dataclass(frozen=True)
class Repaired:
    source: str
    repairs: tuple[str, ...] = ()
    """Each edit in plain words; empty if ``source`` is the text as it was pasted."""
    runtime_hint: RuntimeHint | None = None
    """The kind of runtime that the code was written for; None if either will do."""
    cannot_run: str = ""
    """Why ``source`` is not worth running, in words fit to show; empty if it is."""
    before_porting: str = ""
    """``source`` before it was ported to the runtime's release; empty if that changed nothing."""
    porting_notes: int = 0
    """How many of ``repairs``, counted from the end, are about porting."""


@dataclass(frozen=True)
class ManualEdit:
    """Old code that is not proved safe to change, or that has no sure successor."""

    line: int
    name: str
    reason: str
    case: str = ""
    """The slug of the bundled case that says what to do."""


@dataclass(frozen=True)
class Ported:
    source: str
    changes: tuple[str, ...] = ()
    """Each kind of edit, in plain words."""
    left: tuple[ManualEdit, ...] = ()


class NotPortable(ValueError):
    """The code does not parse, or the release is unknown. The message can be shown to the user."""


class BadRewrite(ValueError):
    """A rewrite's name or parameters are wrong. The message can be shown to a case's editor."""


@dataclass(frozen=True)
class Rewritten:
    source: str
    replacements: tuple[str, ...] = ()
    """Full names of the TVM calls that the fix puts in place of the one that failed."""
