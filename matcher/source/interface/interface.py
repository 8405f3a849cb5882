"""One release's modules, classes and functions. ``tvmkb origins interface`` makes the files."""

import json
import lzma
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from matcher.releases import series_of
from matcher.source.checkouts import FFI_FOLDER
from matcher.source.interface.typenames import plain
from matcher.source.names.renames import FAMILIES, renamed

FOLDER = Path(__file__).with_name("releases")
PROBE = Path(__file__).with_name("probe.py")
ALIASES = {
    "R": "script.relax", "T": "script.tir", "I": "script.ir", "nn": "relax.frontend.nn",
    "op": "relax.frontend.nn.op", "ms": "meta_schedule", "dl": "dlight",
    "graph_executor": "contrib.graph_executor",
}  # fmt: skip
"""What people usually import as these names, from ``tvm``."""
_COMMON_BASE = re.compile(r"(?:Object\w*|Node|Scriptable|\._\w+)$")
_INNER_PARTS = ("doc_core", "cutlass", "msc", "testing")


@dataclass(frozen=True)
class Parameter:
    name: str
    """With its stars, if it has any."""
    type: str
    default: str
    is_keyword_only: bool

    def __str__(self) -> str:
        typed = f"{self.name}: {self.type}" if self.type else self.name
        return f"{typed} = {self.default}" if self.default else typed


@dataclass(frozen=True)
class PythonFunction:
    home: str
    """The dotted name under which it is defined."""
    name: str
    """As people write it, such as ``relax.build`` or ``Schedule.split``."""
    path: str
    line: int
    parameters: tuple[Parameter, ...]
    """Without ``self``."""
    passes: tuple[tuple[str, ...], ...]
    """The names that it gives to each native function that it calls."""

    @property
    def signature(self) -> str:
        parts = [str(each) for each in self.parameters]
        named = [at for at, each in enumerate(self.parameters) if each.is_keyword_only]
        if named and not self.parameters[named[0] - 1].name.startswith("*"):
            parts.insert(named[0], "*")
        return f"({', '.join(parts)})"

    @property
    def written(self) -> str:
        """The name used to call it: for a constructor, the name of its class."""
        return self.home.removesuffix(".__init__").rpartition(".")[2]

    def parameter(self, name: str) -> Parameter | None:
        return next((each for each in self.parameters if each.name.lstrip("*") == name), None)


class Interface:
    def __init__(self, release: str, packed: bytes) -> None:
        self.release = release
        data = json.loads(lzma.decompress(packed))
        self.modules: dict[str, dict[str, str]] = data["modules"]
        """Each module's members, and the home of those that are TVM's."""
        self.operators: list[str] = data["operators"]
        self.globals: list[str] = data["globals"]
        self._classes, self._functions = data["classes"], data["functions"]
        self._by_leaf = defaultdict(list)
        for home in [*self._classes, *self._functions]:
            self._by_leaf[home.rpartition(".")[2]].append(home)

    def resolve(self, dotted: str) -> str:
        """The dotted name under which a name is defined; empty if it is not found.

        The name may start with a usual alias, such as ``T``.
        """
        if dotted in self.modules:
            return dotted
        first, *rest = dotted.split(".")
        start = ALIASES.get(first, first)
        later = renamed(f"tvm.{start}", FAMILIES if first in ALIASES else ())
        for each in (start, later.removeprefix("tvm.")):
            home = "tvm"
            for part in [*each.split(".")[first == "tvm" :], *rest]:
                child = f"{home}.{part}" if f"{home}.{part}" in self.modules else ""
                home = self.members(home).get(part, child) if home else ""
            if home:
                return home
        return ""

    def members(self, home: str) -> dict[str, str]:
        """The members of a module, or of a class and its bases."""
        if home not in self._classes:
            return self.modules.get(home, {})
        owners = reversed(self.lineage(home))
        return {name: to for each in owners for name, to in self._classes[each]["members"].items()}

    def own_members(self, home: str) -> list[str]:
        """The members, without those that every TVM object has."""
        owners = (each for each in self.lineage(home) if not _COMMON_BASE.search(each))
        names = {name for each in owners for name in self._classes[each]["members"]}
        return sorted(name for name in names if not name.startswith("_"))

    def lineage(self, home: str) -> list[str]:
        return [home, *self._classes[home]["bases"]]

    def homes(self, tail: str) -> list[str]:
        """The classes and functions whose names end in these dotted parts."""
        return [
            home
            for home in self._by_leaf.get(tail.rpartition(".")[2], ())
            if f".{home}".endswith(f".{tail}") and set(home.split(".")).isdisjoint(_INNER_PARTS)
        ]

    def classes(self, tail: str) -> list[str]:
        return [home for home in self.homes(tail) if home in self._classes]

    def function(self, home: str) -> PythonFunction | None:
        """The function with this name; for a class, its constructor."""
        is_class = home in self._classes
        entry = self._functions.get(self.members(home).get("__init__") if is_class else home)
        if entry is None:
            return None
        parameters = tuple(
            Parameter(name, plain(kind), *rest)
            for at, (name, kind, *rest) in enumerate(entry["parameters"])
            if at or name not in ("self", "cls")
        )
        passes = tuple(map(tuple, entry.get("passes", ())))
        home += ".__init__" * is_class
        name = self.public(home.removesuffix(".__init__"))
        return PythonFunction(
            home, name, _in_repository(entry["path"]), entry["line"], parameters, passes
        )

    def functions_in(self, path: str, leaf: str) -> Iterator[PythonFunction]:
        """The functions of one name in a file."""
        for home in self._by_leaf.get(leaf, ()):
            is_there = _in_repository(self._functions.get(home, {}).get("path", "")) == path
            if is_there and (function := self.function(home)):
                yield function

    def public(self, home: str) -> str:
        """The name in the outermost package that offers it; for a method, with its class."""
        owner, _, leaf = home.rpartition(".")
        if owner in self._classes:
            return f"{owner.rpartition('.')[2].replace('_TensorOp', 'nn.Tensor')}.{leaf}"
        parts = owner.split(".")
        packages = (".".join(parts[:size]) for size in range(1, len(parts) + 1))
        package = next((each for each in packages if self.members(each).get(leaf) == home), owner)
        return f"{package}.{leaf}"

    def path(self, home: str) -> str:
        """The file of a class, a function or a module, in TVM's repository."""
        if entry := self._classes.get(home) or self._functions.get(home):
            return _in_repository(entry["path"])
        is_package = any(each.startswith(f"{home}.") for each in self.modules)
        return _in_repository(home.replace(".", "/") + ("/__init__.py" if is_package else ".py"))


def _in_repository(path: str) -> str:
    return f"{FFI_FOLDER * path.startswith('tvm_ffi')}python/{path}"


@cache
def releases() -> tuple[str, ...]:
    """The releases whose interface is bundled, oldest first."""
    names = (file.name.removesuffix(".json.xz") for file in FOLDER.glob("*.json.xz"))
    return tuple(sorted(names, key=series_of))


def nearest_release(version: str) -> str:
    return min(releases(), key=lambda each: abs(series_of(each) - series_of(version)))


@cache
def interface_of(release: str) -> Interface:
    return Interface(release, (FOLDER / f"{release}.json.xz").read_bytes())


def save(release: str, printed: bytes) -> Path:
    """Save a release's interface: the last line of the probe's output, ``printed``.

    TVM may print lines of its own before it.
    """
    file = FOLDER / f"{release}.json.xz"
    file.write_bytes(lzma.compress(printed.splitlines()[-1]))
    return file
