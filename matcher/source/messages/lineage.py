"""Follow each statement from release to release, even if its file moves or its wording changes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from posixpath import basename

from matcher.source.extract.records import ParsedFile, Statement, Tree
from matcher.source.messages.functions import Address, FunctionLineage
from matcher.source.messages.history import Edit
from matcher.source.messages.patterns import Pattern, split_type, tight
from matcher.source.messages.sites import Change, ErrorSite, Place

_SAME_STATEMENT = 0.7
_SHORTEST_TEXT = 8

_Key = tuple[Pattern, str]
_Spot = tuple[str, int, int, str, int, int]


@dataclass(eq=False, slots=True)
class _Track:
    """A site while it is being followed."""

    id: int
    wording: _Key
    path: str
    latest: Statement
    types: set[str] = field(default_factory=set)
    places: dict[_Spot, list[str]] = field(default_factory=dict)
    excerpts: dict[str, int] = field(default_factory=dict)
    changes: list[Change] = field(default_factory=list)
    earlier: "_Track | None" = None
    later: "_Track | None" = None


def _wording(statement: Statement) -> _Key | None:
    pattern = Pattern.of(statement.kind, statement.text, statement.condition)
    if pattern.condition:
        return pattern, tight(statement.condition)
    if sum(map(len, pattern.pieces)) >= _SHORTEST_TEXT:
        return pattern, ""
    if statement.type:  # Its text is too short to identify it, but a traceback can.
        return pattern, f"{statement.function} {statement.type} {tight(statement.condition)}"
    return None


class Lineage:
    """Follows each statement through the releases, which are added oldest first."""

    def __init__(self, excerpts: bool = True) -> None:
        self.functions = FunctionLineage()
        self._with_excerpts = excerpts
        self._all: list[_Track] = []
        self._at: dict[tuple[str, _Key], _Track] = {}
        self._current: dict[_Track, None] = {}
        self._worded: dict[str, tuple[ParsedFile, list[tuple[_Key, Statement]]]] = {}
        self._by_line: dict[str, dict[tuple[str, int], _Track]] = {}

    def __len__(self) -> int:
        return len(self._all)

    def add(self, release: str, tree: Tree) -> None:
        found = defaultdict(list)
        for path, file in tree.items():
            for wording, statement in self._statements(path, file):
                found[path, wording].append(statement)
        staying = {self._at[key] for key in found if key in self._at}
        gone = [track for track in self._current if track not in staying]
        new = self._adopt(gone, {key: found[key][0] for key in found if key not in self._at})
        self._current = {self._at[key]: None for key in found}
        _link_rewordings([track for track in gone if track not in self._current], new)
        self._by_line[release] = {}
        held: dict[Address, set[int]] = {
            (path, each.function): set() for path, file in tree.items() for each in file.statements
        }
        for (path, wording), statements in found.items():
            for statement in statements:
                self._record(self._at[path, wording], release, path, statement)
                held[path, statement.function].add(self._at[path, wording].id)
        self.functions.add(
            release, held, {track.id: track.later.id for track in gone if track.later}
        )

    def add_edits(self, after: str, shipped: str, edits: Iterable[Edit]) -> None:
        for edit in edits:
            if track := self._by_line[after].get((edit.path, edit.line)):
                track.changes.append(Change(edit.commit, after, shipped, edit.in_condition))

    def sites(self) -> Iterator[ErrorSite]:
        for track in self._all:
            earlier, later = list(_chain(track, "earlier")), list(_chain(track, "later"))
            changes = (change for each in (track, *later) for change in each.changes)
            yield ErrorSite(
                id=track.id,
                kind=track.latest.kind,
                text=split_type(track.latest.text)[1],
                condition=track.latest.condition,
                types=tuple(sorted(track.types - {""})),
                places=tuple(Place(tuple(names), *spot) for spot, names in track.places.items()),
                excerpts=tuple(track.excerpts),
                changes=tuple({change.commit.id: change for change in changes}.values()),
                relatives=tuple(each.id for each in earlier + later),
            )

    def _statements(self, path: str, file: ParsedFile) -> list[tuple[_Key, Statement]]:
        if path not in self._worded or self._worded[path][0] is not file:
            worded = ((_wording(statement), statement) for statement in file.statements)
            self._worded[path] = file, [(words, each) for words, each in worded if words]
        return self._worded[path][1]

    def _adopt(
        self, gone: list[_Track], arrivals: dict[tuple[str, _Key], Statement]
    ) -> list[_Track]:
        """Match each new statement with one of the same wording that left another file.

        A statement with no match starts a new `_Track`.
        """
        left = defaultdict(list)
        for track in gone:
            left[track.wording].append(track)
        new = []
        for (path, wording), statement in arrivals.items():
            others = left.get(wording, [])
            distinctive = len(others) == 1 and bool(wording[0].pieces)
            moved = [each for each in others if basename(each.path) == basename(path)]
            moved += [o for o in others if distinctive or o.latest.function == statement.function]
            if moved:
                others.remove(track := moved[0])
            else:
                track = _Track(len(self._all), wording, path, statement)
                self._all.append(track)
                new.append(track)
            self._at[path, wording] = track
        return new

    def _record(self, track: _Track, release: str, path: str, statement: Statement) -> None:
        track.path, track.latest = path, statement
        track.types.add(statement.type or split_type(statement.text)[0])
        shown = first = 0
        if self._with_excerpts:
            shown = track.excerpts.setdefault(statement.excerpt.text, len(track.excerpts))
            first = statement.line - statement.excerpt.before
        spot = (path, statement.line, statement.end_line, statement.function, shown, first)
        names = track.places.setdefault(spot, [])
        if release not in names:
            names.append(release)
        self._by_line[release][path, statement.line] = track


def _chain(track: _Track, direction: str) -> Iterator[_Track]:
    while (track := getattr(track, direction)) is not None:
        yield track


def _link_rewordings(gone: list[_Track], new: list[_Track]) -> None:
    """Pairs a statement that left a function with the most similar one that entered it."""
    entered = defaultdict(list)
    for track in new:
        entered[track.latest.function or track.path].append(track)
    pairs = [
        (likeness, old, track)
        for old in gone
        for track in entered.get(old.latest.function or old.path, ())
        if (likeness := _likeness(old, track)) >= _SAME_STATEMENT
    ]
    for _, old, track in sorted(pairs, key=lambda pair: -pair[0]):
        if old.later is None and track.earlier is None:
            old.later, track.earlier = track, old


def _likeness(old: _Track, new: _Track) -> float:
    texts = ["".join(track.wording[0].pieces) for track in (old, new)]
    triggers = [tight(track.latest.trigger) for track in (old, new)]
    same_file = basename(old.path) == basename(new.path)
    if same_file and triggers[0] and triggers[0] == triggers[1]:
        return 0.9
    before, after = texts if any(texts) else triggers
    compared = SequenceMatcher(None, before, after, autojunk=False)
    if not before or compared.quick_ratio() < _SAME_STATEMENT:
        return 0
    return compared.ratio() - (0 if same_file else 0.15)
