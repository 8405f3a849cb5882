"""The names that a Python module binds at its top level, and the parameters of its functions."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from matcher.source.extract.python import statements_of

_WORD = re.compile(r"[a-z]{3,}")
_MAX_TRAITS = 60
_FILLS_MODULE = re.compile(r"_?init_(?:ffi_)?api|_init_\w*module|setattr|globals")
_RETIRES = re.compile(r"(?i)deprecat|moved|renamed")
_ABOUT_AN_ARGUMENT = re.compile(r"(?i)\b(?:parameter|argument|option|passing)")
_ADVICE = re.compile(r"(?i:use|moved to|renamed to)\s+[`'\"]*(tvm(?:\.\w+)+)")


@dataclass(frozen=True, slots=True)
class Definition:
    name: str
    traits: str = ""
    """Words of its parameters, members and docstring, which identify it after a move."""
    alias_of: str = ""
    """For ``name = other.name``."""


@dataclass(frozen=True, slots=True)
class Import:
    """``from <level dots><module> import <name> as <alias>``; no name means the module itself."""

    level: int
    module: str
    name: str
    alias: str


@dataclass(frozen=True, slots=True)
class Exports:
    """The names that a Python module binds."""

    definitions: tuple[Definition, ...] = ()
    imports: tuple[Import, ...] = ()
    public: tuple[str, ...] | None = None
    """Its ``__all__``. An item such as ``other.__all__`` stands for another module's list."""
    dynamic: bool = False
    """It gains further names at run time, from the native library or ``__getattr__``."""
    deprecations: tuple[tuple[str, str], ...] = ()
    """Each function that warns on every call, with the name that the warning recommends."""


def exports_of(module: ast.Module, source: bytes) -> Exports:
    definitions: list[Definition] = []
    imports: list[Import] = []
    all_parts: list[ast.expr] = []
    dynamic = False
    for node in _top_level(module.body):
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                definitions.append(Definition(node.name, _traits(node)))
                dynamic |= node.name == "__getattr__"
            case ast.ImportFrom(level=level, module=other, names=names):
                imports += [Import(level, other or "", n.name, n.asname or n.name) for n in names]
            case ast.Import(names=names):
                imports += [Import(0, name.name, "", name.asname) for name in names if name.asname]
            case (
                ast.Assign(targets=[ast.Name(id="__all__")], value=value)
                | ast.AugAssign(target=ast.Name(id="__all__"), value=value)
            ):
                all_parts.append(value)
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.Name() | ast.Attribute() as old):
                definitions.append(Definition(name, alias_of=ast.unparse(old)))
            case ast.Assign(targets=targets, value=value):
                definitions += [Definition(name) for target in targets for name in _bound(target)]
                dynamic |= any(isinstance(t, ast.Subscript) and _fills(t.value) for t in targets)
                dynamic |= _fills(value)
            case ast.AnnAssign(target=target):
                definitions += [Definition(name) for name in _bound(target)]
            case ast.Expr(value=value):
                dynamic |= _fills(value)
    public = _public(all_parts, module, definitions) if all_parts else None
    deprecations = tuple(_deprecations(module, source))
    return Exports(tuple(definitions), tuple(imports), public, dynamic, deprecations)


def _public(
    parts: list[ast.expr], module: ast.Module, definitions: Sequence[Definition]
) -> tuple[str, ...] | None:
    """The names in ``__all__``, from all that is assigned or added to it; None if not known."""
    names = []
    while parts:
        match parts.pop():
            case ast.Constant(value=str(name)):
                names.append(name)
            case ast.List(elts=items) | ast.Tuple(elts=items):
                parts += items
            case ast.BinOp(left=left, right=right):
                parts += [left, right]
            case ast.Attribute(attr="__all__") as other:
                names.append(ast.unparse(other))
            case _:
                # TVMScript computes names such as float16x4 in a loop over a list of their stems.
                stems = tuple(_listed_strings(module))
                computed = [each.name for each in definitions if each.name.startswith(stems)]
                if not computed:
                    return None
                names += computed
    return tuple(reversed(names))


def _listed_strings(module: ast.Module) -> Iterator[str]:
    """The strings in the module's lists, other than ``__all__``."""
    for node in module.body:
        match node:
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.List(elts=items)):
                strings = (each.value for each in items if isinstance(each, ast.Constant))
                yield from map(str, strings) if name != "__all__" else ()


def _deprecations(module: ast.Module, source: bytes) -> Iterator[tuple[str, str]]:
    may_warn = re.search(rb"(?i)deprecat|moved to|renamed to", source)
    for statement in statements_of(module, source) if may_warn else ():
        if statement.kind == "log" and statement.function and not statement.trigger:
            advice = _RETIRES.search(statement.text) and _ADVICE.search(statement.text)
            if advice and not _ABOUT_AN_ARGUMENT.search(statement.text):
                yield statement.function.removesuffix(".__init__"), advice[1]


def signatures_of(module: ast.Module) -> Iterator[tuple[str, int, str]]:
    """The name, line and parameters of each public function and method.

    Parameters are written as in ``self, mod, *, target=, **options``, where ``=`` marks a default.
    """
    for node in _top_level(module.body):
        owner, body = (
            (f"{node.name}.", node.body) if isinstance(node, ast.ClassDef) else ("", [node])
        )
        for each in body:
            if isinstance(each, ast.FunctionDef) and _is_called_by_users(each):
                yield owner + each.name, each.lineno, _parameters(each.args)


def _is_called_by_users(function: ast.FunctionDef) -> bool:
    public = function.name in ("__init__", "__call__") or not function.name.startswith("_")
    decorators = " ".join(map(ast.unparse, function.decorator_list))
    return public and not re.search(r"property|\.setter|overload", decorators)


def _parameters(given: ast.arguments) -> str:
    positional = [*given.posonlyargs, *given.args]
    required = len(positional) - len(given.defaults)
    parts = [each.arg + "=" * (at >= required) for at, each in enumerate(positional)]
    if given.vararg or given.kwonlyargs:
        parts.append("*" + (given.vararg.arg if given.vararg else ""))
    for each, default in zip(given.kwonlyargs, given.kw_defaults, strict=True):
        parts.append(each.arg + "=" * (default is not None))
    if given.kwarg:
        parts.append(f"**{given.kwarg.arg}")
    return ", ".join(parts)


def _top_level(body: Sequence[ast.stmt]) -> Iterator[ast.stmt]:
    for node in body:
        if isinstance(node, ast.If) and "TYPE_CHECKING" in ast.unparse(node.test):
            yield from _top_level(node.orelse)
        elif isinstance(node, ast.If | ast.For):
            yield from _top_level(node.orelse + node.body)
        elif isinstance(node, ast.Try):
            fallbacks = [inner for handler in node.handlers for inner in handler.body]
            yield from _top_level(fallbacks + node.body + node.orelse)
        elif isinstance(node, ast.With):
            yield from _top_level(node.body)
        else:
            yield node


def _bound(target: ast.expr) -> list[str]:
    names = target.elts if isinstance(target, ast.Tuple) else [target]
    return [name.id for name in names if isinstance(name, ast.Name)]


def _fills(node: ast.expr) -> bool:
    """Whether a call adds names to the module at run time."""
    match node:
        case ast.Call(func=ast.Attribute(attr="update", value=owner)):
            return _fills(owner)
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)):
            return bool(_FILLS_MODULE.fullmatch(name))
    return False


def _traits(node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> str:
    if isinstance(node, ast.ClassDef):
        parts = [member.name for member in node.body if isinstance(member, ast.FunctionDef)]
    else:
        parts = [argument.arg for argument in node.args.args + node.args.kwonlyargs]
    words = _WORD.findall((ast.get_docstring(node, clean=False) or "").lower())
    traits = dict.fromkeys([*(f".{part}" for part in parts), *words])
    return " ".join(list(traits)[:_MAX_TRAITS])
