"""Headers and C functions of TVM's that a compiler, linker or loader did not find."""

import re
from collections.abc import Iterator

from matcher.source.facts.fact import Fact, Subject
from matcher.source.names.table import NameRecord
from matcher.source.symbols import undefined_symbol

_NO_HEADER = re.compile(
    r"No such file or directory|file not found|[Cc]annot open (?:include|source)"
)
_HEADER = re.compile(r"(?<![\w/.])tvm/[\w/]+\.h\b")


def linking_facts(subject: Subject) -> Iterator[Fact]:
    """The releases whose public headers have the missing name, and where a header went."""
    message, table = subject.error.message[:600], subject.table
    if _NO_HEADER.search(message) and (found := _HEADER.search(message)):
        for entry in table.look_up(found[0], "header"):
            yield _dated(subject, entry, f"TVM has the header `{entry.name}`")
            yield from subject.renaming(entry, "linking")
    elif "TVM" in message:
        for entry in table.look_up(undefined_symbol(message).lstrip("_"), "c function"):
            yield _dated(subject, entry, f"TVM's C API declares `{entry.name}`")


def _dated(subject: Subject, entry: NameRecord, start: str) -> Fact:
    text = f"{start} {subject.when(entry, subject.table.with_cpp)}."
    return Fact("linking", text, subject.table.proof(entry.spans[0]))
