"""The guides and providers on disk: Markdown sections, each with ``key: value`` lines first."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import cast

from matcher.answer import Blame

_HERE = Path(__file__).parent
_SECTION = re.compile(r"^## +(.+?) *$", re.MULTILINE)
_LINE_BREAK = re.compile(r"(?<=\S)\n(?![\n-]) *")
_BASES = {
    "provoked": "We provoked such an error with the real tool, but did not run this advice.",
    "read": "Written from how TVM and its tools work, and not run.",
}

Patterns = tuple[re.Pattern[str], ...]


@dataclass(frozen=True)
class Guide:
    """What to do about one family of errors. docs/neighbours.md describes its fields."""

    slug: str
    family: str
    title: str
    text: str
    blame: Blame
    basis: str
    when: Patterns
    also: Patterns
    unless: Patterns
    symbol: Patterns
    provider: str
    neighbour: str
    flags: frozenset[str]

    @property
    def address(self) -> str:
        return f"around/{self.slug}"

    @property
    def url(self) -> str:
        return f"/errors/{self.address}"


@dataclass(frozen=True)
class Provider:
    """A piece of software: how to get it, and how TVM looks for it."""

    title: str
    text: str
    names: dict[str, Patterns]
    """By kind: ``library``, ``header``, ``program``, ``module``, ``cmake`` or ``symbol``."""


@cache
def guides() -> dict[str, Guide]:
    """The guides by slug, in the order in which they are tried."""
    files = sorted((_HERE / "guides").glob("*.md"))
    found = (_guide(file, *section) for file in files for section in _sections(file))
    return {guide.slug: guide for guide in found}


@cache
def providers() -> tuple[Provider, ...]:
    return tuple(
        Provider(title, text, {kind: _patterns(lines) for kind, lines in head.items()})
        for title, head, text in _sections(_HERE / "providers.md")
    )


def provider_of(kind: str, name: str) -> Provider | None:
    having = (p for p in providers() if any(each.match(name) for each in p.names.get(kind, ())))
    return next(having, None)


def _guide(file: Path, slug: str, head: dict[str, list[str]], text: str) -> Guide:
    def one(key: str, default: str = "") -> str:
        return head.pop(key, [default])[0]

    guide = Guide(
        slug=slug,
        family=file.stem.partition("-")[2].replace("-", " ").capitalize(),
        title=one("title"),
        text=text,
        blame=cast(Blame, one("blame", "environment")),
        basis=_BASES[one("basis", "read")],
        when=_patterns(head.pop("when")),
        also=_patterns(head.pop("also", [])),
        unless=_patterns(head.pop("unless", [])),
        symbol=_patterns(head.pop("symbol", [])),
        provider=one("provider"),
        neighbour=one("neighbour"),
        flags=frozenset(one("flags").split()),
    )
    if head:
        raise ValueError(f"The guide {slug} has an unknown field: {', '.join(head)}.")
    return guide


def _sections(file: Path) -> Iterator[tuple[str, dict[str, list[str]], str]]:
    _, *pieces = _SECTION.split(file.read_text("utf-8-sig"))
    for heading, body in zip(pieces[::2], pieces[1::2], strict=True):
        lines, _, text = body.strip().partition("\n\n")
        head = defaultdict(list)
        for line in lines.splitlines():
            key, _, value = line.partition(":")
            head[key].append(value.strip())
        yield heading, dict(head), _LINE_BREAK.sub(" ", text)


def _patterns(lines: list[str]) -> Patterns:
    return tuple(re.compile(line, re.MULTILINE) for line in lines)
