"""A script that is being brought up to a release: what may change, and what was left."""

import re
from functools import cached_property

import libcst as cst

from matcher.releases import MajorMinor
from matcher.source.names.dotted import is_tvm, is_under
from matcher.source.names.renames import FAMILIES, renamed
from matcher.source.names.successors import Successor, successor_of
from runner.editing.flow import Expression
from runner.editing.script import Script
from runner.editing.tree import root_of
from runner.upgrade.guards import find_guards

_OLD_DECORATOR = re.compile(r"tvm\.script\.(parser\.)?tir\.(prim_func|macro)")


class Upgrade(Script):
    """Every rule reads the code as it was given. Edits of inner parts come before outer ones."""

    def __init__(
        self,
        source: str,
        release: MajorMinor,
        error: str = "",
        is_whole: bool = False,
        keep: str = "",
    ) -> None:
        """APIs that the error message ``keep`` names stay, so that a run can reproduce it."""
        super().__init__(source, release, error, is_whole)
        self.keep = keep
        self._due = [family for family in FAMILIES if family.release <= release]
        self.families = [family for family in self._due if not family.is_blamed_by(keep)]
        self.notes: list[str] = []
        self.left: dict[cst.CSTNode, tuple[str, str, str]] = {}
        """The name, the reason and the case of each thing to do by hand."""
        self.moved: set[cst.CSTNode] = set()
        """The imports and the dotted names that now stand for their successors."""

    def successor(self, name: str) -> Successor:
        is_kept = self.keep and renamed(name, self.families) != renamed(name, self._due)
        is_own = any(is_under(name, each) for each in self._assigned)
        return Successor(name) if is_kept or is_own else successor_of(name, self.release)

    @cached_property
    def references(self) -> list[tuple[Expression, str]]:
        """Each whole dotted name that stands for something of TVM's, with its full name."""
        words = {"tvm", *(item.alias for item in self.imports if is_tvm(item.path))}
        for assignment in self.find(cst.Assign):
            if (root := root_of(assignment.value)) and root.value in words:
                words.add(self.text(assignment.targets[0].target))
        found = []
        for name in self.find(cst.Name):
            if name.value in words and self._is_read(name):
                node: Expression = name
                while isinstance(parent := self.parents[node], cst.Attribute):
                    node = parent
                found.append((node, self.name(node)))
        return [(node, name) for node, name in found if is_tvm(name)]

    @cached_property
    def _assigned(self) -> list[str]:
        """Names that the script itself assigns in TVM, as with ``tvm.tir = tvm.tirx``."""
        names = (name for n, name in self.references if type(self.parents[n]) is cst.AssignTarget)
        # Setting `tvm.tir.x.y` needs `tvm.tir.x`, so only a name whose owner exists is a shim.
        owners = ((name, name.rpartition(".")[0]) for name in names)
        return [name for name, at in owners if successor_of(at, self.release) == Successor(at)]

    @cached_property
    def _guards(self) -> dict[cst.CSTNode, cst.CSTNode]:
        return find_guards(self)

    def guard_of(self, node: cst.CSTNode) -> cst.CSTNode | None:
        outward = (node, *self.ancestors(node)) if self._guards else ()
        return next((self._guards[each] for each in outward if each in self._guards), None)

    def may_change(self, node: cst.CSTNode, old: str, new: str) -> bool:
        """False in code that is written for several releases.

        Such code is listed for the user, unless it has the new name too.
        """
        guard = self.guard_of(node)
        words = set(re.findall(r"\w+", new)) - set(re.findall(r"\w+", old)) - {"builtins"}
        if guard and words.isdisjoint(re.findall(r"\w+", self.text(guard))):
            self.leave(
                node, old, f"It is now `{new}`, but this code may be written to do without it."
            )
        return guard is None

    def unguarded_calls(self, *patterns: str) -> list[cst.Call]:
        """The calls of TVM whose full name fits, outside code for several releases."""
        calls = (self.parents[node] for node, _ in self.references)
        found = (c for c in calls if isinstance(c, cst.Call) and self.is_call(c, *patterns))
        return [call for call in found if not self.guard_of(call)]

    def old_dialect(self, node: cst.CSTNode) -> str:
        """How the dialect is written, usually ``T``, if the node is in an old PrimFunc."""
        function = self.enclosing(node, cst.FunctionDef)
        for decorator in (each.decorator for each in (function.decorators if function else ())):
            name = decorator.func if isinstance(decorator, cst.Call) else decorator
            if name in self.moved and _OLD_DECORATOR.fullmatch(self.name(name)):
                return self.code(name).rpartition(".")[0]
        return ""

    def leave(self, node: cst.CSTNode, name: str, reason: str, case: str = "") -> None:
        self.left[node] = (name, reason, case)

    def replace(self, node: cst.CSTNode, code: str) -> None:
        self.left.pop(node, None)
        super().replace(node, code)
