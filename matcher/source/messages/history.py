"""The commits between two releases that changed a check, its condition or its text."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from matcher.source.extract.records import Statement, Tree
from matcher.source.messages.patterns import split_type, tight
from matcher.source.repository import RepositoryError, start_git
from matcher.text.masking import VARIABLE

_SHORTEST_MARK = 6
_SWEEP = 12
"""A commit that changes more statements than this is a refactoring, not a fix of one."""
_COMMIT = b"\x01"
_FILE = re.compile(rb"diff --git a/(.*) b/(.*)")


@dataclass(frozen=True, slots=True)
class Commit:
    id: str
    date: str
    subject: str


@dataclass(frozen=True, slots=True)
class Edit:
    """A commit that changed the statement at this place of the earlier release."""

    path: str
    line: int
    commit: Commit
    in_condition: bool = False
    """Whether it changed what makes the statement fire, and was not a broad refactoring."""


@dataclass(frozen=True)
class Watched:
    path: str
    line: int
    marks: tuple[str, ...]
    """Parts of its source that stay the same if the macro is renamed or lines are rewrapped."""
    condition: tuple[str, ...] = ()
    """Those of the marks that decide whether it fires."""


@dataclass
class _FileDiff:
    commit: Commit
    old_path: str
    new_path: str
    lines: list[bytes] = field(default_factory=list)

    def side(self, sign: bytes) -> str:
        kept = b"\n".join(line[1:] for line in self.lines if line[:1] in (b" ", sign))
        return tight(kept.decode(errors="replace"))


def _watch(path: str, statement: Statement) -> Watched:
    condition, text = (
        tuple(mark for mark in map(tight, source.split(VARIABLE)) if len(mark) >= _SHORTEST_MARK)
        for source in (statement.trigger, split_type(statement.text)[1])
    )
    return Watched(path, statement.line, condition + text, condition)


def changed_between(old: Tree, new: Tree) -> list[Watched]:
    """Statements that the later release has neither in the same file nor moved to another."""

    def differing(tree: Tree, other: Tree) -> list[Watched]:
        return [
            _watch(path, statement)
            for path, file in tree.items()
            if other.get(path) is not file
            for statement in file.statements
        ]

    before, after = differing(old, new), differing(new, old)
    was = {(each.path, each.marks) for each in before}
    kept = {(each.path, each.marks) for each in after}
    arrived = {marks for _, marks in kept - was}
    gone = was - kept
    return [w for w in before if w.marks and (w.path, w.marks) in gone and w.marks not in arrived]


def edits_between(repository: Path, old: str, new: str, watched: list[Watched]) -> tuple[Edit, ...]:
    """Find the commits that removed or changed part of a watched statement."""
    by_path = defaultdict(list)
    for statement in watched:
        by_path[statement.path].append(statement)
    if not by_path:
        return ()
    roots = sorted({path.partition("/")[0] for path in by_path})
    options = [
        "--reverse",
        "--topo-order",
        "--no-merges",
        "--patch",
        "-M",
        "-U4",
        "--no-color",
        "--no-ext-diff",
    ]
    options += ["--no-textconv", "--src-prefix=a/", "--dst-prefix=b/", "--no-show-signature"]
    options += ["--format=%x01%H %cs %s", f"{old}..{new}", "--", *(f":/{root}" for root in roots)]
    edits = []
    with start_git("-C", repository, "log", *options) as process:
        assert process.stdout and process.stderr
        for diff in _file_diffs(process.stdout):
            statements = by_path.get(diff.old_path)
            if not statements:
                continue
            by_path[diff.new_path] = statements
            before, after = diff.side(b"-"), diff.side(b"+")
            for statement in statements:
                lost = {mark for mark in statement.marks if before.count(mark) > after.count(mark)}
                if lost and all(mark in before for mark in statement.marks[:2]):
                    in_condition = not lost.isdisjoint(statement.condition)
                    edits.append(Edit(statement.path, statement.line, diff.commit, in_condition))
        complaint = process.stderr.read().decode(errors="replace").strip()
    if process.returncode:
        raise RepositoryError(complaint)
    sizes = Counter(edit.commit for edit in dict.fromkeys(edits))
    narrowed = (
        replace(e, in_condition=e.in_condition and sizes[e.commit] <= _SWEEP) for e in edits
    )
    return tuple(dict.fromkeys(narrowed))


def _file_diffs(lines: Iterable[bytes]) -> Iterator[_FileDiff]:
    commit = Commit("", "", "")
    diff = None
    for line in lines:
        if line.startswith(_COMMIT):
            sha, date, subject = line[1:].decode(errors="replace").split(" ", 2)
            commit = Commit(sha, date, subject.strip()[:200])
        elif line.startswith(b"diff") and (paths := _FILE.match(line)):
            if diff:
                yield diff
            old, new = (path.decode(errors="replace") for path in paths.groups())
            diff = _FileDiff(commit, old, new)
        elif diff:
            diff.lines.append(line)
    if diff:
        yield diff
