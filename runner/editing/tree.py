"""A parsed snippet: its nodes, where they stand and what encloses them."""

import dataclasses
import itertools
import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, TypeVar

import libcst as cst
from libcst.metadata import MetadataWrapper, PositionProvider

Node = TypeVar("Node", bound=cst.CSTNode)
# Fields that hold only spaces, comments and punctuation. They are most of a tree.
_LAYOUT = re.compile(
    r".*(whitespace|lines).*|[lr](par|bracket|brace)|comma|dot|equal|(semi)?colon|header|footer"
)


class Tree:
    def __init__(self, source: str) -> None:
        self.source = source
        self.module = cst.parse_module(source)
        wrapper = MetadataWrapper(self.module, unsafe_skip_copy=True)
        self._ranges = wrapper.resolve(PositionProvider)
        self._line_starts = [0, *(found.end() for found in re.finditer(r"\r\n?|\n", source))]
        self.parents: dict[cst.CSTNode, cst.CSTNode] = {}
        self._nodes: list[Any] = []
        self._subtrees: dict[cst.CSTNode, slice] = {}
        self._of_kind: dict[object, list[Any]] = {}
        self._link(self.module)

    def _link(self, node: cst.CSTNode) -> None:
        children: list[cst.CSTNode] = []
        for field in _fields(type(node)):
            value = getattr(node, field)
            if isinstance(value, (tuple, list)):
                children += value
            elif value in self._ranges:
                children.append(value)
        if type(node) in (cst.FunctionDef, cst.ClassDef, cst.IfExp, cst.Parameters):
            children.sort(key=self.span)  # Their fields are not in the order of the source.
        first = len(self._nodes)
        for child in children:
            self.parents[child] = node
            self._link(child)
        self._nodes.append(node)
        self._subtrees[node] = slice(first, len(self._nodes))

    def find(self, kind: Callable[..., Node], within: cst.CSTNode | None = None) -> list[Node]:
        """Nodes of a kind, inner ones before those that hold them, so that edits can nest."""
        # ``kind`` is typed as a callable because mypy takes no abstract class for ``type[Node]``.
        if within:
            return [n for n in self._nodes[self._subtrees[within]] if kind in type(n).__mro__]
        if kind not in self._of_kind:
            self._of_kind[kind] = self.find(kind, self.module)
        return self._of_kind[kind][:]

    def ancestors(self, node: cst.CSTNode) -> Iterator[cst.CSTNode]:
        while node in self.parents:
            node = self.parents[node]
            yield node

    def enclosing(self, node: cst.CSTNode, kind: type[Node]) -> Node | None:
        return next((outer for outer in self.ancestors(node) if isinstance(outer, kind)), None)

    def statement(self, node: cst.CSTNode) -> cst.BaseStatement:
        """The innermost statement that holds a node and starts a line."""
        outward = itertools.chain([node], self.ancestors(node))
        return next(
            outer
            for outer in outward
            # An ``elif`` is an If within an If, and nothing can be put before it.
            if isinstance(outer, cst.BaseStatement) and not isinstance(self.parents[outer], cst.If)
        )

    def span(self, node: cst.CSTNode) -> tuple[int, int]:
        """Offsets in the source, with the node's parentheses."""
        first = last = node
        if isinstance(node, cst.BaseExpression) and node.lpar:
            first, last = node.lpar[0], node.rpar[-1]
        start, end = self._ranges[first].start, self._ranges[last].end
        return self._offset(start.line, start.column), self._offset(end.line, end.column)

    def _offset(self, line: int, column: int) -> int:
        return self.line_start(line) + column

    def line_start(self, line: int) -> int:
        return self._line_starts[line - 1] if line <= len(self._line_starts) else len(self.source)

    def lines(self, node: cst.CSTNode) -> range:
        first = (getattr(node, "decorators", None) or [node])[0]
        return range(self._ranges[first].start.line, self._ranges[node].end.line + 1)

    def text(self, node: cst.CSTNode) -> str:
        start, end = self.span(node)
        return self.source[start:end]

    def is_reference(self, node: cst.CSTNode) -> bool:
        """Whether a name is a variable, not a keyword, an attribute or part of an import."""
        parent = self.parents[node]
        if any(getattr(parent, field, None) is node for field in ("attr", "keyword", "name")):
            return False
        while type(parent) is cst.Attribute:
            parent = self.parents[parent]
        return type(parent) not in (cst.ImportAlias, cst.ImportFrom)

    def variables(self, within: cst.CSTNode | None = None) -> list[cst.Name]:
        return [name for name in self.find(cst.Name, within) if self.is_reference(name)]

    def encloses(self, site: cst.CSTNode, node: cst.CSTNode) -> bool:
        """Whether ``node`` is in the same block as ``site``, or in a block within that one."""
        blocks = (
            outer
            for outer in self.ancestors(site)
            if isinstance(outer, cst.BaseSuite) and not isinstance(self.parents[outer], cst.With)
        )
        return next(blocks, self.module) in self.ancestors(node)


@cache
def _fields(kind: type[cst.CSTNode]) -> list[str]:
    return [field.name for field in dataclasses.fields(kind) if not _LAYOUT.fullmatch(field.name)]


def argument(call: cst.Call, keyword: str, position: int | None = None) -> cst.Arg | None:
    """An argument, whether it is given by keyword or by position."""
    for index, arg in enumerate(call.args):
        if arg.keyword and arg.keyword.value == keyword:
            return arg
        if arg.star:
            position = None
        elif not arg.keyword and index == position:
            return arg
    return None


def given(call: cst.Call, keyword: str, position: int | None = None) -> cst.BaseExpression | None:
    """An argument's value; an explicit ``None`` counts as not given."""
    arg = argument(call, keyword, position)
    if arg is None or (isinstance(arg.value, cst.Name) and arg.value.value == "None"):
        return None
    return arg.value


def elements(node: cst.CSTNode | None) -> list[cst.BaseExpression]:
    """The items of a tuple, list or set display; none if it is another node or has a ``*``."""
    if not isinstance(node, cst.Tuple | cst.List | cst.Set):
        return []
    if any(isinstance(item, cst.StarredElement) for item in node.elements):
        return []
    return [item.value for item in node.elements]


def called(call: cst.CSTNode | None) -> str:
    """The last part of what a call calls: ``run`` for ``module.run()``."""
    if not isinstance(call, cst.Call):
        return ""
    func = call.func.attr if isinstance(call.func, cst.Attribute) else call.func
    return func.value if isinstance(func, cst.Name) else ""


def root_of(node: cst.CSTNode | None) -> cst.Name | None:
    """The name that a dotted name starts with."""
    while isinstance(node, cst.Attribute):
        node = node.value
    return node if isinstance(node, cst.Name) else None


def receiver(call: cst.Call) -> cst.BaseExpression | None:
    """What a method is called on."""
    return call.func.value if isinstance(call.func, cst.Attribute) else None
