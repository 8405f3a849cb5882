"""Where a script's values come from: which statements make each, and whether TVM computes it.

The source is read, not run. A name is followed back to its last plain assignment, through every
change made to it since, and from a parameter to the arguments of the function's calls.
"""

import ast
from collections.abc import Iterator
from dataclasses import dataclass

_CONVERTERS = {"array", "tensor", "from_dlpack"}
# These parts of TVM only hold data, name a device or give reference results.
_NOT_COMPUTING = {*_CONVERTERS, "nd", "empty", "cpu", "cuda", "device", "target", "testing"}
_CHANGE_THEIR_ARGUMENT = {"copyto", "put", "place", "putmask", "setattr", "shuffle"}


@dataclass(frozen=True)
class Definition:
    """A statement that gives a name its value, or changes that value."""

    name: str
    place: ast.stmt
    parts: tuple[ast.AST, ...]
    """What the value is made of."""
    replaces: bool = False
    """Whether nothing of an earlier value is left."""

    @property
    def text(self) -> str:
        return "; ".join(_without_conversions(part) for part in self.parts)


class Lineage:
    def __init__(self, source: str) -> None:
        self.tree = ast.parse(source)
        nodes = list(ast.walk(self.tree))
        self._parents = {child: node for node in nodes for child in ast.iter_child_nodes(node)}
        self.calls = [node for node in nodes if isinstance(node, ast.Call)]
        self.statements = sorted((n for n in nodes if isinstance(n, ast.stmt)), key=_position)
        self._imports = dict(pair for node in self.statements for pair in imported_by(node))
        self._definitions: dict[str, list[Definition]] = {}
        for statement in self.statements:
            for each in self._defined_by(statement):
                self._definitions.setdefault(each.name, []).append(each)

    def enclosing(self, node: ast.AST) -> Iterator[ast.AST]:
        """The innermost first."""
        while node := self._parents.get(node):  # type: ignore[assignment]
            yield node

    def calls_of(self, function: ast.FunctionDef) -> list[ast.Call]:
        return [call for call in self.calls if last_word(call.func) == function.name]

    def statement_at(self, line: int) -> ast.stmt:
        """The last statement that begins on or before a line."""
        earlier = (each for each in reversed(self.statements) if lines_of(each).start <= line)
        return next(earlier, self.statements[0])

    def inputs(self, statement: ast.stmt) -> set[str]:
        """The names that a statement reads, except those imported from TVM."""
        reads = (name for name in names_in(statement) if isinstance(name.ctx, ast.Load))
        return {name.id for name in reads if self._path(name)[0] != "tvm"}

    def sources(self, *names: ast.Name) -> set[Definition]:
        """Every definition that these values depend on."""
        found: set[Definition] = set()
        waiting = list(names)
        while waiting:
            new = set(self.definitions(waiting.pop())) - found
            found |= new
            waiting += [read for each in new for part in each.parts for read in names_in(part)]
        return found

    def is_computed(self, name: ast.Name) -> bool:
        """Whether TVM has a part in the value, other than holding it."""
        parts = [part for each in self.sources(name) for part in each.parts]
        reads = (read for part in (name, *parts) for read in names_in(part))
        paths = [self._path(read) for read in reads]
        return any(path[0] == "tvm" and _NOT_COMPUTING.isdisjoint(path) for path in paths)

    def definitions(self, name: ast.Name) -> list[Definition]:
        """The definitions that can be in effect where the name is read."""
        around = [*self.enclosing(name)]
        scope, candidates = self._scope(name), self._definitions.get(name.id, [])
        own = [each for each in candidates if self._scope(each.place) is scope]
        found = []
        for each in reversed(own):
            if _position(each.place) < _position(name) and not (
                each.replaces and each.place in around
            ):
                found.append(each)
                if each.replaces and self._parents[each.place] in around:
                    return found
        if isinstance(scope, ast.FunctionDef):
            outer = [each for each in candidates if self._scope(each.place) in around[1:]]
            found += list(self._arguments(scope, name.id)) or [e for e in outer if e not in own]
        return found

    def _scope(self, node: ast.AST) -> ast.AST:
        return next(n for n in self.enclosing(node) if isinstance(n, ast.FunctionDef | ast.Module))

    def _path(self, name: ast.Name) -> list[str]:
        """The parts of a dotted name. The first is empty unless the name is imported."""
        path = self._imports.get(name.id, "").split(".")
        for node in self.enclosing(name):
            if not isinstance(node, ast.Attribute):
                break
            path.append(node.attr)
        return path

    def _arguments(self, function: ast.FunctionDef, name: str) -> Iterator[Definition]:
        names = [each.arg for each in function.args.args if each.arg != "self"]
        if name not in names:
            return
        defaults = dict(zip(names[::-1], function.args.defaults[::-1], strict=False))
        for call in self.calls_of(function):
            given = dict(zip(names, call.args, strict=False))
            given |= {each.arg or "": each.value for each in call.keywords}
            if value := (defaults | given).get(name):
                yield Definition(name, function, (value,))

    def _defined_by(self, node: ast.stmt) -> Iterator[Definition]:
        match node:
            case ast.Assign(targets=targets, value=value):
                for target in targets:
                    yield from _assigned(node, target, value)
            case ast.AnnAssign(target=target, value=ast.expr() as value):
                yield from _assigned(node, target, value)
            case ast.AugAssign(target=target):
                yield Definition(_root(target), node, (node,))
            case ast.For(target=target, iter=values):
                yield from (Definition(n.id, node, (values,)) for n in names_in(target))
            case ast.With(items=items):
                for item in items:
                    yield Definition(_root(item.optional_vars), node, (item.context_expr,))
            case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                yield Definition(name, node, (node,), replaces=True)
            case ast.Expr(value=ast.Call() as call):
                yield from (Definition(_root(each), node, (call,)) for each in self._changed(call))

    def _changed(self, call: ast.Call) -> list[ast.expr]:
        """What a call whose result is dropped may write to."""
        outputs = [each.value for each in call.keywords if each.arg == "out"]
        word = last_word(call.func)
        if word in _CHANGE_THEIR_ARGUMENT:
            return call.args[:1]
        if word == "print" or "assert" in word or _root(call.func) in self._imports:
            return outputs
        if isinstance(call.func, ast.Attribute):
            return [call.func, *outputs]
        return call.args[-1:] + outputs  # A kernel writes to its last argument.


def names_in(node: ast.AST) -> Iterator[ast.Name]:
    """The names on whose values it depends. A tensor's device and type do not count."""
    if isinstance(node, ast.Name):
        yield node
    elif isinstance(node, ast.Call) and last_word(node.func) in _CONVERTERS and node.args:
        yield from names_in(node.args[0])
    elif not (isinstance(node, ast.Attribute) and node.attr == "dtype"):
        for child in ast.iter_child_nodes(node):
            yield from names_in(child)


def lines_of(statement: ast.stmt) -> range:
    """A statement's lines, with its decorators and without its body."""
    first = min(each.lineno for each in (statement, *getattr(statement, "decorator_list", ())))
    body = getattr(statement, "body", None)
    last = lines_of(body[0]).start - 1 if body else statement.end_lineno or 0
    return range(first, max(last, statement.lineno) + 1)


def operations_in(statement: ast.stmt) -> set[str]:
    """What a statement calls, by its last name, and its operators."""
    calls = (node for node in ast.walk(statement) if isinstance(node, ast.Call))
    return {last_word(call.func) for call in calls} | operators_in(statement)


def operators_in(statement: ast.stmt) -> set[str]:
    return {type(node).__name__ for node in ast.walk(statement) if isinstance(node, ast.operator)}


def last_word(callee: ast.AST) -> str:
    return str(getattr(callee, "attr", getattr(callee, "id", "")))


def _assigned(node: ast.stmt, target: ast.expr, value: ast.expr) -> Iterator[Definition]:
    if isinstance(target, ast.Name):
        yield Definition(target.id, node, (value,), replaces=True)
    elif isinstance(target, ast.Tuple | ast.List):
        values = value.elts if isinstance(value, ast.Tuple) else []
        is_paired = len(values) == len(target.elts)
        for place, each in enumerate(target.elts):
            yield from _assigned(node, each, values[place] if is_paired else value)
    else:
        yield Definition(_root(target), node, (target, value))


def imported_by(node: ast.stmt) -> Iterator[tuple[str, str]]:
    if isinstance(node, ast.Import):
        for each in node.names:
            package = each.name.partition(".")[0]
            yield (each.asname, each.name) if each.asname else (package, package)
    elif isinstance(node, ast.ImportFrom):
        yield from ((each.asname or each.name, f"{node.module}.{each.name}") for each in node.names)


def _root(node: ast.AST | None) -> str:
    """``a`` for ``a.b[0].c``."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Starred):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def _position(node: ast.stmt | ast.expr) -> tuple[int, int]:
    return node.lineno, node.col_offset


def _without_conversions(node: object) -> str:
    """The code in a form that is the same however data is moved into and out of TVM."""
    match node:
        case ast.Call(func=callee, args=[data, *_]) if (
            last_word(callee) in _CONVERTERS and _root(callee) == "tvm"
        ):
            return _without_conversions(data)
        case ast.Call(func=ast.Attribute(value=tensor, attr="numpy" | "asnumpy")):
            return _without_conversions(tensor)
        case ast.AST():
            fields = [value for _, value in ast.iter_fields(node)]
            return type(node).__name__ + _without_conversions(fields)
        case list():
            return f"({', '.join(map(_without_conversions, node))})"
    return repr(node)
