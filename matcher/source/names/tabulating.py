"""Makes the table of names from a clone's tags, and from installed releases that are newer."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from posixpath import basename

from matcher.source.checkouts import Checkout, in_ffi
from matcher.source.extract import cmake, registrations
from matcher.source.extract.exports import Exports, exports_of, signatures_of
from matcher.source.extract.files import is_cmake
from matcher.source.extract.operators import importer_of, operators_of
from matcher.source.extract.python import syntax_tree
from matcher.source.extract.records import Declared, NameKind, is_python, module_name
from matcher.source.installed import Installed
from matcher.source.names.dotted import leaf, parent
from matcher.source.names.moves import Moves
from matcher.source.names.table import DYNAMIC_MODULE, MODULE, Basis, Move, NameRecord, Span, pack
from matcher.source.repository import Repository
from matcher.source.trees import read_releases

_OF_FFI = re.compile(r"ffi\.(?!Module\.(?:load_from|create)\w*\.)")
_TELLING_LENGTH = 9
_MOVED_TOGETHER = 3

_Key = tuple[NameKind, str, str]
"""Kind, name and importer."""


@dataclass(frozen=True)
class _Scanned:
    """What the table takes from one file."""

    declared: tuple[Declared, ...] = ()
    exports: Exports | None = None
    cpp: registrations.Registrations | None = None
    rules: tuple[cmake.Rule, ...] = ()


@dataclass(frozen=True)
class _Seen:
    path: str
    line: int = 0
    detail: str = ""
    body: str = ""


def tabulate(
    tvm: Repository, packages: Iterable[Installed], registered: Callable[[Checkout], Iterable[str]]
) -> bytes:
    """The table's file. ``registered`` lists the global functions of an installed release."""
    table = _Tabulator()
    for release, files in read_releases(_scan, tvm, packages):
        if release.release.is_devrelease:
            continue
        if release.commit:
            table.add(release, files)
        else:
            python = {path: file for path, file in files.items() if path.startswith("python/")}
            table.add(release, python, registered(release))
    return table.packed()


def _scan(path: str, source: bytes) -> _Scanned:
    """Reads a Python, C++ or CMake file."""
    if is_cmake(path):
        return _Scanned(rules=tuple(cmake.rules_of(source.decode(errors="replace"))))
    if not is_python(path):
        cpp = registrations.read_cpp(path, source.decode(errors="replace"))
        return _Scanned(cpp.declared, cpp=cpp)
    if not (name := module_name(path)):
        return _Scanned()
    if (module := syntax_tree(source)) is None:
        return _Scanned(exports=Exports(dynamic=True))  # It may hold any name.
    declared = [
        Declared("signature", f"{name}.{function}", line, parameters)
        for function, line, parameters in signatures_of(module)
    ]
    if re.search(rb"register_(global_)?func|init_(ffi_)?api", source):
        declared += registrations.read_python(module, name)
    if importer := importer_of(path):
        declared += operators_of(module, importer)
    return _Scanned(tuple(declared), exports_of(module, source))


@dataclass
class _Tabulator:
    """Takes releases oldest first, and gives the table's file."""

    checkouts: list[Checkout] = field(default_factory=list)
    _spans: dict[_Key, list[Span]] = field(default_factory=lambda: defaultdict(list))
    _previous: dict[_Key, _Seen] = field(default_factory=dict)
    _renamed: dict[_Key, Move] = field(default_factory=dict)
    _unreliable: set[str] = field(default_factory=set)
    _moves: Moves = field(default_factory=Moves)

    def add(
        self, checkout: Checkout, files: Mapping[str, _Scanned], registered: Iterable[str] = ()
    ) -> None:
        """Add a release.

        ``registered`` are the global functions of a wheel, which lacks most of the C++.
        """
        seen = _declared(files) | self._python_names(checkout.name, files)
        for name in registered:
            key: _Key = ("function", name, "")
            if key in self._previous:
                seen.setdefault(key, self._previous[key])
            elif key in self._spans and key not in seen:
                self._unreliable.add(name)  # It is still registered, in code that we cannot read.
        for key, now in seen.items():
            spans, before = self._spans[key], self._previous.get(key)
            if before and (before.path, before.detail) == (now.path, now.detail):
                spans[-1] = replace(spans[-1], releases=(*spans[-1].releases, checkout.name))
            else:
                spans.append(Span((checkout.name,), now.path, now.line, now.detail))
            self._renamed.pop(key, None)
        for kind in ("function", "type", "header") if checkout.commit else ():
            gone = {k[1]: s for k, s in self._previous.items() if k[0] == kind and k not in seen}
            new = {k[1]: s for k, s in seen.items() if k[0] == kind and k not in self._previous}
            pairs = _moved_headers(gone, new) if kind == "header" else _renamings(gone, new)
            for old, (to, basis) in pairs.items():
                self._renamed[kind, old, ""] = Move(checkout.name, to, basis)
        self._previous = seen
        self.checkouts.append(checkout)

    def packed(self) -> bytes:
        families = tuple(name[:-1] for _, name, _ in self._spans if name.endswith("*"))
        # Leave out a name if its absence from a release proves nothing. tvm-ffi has its own
        # repository, so the clone cannot date its names.
        undated = {
            (kind, name, "")
            for (kind, name, _), spans in self._spans.items()
            if kind in ("function", "type")
            if name in self._unreliable
            or name.startswith(families)
            or _OF_FFI.match(name)
            or any(in_ffi(span.path) for span in spans)
        }
        entries = []
        for (kind, name, importer), spans in self._spans.items():
            if (kind, name, importer) in undated:
                continue
            move = (
                self._moves.last.get(name)
                if kind == "python"
                else self._renamed.get((kind, name, ""))
            )
            if move and (kind, move.to, "") in undated:
                move = None
            if kind == "python" and name in self._moves.dynamic:
                spans = [replace(s, detail=s.detail and DYNAMIC_MODULE) for s in spans]
            entries.append(NameRecord(name, kind, tuple(spans), importer, move))
        return pack(self.checkouts, entries)

    def _python_names(self, release: str, files: Mapping[str, _Scanned]) -> dict[_Key, _Seen]:
        modules = {path: file.exports for path, file in files.items() if file.exports}
        paths = {module_name(path): path for path in modules}
        seen: dict[_Key, _Seen] = {}
        for dotted, target in self._moves.add(release, modules).items():
            home = target.home if target.is_module else parent(target.home)
            path = paths.get(home) or paths.get(parent(dotted), "")
            seen["python", dotted, ""] = _Seen(path, detail=MODULE * target.is_module)
        return seen


def _declared(files: Mapping[str, _Scanned]) -> dict[_Key, _Seen]:
    """One release's names, other than Python's, each at its first place."""
    macros = {n: m for file in files.values() if file.cpp for n, m in file.cpp.macros.items()}
    rules = [rule for file in files.values() for rule in file.rules]
    places: dict[_Key, list[_Seen]] = defaultdict(list)
    for path, file in files.items():
        for each in (*file.declared, *(file.cpp.through(macros) if file.cpp else ())):
            key = each.kind, each.name, each.importer
            places[key].append(_Seen(path, each.line, each.detail, each.body))
    seen = {}
    options: dict[frozenset[str], str] = {}
    for key, found in places.items():
        paths = frozenset(each.path for each in found)
        if key[0] == "function":
            if paths not in options:
                options[paths] = cmake.options_for(paths, rules)
            first = min(found, key=lambda each: not each.path.startswith("src/"))
            seen[key] = replace(first, detail=options[paths])
        elif key[0] == "importer":  # Its main file comes before helpers such as qnn_torch.py.
            seen[key] = max(found, key=lambda each: each.line)
        elif key[0] == "operator":
            seen[key] = min(found, key=lambda each: each.detail)
        elif key[0] != "symbol" or len({each.detail for each in found}) == 1:
            seen[key] = found[-1] if key[0] == "signature" else found[0]
    return seen


def _renamings(gone: Mapping[str, _Seen], new: Mapping[str, _Seen]) -> dict[str, tuple[str, Basis]]:
    """Pair each removed registered name with the only new name of like definition or name."""

    def marks(name: str, seen: _Seen) -> list[tuple[Basis, str]]:
        file, last = basename(seen.path), leaf(name.replace("loadbinary_", "."))
        return [
            ("same definition", seen.body and f"{file} {seen.body}"),
            ("same name", f"{file} {last}"),
            ("similar definition", seen.body),
            ("similar name", last if len(last) >= _TELLING_LENGTH else ""),
        ]

    holders: dict[tuple[Basis, str], tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for side, names in enumerate((gone, new)):
        for name, seen in names.items():
            for mark in marks(name, seen):
                holders[mark][side].append(name)
    found = {}
    for name, seen in gone.items():
        for basis, text in marks(name, seen):
            olds, news = holders[basis, text]
            is_unique = text and len(olds) == len(news) == 1
            # A method's name, such as Clear, is shared by unrelated classes.
            if is_unique and (basis != "similar definition" or _related(name, news[0])):
                found[name] = news[0], basis
                break
    # A short last part, such as "gpu", only counts where several names changed their prefix alike.
    prefixes = Counter((parent(old), parent(to)) for old, (to, _) in found.items())
    return {
        old: (to, basis)
        for old, (to, basis) in found.items()
        if basis != "same name"
        or len(leaf(old)) >= _TELLING_LENGTH
        or prefixes[parent(old), parent(to)] >= _MOVED_TOGETHER
    }


def _moved_headers(
    gone: Mapping[str, _Seen], new: Mapping[str, _Seen]
) -> dict[str, tuple[str, Basis]]:
    """Pairs a dropped header with the one new header that has its file name and its first class."""
    found: dict[str, tuple[str, Basis]] = {}
    for old, seen in gone.items():
        heirs = [to for to in new if (basename(to), new[to].body) == (basename(old), seen.body)]
        if len(heirs) == 1:
            found[old] = heirs[0], "similar definition"
    return found


def _related(old: str, new: str) -> bool:
    return leaf(old) == leaf(new) or old.partition(".")[:2] == (new.partition(".")[0], ".")
