"""The table of names that ships with tvmkb: which releases of TVM have a name, and where it went.

``tvmkb origins table`` makes it. It is a compressed text file: the releases on the first line, then
a line for each entry, in order of name. A line is only parsed when its name is asked for.
"""

import json
import lzma
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Literal

from matcher.source.checkouts import Checkout
from matcher.source.extract.records import NameKind

BUNDLED = Path(__file__).with_name("table.tsv.xz")
MODULE, DYNAMIC_MODULE = "module", "dynamic module"

Basis = Literal[
    "same definition", "same name", "deprecation", "similar definition", "similar name", "members"
]


@dataclass(frozen=True, slots=True)
class Move:
    release: str
    """The first indexed release without the old name."""
    to: str
    basis: Basis

    @property
    def sure(self) -> bool:
        """False if the move is a guess from resemblance, or is of a module that was split."""
        return self.basis in ("same definition", "same name", "deprecation")


@dataclass(frozen=True, slots=True)
class Span:
    """Releases in a row in which a name has one file and one detail."""

    releases: tuple[str, ...]
    path: str
    line: int
    """In the first of the releases; 0 if it is not known."""
    detail: str = ""
    """A signature's parameters, a global function's CMake options, a binding's prefix, a symbol's
    role, or whether a Python name is a module."""


@dataclass(frozen=True, slots=True)
class NameRecord:
    name: str
    kind: NameKind
    spans: tuple[Span, ...]
    """Oldest first."""
    importer: str = ""
    move: Move | None = None

    @property
    def releases(self) -> tuple[str, ...]:
        return tuple(release for span in self.spans for release in span.releases)

    @property
    def is_module(self) -> bool:
        return any(span.detail in (MODULE, DYNAMIC_MODULE) for span in self.spans)

    @property
    def is_dynamic(self) -> bool:
        """Whether it is a module with members that the source does not spell out."""
        return any(span.detail == DYNAMIC_MODULE for span in self.spans)

    def span_in(self, releases: Sequence[str]) -> Span | None:
        """The span of the first of these releases that has the name."""
        return next((s for name in releases for s in self.spans if name in s.releases), None)


class Table:
    def __init__(self, packed: bytes) -> None:
        header, *lines = lzma.decompress(packed).decode().splitlines()
        self._checkouts = {row[0]: Checkout(*row) for row in json.loads(header)}
        self.releases = tuple(self._checkouts)
        """Oldest first."""
        self.with_cpp = tuple(name for name, each in self._checkouts.items() if each.commit)
        """The releases whose C++ was read in full. The others were read from a wheel."""
        self._lines = dict(line.split("\t", 1) for line in lines)
        self._parsed = lru_cache(maxsize=4096)(self._parse)

    def look_up(self, name: str, kind: NameKind | None = None) -> tuple[NameRecord, ...]:
        """Everything of exactly this name, or of one kind only."""
        entries = self._parsed(name) if name in self._lines else ()
        return tuple(entry for entry in entries if kind in (None, entry.kind))

    def ending_in(self, tail: str, kind: NameKind | None = None) -> list[NameRecord]:
        """The entries whose names end in these dotted parts, such as ``Module.save``."""
        names = self._by_leaf.get(tail.rpartition(".")[2], ())
        fitting = (name for name in names if f".{name}".endswith(f".{tail}"))
        return [entry for name in fitting for entry in self.look_up(name, kind)]

    def python(self, dotted: str) -> NameRecord | None:
        return next(iter(self.look_up(dotted, "python")), None)

    def matching(self, pattern: str) -> Iterator[NameRecord]:
        """The Python names that a regular expression matches in full."""
        return filter(None, map(self.python, filter(re.compile(pattern).fullmatch, self._lines)))

    def url(self, release: str, path: str, line: int = 0) -> str:
        """The web address of a file in a release."""
        return self._checkouts[release].url(path, line)

    def proof(self, span: Span) -> str:
        """The web address of the line on which a span starts."""
        return self.url(span.releases[0], span.path, span.line)

    @cached_property
    def _by_leaf(self) -> dict[str, list[str]]:
        names = defaultdict(list)
        for name in self._lines:
            names[name.rpartition(".")[2]].append(name)
        return dict(names)

    def _parse(self, name: str) -> tuple[NameRecord, ...]:
        return tuple(
            NameRecord(
                name,
                kind,
                tuple(Span(self.releases[first : last + 1], *rest) for first, last, *rest in spans),
                importer,
                Move(*move) if move else None,
            )
            for kind, importer, move, *spans in json.loads(self._lines[name])
        )


@cache
def bundled() -> Table:
    """The table that ships with the package."""
    return Table(BUNDLED.read_bytes())


def pack(checkouts: Sequence[Checkout], entries: Iterable[NameRecord]) -> bytes:
    """The file that ``Table`` reads. The same entries give the same bytes."""
    number = {checkout.name: at for at, checkout in enumerate(checkouts)}
    rows = defaultdict(list)
    for entry in sorted(entries, key=lambda entry: (entry.name, entry.kind, entry.importer)):
        spans = [
            [number[s.releases[0]], number[s.releases[-1]], s.path, s.line, s.detail]
            for s in entry.spans
        ]
        move = astuple(entry.move) if entry.move else 0
        rows[entry.name].append([entry.kind, entry.importer, move, *spans])
    lines = [json.dumps([astuple(checkout) for checkout in checkouts])]
    lines += [f"{name}\t{json.dumps(row, separators=(',', ':'))}" for name, row in rows.items()]
    return lzma.compress("\n".join(lines).encode())
