"""The template language: ``<*>`` or ``<*name>`` is a variable part, ``<(a|b)>`` a choice."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice, product

from matcher.text.masking import VARIABLE
from matcher.text.normalising import Edge, NormalisedText, plain, squash

NAMED_VARIABLE = re.compile(r"<\*([a-z][a-z0-9_]*)>")
MAX_SPELLINGS = 1000
"""Choices multiply, so a template is read as at most this many spellings."""

_CHOICE = re.compile(r"<\(((?:(?!<\().)*?)\)>", re.DOTALL)
_QUOTES = "'\"`"
_QUOTED_NAME = re.compile(r"['\"`]\w+(?:\.\w+)*['\"`]")
_MARGIN = re.compile(r"[\W_]*")
_SELF_EVIDENT = 16
"""So many letters in a row do not occur by chance, even in the middle of a word."""

Span = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Piece:
    """The fixed text between two variable parts."""

    letters: bytes
    start: Edge
    end: Edge
    least_gap: int
    """The fewest letters that the variable part after it stands for."""
    names: tuple[tuple[int, int, int], ...]
    """Where each quoted name starts and ends, and its dots: 'tvm._ffi' is not 'tvm_ffi'."""


@dataclass(frozen=True, slots=True)
class TemplatePattern:
    """One spelling of a template, with every choice made."""

    text: str
    pieces: tuple[Piece, ...]
    open_start: bool
    open_end: bool
    size: int

    @property
    def example(self) -> str:
        """A message that this pattern matches."""
        return self.text.replace(VARIABLE, "x")

    def covers(self, other: "TemplatePattern") -> bool:
        return self.find(NormalisedText(other.example), len(other.text)) is not None

    def find(self, text: NormalisedText, reach: int) -> tuple[Span, ...] | None:
        """Where each piece stands in the text; a variable part spans ``reach`` letters at most.

        Each piece takes one pass over the text, so no input causes backtracking.
        """
        if not self.pieces or any(piece.letters not in text.squashed for piece in self.pieces):
            return None
        ends: list[list[int]] = []
        least = 0
        for piece in self.pieces:
            starts = _occurrences(piece, text)
            if ends:
                starts = (at for at in starts if _last_before(ends[-1], at - least, reach) >= 0)
            ends.append([at + len(piece.letters) for at in starts])
            if not ends[-1]:
                return None
            least = piece.least_gap
        if ends[-1][0] + least > len(text):
            return None
        spans = [(ends[-1][0] - len(self.pieces[-1].letters), ends[-1][0])]
        for piece, options in zip(self.pieces[-2::-1], ends[-2::-1], strict=True):
            end = _last_before(options, spans[-1][0] - piece.least_gap, reach)
            spans.append((end - len(piece.letters), end))
        return tuple(reversed(spans))


def spellings(template: str) -> list[str]:
    """The template with its choices made in every way, and ``<*>`` for every variable part."""
    return named_spellings(NAMED_VARIABLE.sub(VARIABLE, template))


def named_spellings(template: str) -> list[str]:
    """The template with its choices made in every way."""
    if "<(" not in template:
        return [template]
    parts = _CHOICE.split(template)
    options = [part.split("|") if index % 2 else [part] for index, part in enumerate(parts)]
    return ["".join(chosen) for chosen in islice(product(*options), MAX_SPELLINGS)]


def occurs(template: str, text: str) -> bool:
    """Whether the text holds the template, in any of its spellings."""
    letters = NormalisedText(text)
    return any(pattern.find(letters, len(letters)) for pattern in compile_template(template))


@lru_cache(maxsize=8192)
def compile_template(template: str) -> tuple[TemplatePattern, ...]:
    """A pattern for each spelling of the template."""
    return tuple(compile_spelling(spelling) for spelling in spellings(template))


@lru_cache(maxsize=8192)
def compile_spelling(spelling: str) -> TemplatePattern:
    parts = plain(spelling).split(VARIABLE)
    pieces = tuple(
        _piece(part, after_variable=index > 0, before_variable=index < len(parts) - 1)
        for index, part in enumerate(parts)
        if squash(part)
    )
    size = sum(len(piece.letters) for piece in pieces)
    return TemplatePattern(spelling, pieces, not squash(parts[0]), not squash(parts[-1]), size)


def _piece(text: str, *, after_variable: bool, before_variable: bool) -> Piece:
    letters = squash(text)
    before, after = _margin(text), _margin(text[::-1])[::-1]
    start = _edge(before[::-1], letters[:1], len(letters), after_variable)
    end = _edge(after, letters[-1:], len(letters), before_variable)
    if before_variable and after == "_":
        end = Edge.PREFIX
    # "tvm.<*>" names something inside tvm, never tvm itself.
    least_gap = int(before_variable and after == ".")
    names = tuple(
        (len(squash(text[: name.start()])), len(squash(text[: name.end()])), name[0].count("."))
        for name in _QUOTED_NAME.finditer(text)
    )
    return Piece(letters, start, end, least_gap, names)


def _margin(text: str) -> str:
    found = _MARGIN.match(text)
    return found.group() if found else ""


def _edge(margin: str, letter: bytes, size: int, by_variable: bool) -> Edge:
    """What the log must have at one side of a piece, given its punctuation, nearest first."""
    margin = margin.lstrip("_")
    if by_variable and not margin:
        return Edge.FREE
    if margin and margin[0] in _QUOTES:
        return Edge.NAME
    if size < _SELF_EVIDENT or letter.isdigit() or (by_variable and margin == "."):
        return Edge.WORD
    return Edge.FREE


def _occurrences(piece: Piece, text: NormalisedText) -> Iterator[int]:
    at = text.squashed.find(piece.letters)
    while at >= 0:
        if (
            text.starts(at, piece.start)
            and text.ends(at + len(piece.letters), piece.end)
            and all(text.original(at + a, at + b).count(".") == dots for a, b, dots in piece.names)
        ):
            yield at
        at = text.squashed.find(piece.letters, at + 1)


def _last_before(ends: list[int], position: int, reach: int) -> int:
    """The last of the sorted ends that lies within reach before a position, or -1."""
    index = bisect_right(ends, position)
    return ends[index - 1] if index and position - ends[index - 1] <= reach else -1
