"""What the names in a snippet stand for, found without running it."""

import ast
import builtins
import re
from collections import defaultdict
from dataclasses import dataclass
from fnmatch import fnmatchcase

import libcst as cst

from matcher.source.names.dotted import is_tvm
from runner.editing.imports import Imported, read_imports
from runner.editing.names import CONVENTIONAL
from runner.editing.tree import Tree, argument, called, elements

Expression = cst.BaseExpression
_DEPTH = 12
_BINDERS = {cst.Assign, cst.AnnAssign, cst.NamedExpr, cst.AugAssign, cst.WithItem, cst.For}
_BINDERS |= {cst.CompFor, cst.Call}


@dataclass(frozen=True, eq=False)
class Binding:
    site: cst.CSTNode
    """The assignment, parameter, loop or ``with`` item."""
    values: tuple[Expression, ...] = ()
    index: int | None = None
    """Set if the name takes one item of each value."""


class Flow(Tree):
    def __init__(self, source: str, is_whole: bool = False) -> None:
        """In a whole file, a name such as ``relay`` is TVM's only if imported.

        A snippet may omit the import.
        """
        super().__init__(source)
        self._assumed = {"tvm": "tvm"} if is_whole else CONVENTIONAL
        self.imports = list(read_imports(self))
        self._aliases: dict[str, list[Imported]] = defaultdict(list)
        for item in self.imports:
            self._aliases[item.alias].append(item)
        self._scopes: dict[cst.CSTNode, list[cst.CSTNode]] = {self.module: []}
        starred = re.search(r"(?m)^from (tvm[\w.]*) import \*", source)
        self._starred = starred[1] if starred and not is_whole else ""
        self.functions = {node.name.value: node for node in self.find(cst.FunctionDef)}
        self.classes = {node.name.value: node for node in self.find(cst.ClassDef)}
        self._bindings: dict[tuple[cst.CSTNode, str], list[Binding]] = defaultdict(list)
        self._read_bindings()

    def name(self, node: cst.CSTNode | None, depth: int = _DEPTH) -> str:
        """The full name of an imported thing, such as ``tvm.relay.build``; else empty."""
        if isinstance(node, cst.Attribute):
            owner = self.name(node.value, depth)
            return owner and f"{owner}.{node.attr.value}"
        if not isinstance(node, cst.Name) or not depth:
            return ""
        item, binding = self.imported(node), self.binding(node)
        # An optional import sets its name to None if it fails.
        if binding and not (item and list(map(self.text, binding.values)) == ["None"]):
            is_alias = len(binding.values) == 1 and binding.index is None
            return self.name(binding.values[0], depth - 1) if is_alias else ""
        own = self.functions.get(node.value) or self.classes.get(node.value)
        if own and self.encloses(own, node):
            return ""
        if node.value in self._aliases:
            return item.target if item else ""
        known = self._assumed.get(node.value, "")
        if not known and self._starred and not hasattr(builtins, node.value):
            return f"{self._starred}.{node.value}"
        return known

    def imported(self, node: cst.Name) -> Imported | None:
        """The import that binds a name; None if it may be TVM's or another package's."""
        candidates = self._aliases.get(node.value, ())
        for scope in self.scopes(node) if candidates else ():
            if found := [item for item in candidates if self.scopes(item.statement)[0] is scope]:
                last = ([item for item in found if self._precedes(item.node, node)] or found)[-1]
                is_sure = scope is self.scopes(node)[0] and self.encloses(last.statement, node)
                return last if is_sure or len({is_tvm(i.target) for i in found}) == 1 else None
        return None

    def is_call(self, node: cst.CSTNode | None, *patterns: str) -> bool:
        name = self.name(node.func) if isinstance(node, cst.Call) else ""
        return any(fnmatchcase(name, pattern) for pattern in patterns)

    def calls(self, *patterns: str) -> list[cst.Call]:
        """Calls whose full name fits one of these shell patterns."""
        return [call for call in self.find(cst.Call) if self.is_call(call, *patterns)]

    def methods(self, *names: str) -> list[cst.Call]:
        calls = self.find(cst.Call)
        return [c for c in calls if isinstance(c.func, cst.Attribute) and called(c) in names]

    def made_by(self, node: Expression | None, *patterns: str) -> cst.Call | None:
        """The call that a value comes from, if its name fits."""
        found = (value for value in self.values(node) if self.is_call(value, *patterns))
        return next((call for call in found if isinstance(call, cst.Call)), None)

    def values(self, node: Expression | None, depth: int = _DEPTH) -> list[Expression]:
        """The expressions that a node can stand for, through names, arguments and returns."""
        if node is None:
            return []
        sources = self._sources(node, depth - 1) if depth else []
        return [value for item in sources for value in self.values(item, depth - 1)] or [node]

    def value(self, node: Expression | None) -> Expression | None:
        """The one expression that a node stands for; the node itself if there are several."""
        found = self.values(node)
        return found[0] if len(found) == 1 else node

    def literal(self, node: Expression | None, depth: int = _DEPTH) -> object:
        """A constant's value, with None for whatever is not known."""
        value = self.value(node)
        if depth and (items := elements(value)):
            return tuple(self.literal(item, depth - 1) for item in items)
        if isinstance(value, cst.BaseNumber | cst.BaseString | cst.UnaryOperation | cst.Name):
            try:
                return ast.literal_eval(f"({self.text(value)})")
            except (ValueError, TypeError, SyntaxError):
                return None
        return None

    def string(self, node: Expression | None) -> str:
        value = self.literal(node)
        return value if isinstance(value, str) else ""

    def binding(self, node: cst.CSTNode) -> Binding | None:
        """Where a name, or an attribute of ``self``, last got its value."""
        key = self._key(node)
        if not key:
            return None
        scopes = [self.module] if "." in key else self.scopes(node)
        for scope in scopes:
            if found := self._bindings.get((scope, key)):
                earlier = [item for item in found if self._precedes(item.site, node)]
                # A function usually runs after the code around it has bound all its names.
                if scope is not self.scopes(node)[0]:
                    return (earlier or found)[-1]
                if earlier:
                    return earlier[-1]
        return None

    def bindings(self, node: cst.CSTNode) -> list[Binding]:
        """Every place where a name may have got its value, whichever branches ran."""
        if (last := self.binding(node)) is None:
            return []
        key, scope = self._key(node), self.scopes(last.site)[0]
        if "." not in key and scope is self.scopes(node)[0] and self.encloses(last.site, node):
            return [last]
        return self._bindings[self.module if "." in key else scope, key]

    def destinations(self, node: cst.CSTNode, depth: int = _DEPTH) -> list[cst.CSTNode]:
        """Where a value is used in the end, through variables and the script's own functions."""
        parent = self.parents[node]
        if isinstance(parent, cst.IfExp) and node is not parent.test:
            return self.destinations(parent, depth)
        is_stored = isinstance(parent, cst.Element) and not isinstance(
            self.parents[self.parents[parent]], cst.For
        )
        owner = self.parents.get(self.parents[self.statement(node)])
        if not depth or is_stored or (isinstance(owner, cst.ClassDef) and self._is_assigned(node)):
            return [node]
        holders = [
            (key, binding)
            for (_, key), found in self._bindings.items()
            for binding in found
            if node in binding.values
        ]
        if any("." in key or binding.index is not None for key, binding in holders):
            return [node]
        reads = [
            name
            for key, binding in holders
            for name in self.find(cst.Name)
            if name.value == key and self._is_read(name) and binding in self.bindings(name)
        ]
        return [end for name in reads for end in self.destinations(name, depth - 1)] or [node]

    def _is_assigned(self, node: cst.CSTNode) -> bool:
        return isinstance(self.parents[node], cst.Assign | cst.AnnAssign)

    def _is_read(self, name: cst.Name) -> bool:
        parent = self.parents[name]
        is_set = getattr(parent, "target", None) is name and not isinstance(parent, cst.AugAssign)
        return not is_set and self.is_reference(name)

    def visible(self, name: str, at: cst.CSTNode) -> Binding | None:
        """The binding that a name would have if it were written at another place."""
        for scope in self.scopes(at):
            found = self._bindings.get((scope, name), [])
            if earlier := [item for item in found if self._precedes(item.site, at)]:
                return earlier[-1]
        return None

    def scopes(self, node: cst.CSTNode) -> list[cst.CSTNode]:
        if node not in self._scopes:
            parent = self.parents[node]
            is_scope = type(parent) in (cst.FunctionDef, cst.Lambda, cst.Module)
            self._scopes[node] = [parent, *self.scopes(parent)] if is_scope else self.scopes(parent)
        return self._scopes[node]

    def _precedes(self, site: cst.CSTNode, node: cst.CSTNode) -> bool:
        if isinstance(site, cst.CompFor):
            return self.parents[site] in self.ancestors(node)
        return self.span(site)[1] <= self.span(node)[0]

    def _key(self, node: cst.CSTNode) -> str:
        if isinstance(node, cst.Attribute) and self.text(node.value) == "self":
            return f"self.{node.attr.value}"
        return node.value if isinstance(node, cst.Name) else ""

    def _sources(self, node: Expression, depth: int) -> list[Expression]:
        if isinstance(node, cst.Call) and self.text(node.func) in self.functions:
            function = self.functions[self.text(node.func)]
            returns = (r for r in self.find(cst.Return, function) if self.scopes(r)[0] is function)
            return [r.value for r in returns if r.value]
        if (binding := self.binding(node)) is None:
            return []
        if binding.index is None:
            return list(binding.values)
        tuples = (elements(whole) for item in binding.values for whole in self.values(item, depth))
        return [items[binding.index] for items in tuples if binding.index < len(items)]

    def _read_bindings(self) -> None:
        callers = defaultdict(list)
        for node in (each for each in self.find(cst.CSTNode) if type(each) in _BINDERS):
            if isinstance(node, cst.Assign):
                for target in node.targets:
                    self._bind(target.target, Binding(node, (node.value,)))
            elif isinstance(node, cst.AnnAssign | cst.NamedExpr) and node.value:
                self._bind(node.target, Binding(node, (node.value,)))
            elif isinstance(node, cst.AugAssign):
                self._bind(node.target, Binding(node))
            elif isinstance(node, cst.WithItem) and node.asname:
                self._bind(node.asname.name, Binding(node, (node.item,)))
            elif isinstance(node, cst.For | cst.CompFor):
                site = node.iter if isinstance(node, cst.For) else node
                self._bind(node.target, Binding(site, tuple(elements(self.value(node.iter)))))
            elif isinstance(node, cst.Call):
                callers[self.text(node.func)].append(node)
        for parameters in self.find(cst.Parameters):
            owner = self.parents[parameters]
            calls = callers[owner.name.value] if isinstance(owner, cst.FunctionDef) else []
            for position, param in enumerate([*parameters.params, *parameters.kwonly_params]):
                passed = (argument(call, param.name.value, position) for call in calls)
                values = [arg.value if arg else param.default for arg in passed] or [param.default]
                self._bind(param.name, Binding(param, tuple(filter(None, values))))
            if isinstance(parameters.star_arg, cst.Param):
                self._bind(parameters.star_arg.name, Binding(parameters.star_arg))
        for found in self._bindings.values():
            found.sort(key=lambda binding: self.span(binding.site))

    def _bind(self, target: Expression, binding: Binding) -> None:
        if key := self._key(target):
            scope = self.module if "." in key else self.scopes(target)[0]
            self._bindings[scope, key].append(binding)
        for index, item in enumerate(elements(target)):
            values = binding.values if binding.index is None else ()
            self._bind(item, Binding(binding.site, values, index))
