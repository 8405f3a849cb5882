"""A fact, the error that it is about, and the phrases that facts share."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from matcher.logs.types import LoggedError
from matcher.releases import meant_by, release_named, runs, series_of
from matcher.source.facts.caller import Caller, caller_of
from matcher.source.interface.interface import Interface, interface_of, nearest_release, releases
from matcher.source.names.missing import Moved, moved_name
from matcher.source.names.table import NameRecord, Span, Table, bundled

_LONGEST_QUOTE = 70
FactKind = Literal[
    "operator", "function", "type", "option", "mismatch", "name", "signature", "check", "crash",
    "linking", "argument", "call", "member", "lookup", "schedule", "tolerance",
]  # fmt: skip

LEADING = ("argument", "member", "lookup", "tolerance")
"""The kinds that name the fault in the asker's own code, and so come before a general note."""


@dataclass(frozen=True)
class Fact:
    kind: FactKind
    text: str
    """One or more whole sentences. Names stand between backticks."""
    url: str
    """A link to the source that shows it."""


@dataclass(frozen=True)
class Subject:
    """The error that the facts are about, with the user's version of TVM."""

    error: LoggedError
    version: str | None

    @property
    def table(self) -> Table:
        return bundled()

    @cached_property
    def caller(self) -> Caller:
        return caller_of(self.error)

    @cached_property
    def moved(self) -> Moved | None:
        """The history of the Python name that the error says is missing."""
        return moved_name(self.error, self.version, self.table)

    @cached_property
    def user_releases(self) -> tuple[str, ...]:
        """The releases that the user's version can stand for, the closest first."""
        return meant_by(self.version, self.table.releases)

    @property
    def yours(self) -> str:
        """The user's release in words. Only for a version that ``user_releases`` knows."""
        prefix = "a development build of " if "dev" in (self.version or "") else ""
        return prefix + short(self.user_releases[0])

    @cached_property
    def interface(self) -> Interface:
        """The interface of the user's release, or of the nearest.

        If the release is unknown, it is guessed from the log.
        """
        is_old = re.search(r"tvm[./\\](?:_ffi|relay)\b|\brelay\.", self.error.context)
        known = self.version if series_of(self.version) else None
        return interface_of(nearest_release(known or releases()[0 if is_old else -1]))

    @property
    def has_interface(self) -> bool:
        """False if the user's release is known to differ from that of ``interface``."""
        return series_of(self.version) in (0, series_of(self.interface.release))

    def source_url(self, path: str, line: int = 0) -> str:
        """The web address of a file in the release of ``interface``."""
        return self.table.url(meant_by(self.interface.release, self.table.releases)[0], path, line)

    def lacks(self, having: Collection[str], known: Collection[str]) -> bool:
        """Whether the user's release is certainly in ``known`` and not in ``having``."""
        possible = set(self.user_releases)
        return bool(possible) and possible.issubset(known) and possible.isdisjoint(having)

    def span_of(self, entry: NameRecord) -> Span | None:
        """Where the user's release has a name, if it does."""
        return entry.span_in(self.user_releases)

    def release_among(self, having: Sequence[str]) -> str:
        """The user's release if it is one of these, or else the newest of them."""
        return next((each for each in self.user_releases if each in having), having[-1])

    def when(self, entry: NameRecord, known: Sequence[str] = ()) -> str:
        """A name's releases as text, followed by the user's release if that lacks the name."""
        lacks = self.lacks(entry.releases, known or self.table.releases)
        return during(entry.releases, known) + (f"; you have {self.yours}" if lacks else "")

    def renaming(self, entry: NameRecord, kind: FactKind) -> Iterator[Fact]:
        """The new name of a header, a global function or a type key that the user lacks."""
        if (move := entry.move) and not self.span_of(entry):
            (successor,) = self.table.look_up(move.to, entry.kind)
            verb = "became" if move.sure else "probably became"
            text = f"In {short(move.release)}, `{entry.name}` {verb} `{move.to}`."
            span = successor.span_in([move.release]) or successor.spans[0]
            yield Fact(kind, text, self.table.proof(span))


def short(release: str) -> str:
    """``0.25.0.post1`` is "0.25"."""
    return release_named(release_named(release).base_version).short


def during(having: Collection[str], known: Sequence[str] = ()) -> str:
    """Releases as text, such as "in 0.5 and from 0.9 to 0.19", or "from 0.16 on".

    ``known`` are the releases in which the name's absence would show; by default, all.
    """
    parts = []
    for run in runs(having, bundled().releases):
        first, last = short(run[0]), short(run[-1])
        if run[-1] == bundled().releases[-1]:
            parts.append(f"from {first} on")
        elif known and run[-1] == known[-1]:
            parts.append(f"from {first} to at least {last}" if first != last else f"from {first}")
        else:
            parts.append(f"from {first} to {last}" if first != last else f"in {first}")
    return listed(parts)


def quoted(code: str) -> str:
    """Words of the log between backticks, on one line and of a bounded length."""
    text = " ".join(code.replace("`", "'").split())
    return f"`{text}`" if len(text) <= _LONGEST_QUOTE else f"`{text[:_LONGEST_QUOTE]}…`"


def listed(parts: Sequence[str], conjunction: str = "and") -> str:
    """Such as "a, b and c"."""
    return f"{', '.join(parts[:-1])} {conjunction} {parts[-1]}" if parts[1:] else "".join(parts)


def listed_names(names: Iterable[str], conjunction: str = "and") -> str:
    """The same, with each name between backticks."""
    return listed([f"`{name}`" for name in names], conjunction)
