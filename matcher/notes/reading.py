"""The notes on disk: a Markdown file for each file of TVM's source, under the same path."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import cast
from urllib.parse import quote

from matcher.answer import BLAMES, Blame
from matcher.casefiles.values import in_plain_text
from matcher.source.messages.patterns import split_type

_FUNCTION = re.compile(r"^## +(.*?) *$", re.MULTILINE)
_PART = re.compile(r"^### +(.*?) *$", re.MULTILINE)
_HEAD = re.compile(r"\s*blame: *(\w+) *\nread: *(\S.*)")
_SENTENCE_END = re.compile(r"(?<=\.)\s+")
_LINE_BREAK = re.compile(r"(?<=\S) *\n *(?=\S)")


class NoteError(ValueError):
    """A note is invalid. The message names the note and the fault, and can be shown to the user."""


@dataclass(frozen=True)
class Part:
    heading: str
    """Words of one of the function's messages or conditions, as a template."""
    text: str


@dataclass(frozen=True)
class Note:
    path: str
    """In TVM's repository."""
    function: str
    """Empty for the note on the whole file."""
    blame: Blame
    read_in: tuple[str, ...]
    text: str
    """Markdown: what all of the function's errors share."""
    parts: tuple[Part, ...] = ()

    @property
    def address(self) -> str:
        return f"{self.path}/{self.function}" if self.function else self.path

    @property
    def url(self) -> str:
        return f"/errors/{quote(self.address, safe='/:')}"

    @property
    def title(self) -> str:
        return self.function or self.path

    @property
    def summary(self) -> str:
        """The note's first two sentences."""
        return " ".join(_SENTENCE_END.split(in_plain_text(self.whole_text))[:2])

    @property
    def opening(self) -> str:
        """The first sentence, as Markdown. It says what TVM does in this place."""
        return _SENTENCE_END.split(self.text)[0]

    @property
    def whole_text(self) -> str:
        return "\n\n".join(filter(None, [self.text, *(part.text for part in self.parts)]))


def parse_notes(path: str, markdown: str) -> dict[str, Note]:
    """A file's notes by function. Raises NoteError."""
    first, *rest = _FUNCTION.split(markdown)
    sections = [("", first)] * bool(first.strip()) + list(zip(rest[::2], rest[1::2], strict=True))
    notes: dict[str, Note] = {}
    for function, body in sections:
        where = f"{path}.md: {function or 'the file note'}"
        head = _HEAD.match(body)
        if head is None or head[1] not in BLAMES:
            blames = ", ".join(BLAMES)
            raise NoteError(f"{where} must start with the lines `blame:` ({blames}) and `read:`.")
        if function in notes:
            raise NoteError(f"{where} has two notes.")
        lead, *pieces = (_LINE_BREAK.sub(" ", s.strip()) for s in _PART.split(body[head.end() :]))
        headings = (split_type(heading)[1] or heading for heading in pieces[::2])
        parts = tuple(map(Part, headings, pieces[1::2]))
        if not (lead or parts):
            raise NoteError(f"{where} has no text.")
        read_in = tuple(name.strip() for name in head[2].split(","))
        notes[function] = Note(path, function, cast(Blame, head[1]), read_in, lead, parts)
    return notes


class Notes:
    """The notes under one folder. Each file is read when it is first needed."""

    def __init__(self, root: Path) -> None:
        files = sorted(root.rglob("*.*.md"))
        self._files = {file.relative_to(root).as_posix()[: -len(".md")]: file for file in files}
        self._read = cache(self._read_file)

    def __iter__(self) -> Iterator[Note]:
        return (note for path in self._files for note in self._read(path).values())

    @property
    def paths(self) -> list[str]:
        return list(self._files)

    def in_file(self, path: str) -> dict[str, Note]:
        return self._read(path) if path in self._files else {}

    def at(self, path: str, function: str = "") -> Note | None:
        return self.in_file(path).get(function)

    def _read_file(self, path: str) -> dict[str, Note]:
        return parse_notes(path, self._files[path].read_text("utf-8-sig"))
