"""Headers and C functions of TVM's that a compiler, linker or loader did not find."""

import re
from collections.abc import Iterator

from matcher.source.facts.wording import Fact, Subject
from matcher.source.names.table import NameRecord

_NO_HEADER = re.compile(
    r"No such file or directory|file not found|[Cc]annot open (?:include|source)"
)
_HEADER = re.compile(r"(?<![\w/.])tvm/[\w/]+\.h\b")
_NO_FUNCTION = re.compile(
    r"(?i:undefined (?:symbol|reference to)|unresolved external symbol|symbol not found"
    r"|cannot locate symbol)\W+(?:__imp)?_?(TVM\w+)"
)


def linking_facts(subject: Subject) -> Iterator[Fact]:
    """The releases whose public headers have the missing name, and where a header went."""
    message, table = subject.error.message[:600], subject.table
    if _NO_HEADER.search(message) and (found := _HEADER.search(message)):
        for entry in table.look_up(found[0], "header"):
            yield _dated(subject, entry, f"TVM has the header `{entry.name}`")
            yield from subject.renaming(entry, "linking")
    elif found := _NO_FUNCTION.search(message):
        for entry in table.look_up(found[1], "c function"):
            yield _dated(subject, entry, f"TVM's C API declares `{entry.name}`")


def _dated(subject: Subject, entry: NameRecord, start: str) -> Fact:
    text = f"{start} {subject.when(entry, subject.table.with_cpp)}."
    return Fact("linking", text, subject.table.proof(entry.spans[0]))
