"""What is kept of one source file, and of one release."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Literal

from matcher.text.masking import VARIABLE

Kind = Literal["check", "assert", "error", "log", "piece"]
"""A check prints its condition and an assert does not. A piece is text kept for a later error."""

_HOLES = re.compile(r"(?:<\*>)+")
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_LINES_BEFORE = 3
_FURTHEST_GUARD = 8
_MAX_LINES = 16
_MAX_WIDTH = 160


@dataclass(frozen=True, slots=True)
class Excerpt:
    before: int
    """How many of its lines come before the statement."""
    text: str


@dataclass(frozen=True, slots=True)
class Statement:
    """A statement that raises or logs a message."""

    kind: Kind
    text: str
    line: int
    end_line: int
    function: str
    excerpt: Excerpt
    type: str = ""
    """The exception's class, where the statement names it."""
    condition: str = ""
    """What a check or assert requires."""
    trigger: str = ""
    """The source text that decides whether it fires: its arguments, or the enclosing test."""


@dataclass(frozen=True, slots=True)
class ParsedFile:
    statements: tuple[Statement, ...] = ()


NameKind = Literal[
    "python", "signature", "function", "type", "operator", "importer", "binding", "symbol",
    "header", "c function",
]  # fmt: skip
"""A function is a global function and a type a type key. A binding is a Python module that takes
global functions as its members, and a symbol a C++ name that may stand in a backtrace.
Headers and C functions are the public ones, under ``include/``."""


@dataclass(frozen=True, slots=True)
class Declared:
    """A name that one file declares."""

    kind: NameKind
    name: str
    line: int
    detail: str = ""
    """What else is known of it, which depends on the kind: see ``table.Span``."""
    importer: str = ""
    """For an operator, such as ``relay/onnx``."""
    body: str = ""
    """For a global function, type key or header, a C++ name in it, by which a renaming is seen."""


Tree = Mapping[str, ParsedFile]
"""One release's files by path."""


def is_python(path: str) -> bool:
    return path.endswith((".py", ".pxi"))


def module_name(path: str) -> str:
    """``topi/python/topi/nn/__init__.py`` is ``topi.nn``; empty outside a Python package."""
    parts = PurePosixPath(path).with_suffix("").parts
    if not path.endswith(".py") or "python" not in parts[:-2]:
        return ""
    return ".".join(parts[parts.index("python") + 1 :]).removesuffix(".__init__")


def tidy(text: str) -> str:
    """Message text with neighbouring holes merged, and nothing that a database refuses."""
    return _HOLES.sub(VARIABLE, _UNSTORABLE.sub("", text)).strip()


def excerpt(lines: Sequence[str], line: int, end_line: int, guard_line: int | None) -> Excerpt:
    """A statement with the lines that lead to it. Lines count from 1."""
    first = max(1, line - _LINES_BEFORE)
    if guard_line is not None and line - guard_line <= _FURTHEST_GUARD:
        first = min(first, guard_line)
    shown = lines[first - 1 : min(end_line + 1, first - 1 + _MAX_LINES)]
    text = "\n".join(row.rstrip()[:_MAX_WIDTH] for row in shown).rstrip()
    return Excerpt(line - first, _UNSTORABLE.sub("", text))
