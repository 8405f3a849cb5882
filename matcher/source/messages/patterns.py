"""The policy for origins: how much of a message in the source a pasted one must hold.

Both are reduced to their letters and digits, so that wrapping, changed quotes and lost underscores
make no difference. Each error is tried against dozens of messages, so they are compared by whole
sentences. The alignment of words that cases and reports use would take too long.
"""

import re
from dataclasses import dataclass
from itertools import accumulate
from typing import Self

from matcher.source.extract.records import Kind
from matcher.text.masking import VARIABLE
from matcher.text.normalising import letters

CHECK_FAILED = "checkfailed"

_LAYOUT = re.compile(r"""\\[nt]|\bf(?=["'])|<<|[\s"'\\]+""")
_TYPE_PREFIX = re.compile(r"\s*([A-Z]\w*Error)\s*:\s*")
_SEVERITY = re.compile(r"(?i)\W*(?:error|warning)\s*[:\]]")
_SENTENCE_END = re.compile(r"(?<=[.!?:])\s|\n")
_FIRST_LINE = re.compile(r"\W*.*")
_BREAK = re.compile(r"""[\n:;,\[\]()'"`‘’“”|]|[.!?](?!\w)""")
_AFTER_CONDITION = re.compile(r"isfalse|false|stacktrace|$")
_COMPARED_VALUES = re.compile(r".{0,80}?vs")
_SHORTEST_CUT = 8
_SHORTEST_SHARED = 20


def tight(code: str) -> str:
    """Source code without its layout and quoting, but with its operators."""
    return _LAYOUT.sub("", code)


def split_type(text: str) -> tuple[str, str]:
    """C++ names the Python exception at the start of its text: ``ValueError: ...``."""
    found = _TYPE_PREFIX.match(text)
    return (found[1], text[found.end() :]) if found else ("", text)


@dataclass(frozen=True)
class Pasted:
    squashed: str
    breaks: frozenset[int]
    """Where in ``squashed`` a message can begin or end: at lines, colons, quotes and stops."""

    @classmethod
    def of(cls, message: str) -> Self:
        parts = list(map(letters, _BREAK.split(message)))
        return cls("".join(parts), frozenset(accumulate(map(len, parts), initial=0)))


@dataclass(frozen=True, slots=True)
class Fit:
    found: int
    """Letters of the source's wording that the paste has."""
    missing: int
    exact: bool
    """All of it is there, or all up to where the paste is cut off, and nothing runs on."""
    condition: bool
    """The paste has the check's condition."""
    start: int


_NO_FIT = Fit(0, 0, False, False, -1)


@dataclass(frozen=True, slots=True)
class Pattern:
    condition: tuple[str, ...] = ()
    """Cut at a macro's parameters; the first part is empty if one of them opens it."""
    pieces: tuple[str, ...] = ()
    """The literal text, cut at values and at the ends of sentences."""
    open_start: bool = False
    open_end: bool = False
    optional: int = 0
    """How many pieces come after the first line, which is all that many pastes have."""

    @classmethod
    def of(cls, kind: Kind, text: str, condition: str) -> Self:
        text = split_type(text)[1]
        if severity := _SEVERITY.match(text):  # The log reader drops it, as it drops the type.
            text = text[severity.end() :]
        runs = _runs(text)
        printed = condition if kind == "check" else ""
        parts = [letters(part) for part in printed.split(VARIABLE)]
        return cls(
            condition=(parts[0], *filter(None, parts[1:])) if any(parts) else (),
            pieces=tuple(piece for run in runs for piece in run if piece),
            open_start=kind == "piece" or (len(runs) > 1 and not any(runs[0])),
            open_end=kind == "piece" or (len(runs) > 1 and not any(runs[-1])),
            optional=sum(bool(p) for run in _runs(_FIRST_LINE.sub("", text, 1)) for p in run),
        )

    def fit(self, pasted: Pasted) -> Fit:
        text = pasted.squashed
        checked = text.find(CHECK_FAILED)
        after = self._condition_end(text, checked) if self.condition and checked >= 0 else None
        if after is None and not self.pieces:
            return _NO_FIT
        found, missing, start, end = self._pieces_in(pasted, after or 0)
        if after is not None and not self.pieces:
            compared = after in pasted.breaks and _COMPARED_VALUES.match(text, after)
            exact = bool(compared or _AFTER_CONDITION.match(text, after))
        else:
            begins = self.open_start or start in pasted.breaks or start == after
            ends = self.open_end or end in pasted.breaks
            exact = found > 0 and not missing and begins and ends
        size = sum(map(len, self.condition))
        if after is not None:
            # A paste may stop after the condition, which then has to be whole.
            exact = exact or (not found and text[after:] in ("", "isfalse"))
            return Fit(found + size, missing, exact, True, checked)
        if 0 <= checked < start and self.condition:
            return Fit(found, missing + min(size, found // 2), False, False, start)
        return Fit(found, missing, exact, False, start)

    def _condition_end(self, text: str, checked: int) -> int | None:
        """A condition follows "Check failed" at once, unless a macro's argument comes first."""
        first, *others = self.condition
        at = text.find(CHECK_FAILED + first, checked)
        if at < 0:
            return None
        at += len(CHECK_FAILED + first)
        for part in others:
            if (at := text.find(part, at)) < 0:
                return None
            at += len(part)
        return at

    def _pieces_in(self, pasted: Pasted, at: int) -> tuple[int, int, int, int]:
        """Finds the pieces in order: letters found, letters missing, start and end."""
        text = pasted.squashed
        found = missing = 0
        start = -1
        for number, piece in enumerate(self.pieces):
            where = text.find(piece, at)
            if where < 0:
                if cut := _cut_off(text, at, piece):
                    return found + cut, missing, len(text) - cut if start < 0 else start, len(text)
                if found and (at == len(text) or number >= len(self.pieces) - self.optional):
                    return found, missing, start, len(text)
                where, shared = _shared_end(text, at, piece)
                found, missing = found + shared, missing + len(piece) - shared
                if shared:
                    start, at = where if start < 0 else start, where + shared
                continue
            if missing and len(piece) < _SHORTEST_CUT:
                missing += len(piece)  # After a mismatch, so short a piece may match by chance.
                continue
            if number == len(self.pieces) - 1 and not self.open_end:
                last = text.rfind(piece, at)
                if where + len(piece) not in pasted.breaks and last + len(piece) in pasted.breaks:
                    where = last
            start = where if start < 0 else start
            found += len(piece)
            at = where + len(piece)
        return found, missing, start, at


def _runs(text: str) -> list[list[str]]:
    """The sentences of each stretch of text between two values."""
    return [[letters(part) for part in _SENTENCE_END.split(run)] for run in text.split(VARIABLE)]


def _shared_end(text: str, at: int, piece: str) -> tuple[int, int]:
    """The position and length of the piece's start or end in the text, if the rest is reworded."""
    if len(piece) > _SHORTEST_SHARED:
        if (where := text.find(piece[:_SHORTEST_SHARED], at)) >= 0:
            return where, _agreeing(piece, text[where:])
        if (where := text.find(piece[-_SHORTEST_SHARED:], at)) >= 0:
            end = where + _SHORTEST_SHARED
            shared = _agreeing(piece[::-1], text[at:end][::-1])
            return end - shared, shared
    return -1, 0


def _cut_off(text: str, at: int, piece: str) -> int:
    """How many letters of the piece's start are at the very end of a truncated text."""
    where = text.find(piece[:_SHORTEST_CUT], max(at, len(text) - len(piece)))
    return len(text) - where if where >= 0 and piece.startswith(text[where:]) else 0


def _agreeing(one: str, other: str) -> int:
    differing = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))
