"""The messages of a Python file: ``raise``, ``assert``, warnings and logging."""

import ast
import re
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from matcher.source.extract.python_text import (
    UNKNOWN,
    Texts,
    either,
    joined,
    percent_formatted,
    texts_of,
    texts_of_arguments,
)
from matcher.source.extract.records import Kind, ParsedFile, Statement, excerpt, tidy
from matcher.text.masking import VARIABLE

_LOG_METHODS = {"debug", "info", "warn", "warning", "error", "exception", "critical", "fatal"}
_REPORTS = re.compile(
    r"_*(?:report|raise|emit)_\w*(?:error|exception)|_?error|[A-Z]\w*(?:Error|Exception)"
)
_SENTENCE = re.compile(r"\w\W*\s\W*\w")

Variables = dict[str, Texts]


@dataclass(frozen=True)
class _Scope:
    lines: Sequence[str]
    names: tuple[str, ...] = ()
    guard: ast.expr | None = None


def parse_python(source: bytes) -> ParsedFile:
    module = syntax_tree(source)
    return ParsedFile(statements_of(module, source) if module else ())


def syntax_tree(source: bytes) -> ast.Module | None:
    """Parse a file; None if this Python cannot."""
    try:
        with warnings.catch_warnings(action="ignore"):  # Old sources hold invalid escapes.
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError):
        return None


def statements_of(module: ast.Module, source: bytes) -> tuple[Statement, ...]:
    """The statements that raise or log a message; none if they nest too deeply to be read."""
    try:
        return tuple(_block(module.body, _Scope(source.decode(errors="replace").split("\n")), {}))
    except RecursionError:
        return ()


def _block(body: Sequence[ast.stmt], scope: _Scope, variables: Variables) -> Iterator[Statement]:
    """Walks statements in order, following text that is built up in variables."""
    for node in body:
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                inner = _Scope(scope.lines, (*scope.names, node.name))
                yield from _block(node.body, inner, dict(variables))
            case ast.Assign(targets=[ast.Name(id=name)], value=value):
                _assign(variables, name, texts_of(value, variables))
            case ast.AugAssign(target=ast.Name(id=name), op=ast.Add(), value=value):
                texts = joined([variables.get(name, UNKNOWN), texts_of(value, variables)])
                _assign(variables, name, texts)
            case ast.Raise(exc=ast.Call(func=error, args=args, keywords=keywords)):
                given = args or [keyword.value for keyword in keywords]
                yield from _found(
                    node, scope, "error", texts_of_arguments(given, variables), _class(error)
                )
            case ast.Raise(exc=ast.expr() as error) if _class(error):
                yield from _found(node, scope, "error", ("",), _class(error))
            case ast.Assert(test=test, msg=message):
                texts = texts_of(message, variables) if message else ("",)
                yield from _found(
                    node, replace(scope, guard=test), "assert", texts, "AssertionError"
                )
            case ast.Expr(value=ast.Call() as call) | ast.Return(value=ast.Call() as call):
                yield from _call(node, call, scope, variables)
            case _:
                yield from _branches(node, scope, variables)


def _assign(variables: Variables, name: str, texts: Texts) -> None:
    # A single word is a value, such as a layout, that other paths may well set differently.
    if any(_SENTENCE.search(text.replace(VARIABLE, "")) for text in texts):
        variables[name] = texts
    else:
        variables.pop(name, None)


def _branches(node: ast.stmt, scope: _Scope, variables: Variables) -> Iterator[Statement]:
    match node:
        case ast.If():
            scope, bodies = replace(scope, guard=node.test), [node.body, node.orelse]
        case ast.For() | ast.AsyncFor() | ast.While():
            scope, bodies = replace(scope, guard=None), [node.body, node.orelse]
        case ast.With() | ast.AsyncWith():
            bodies = [node.body]
        case ast.Try():
            handlers = [handler.body for handler in node.handlers]
            bodies = [node.body + node.orelse + node.finalbody, *handlers]
            scope = replace(scope, guard=None)
        case ast.Match():
            bodies = [case.body for case in node.cases]
        case _:
            return
    outcomes = []
    for body in bodies:
        after = dict(variables)
        yield from _block(body, scope, after)
        if not (body and isinstance(body[-1], ast.Raise | ast.Return)):
            outcomes.append(after)
    for name in {name for after in outcomes for name in after}:
        texts = either(*(after.get(name, UNKNOWN) for after in outcomes))
        if isinstance(node, ast.For | ast.While) and texts != variables.get(name):
            texts = joined([texts, UNKNOWN])  # A loop may append any number of times.
        variables[name] = texts


def _call(
    node: ast.stmt, call: ast.Call, scope: _Scope, variables: Variables
) -> Iterator[Statement]:
    name = _last_name(call.func)
    owner = _last_name(call.func.value) if isinstance(call.func, ast.Attribute) else ""
    error_class = scope.names[-2] if len(scope.names) > 1 else ""
    kind: Kind
    if name == "warn" or (name in _LOG_METHODS and "log" in owner.lower()):
        kind, error_class = "log", ""
    elif _REPORTS.fullmatch(name):
        kind, error_class = "error", ""
    elif name == "__init__" and error_class.endswith(("Error", "Exception")):
        kind = "piece"
    else:
        return
    arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
    given = (texts_of(argument, variables) for argument in arguments)
    texts = next((texts for texts in given if texts != UNKNOWN), ())
    if kind == "log" and len(call.args) > 1:
        texts = percent_formatted(texts)
    yield from _found(node, scope, kind, texts, error_class)


def _found(
    node: ast.stmt, scope: _Scope, kind: Kind, texts: Texts, error: str
) -> Iterator[Statement]:
    guard, end_line = scope.guard, node.end_lineno or node.lineno
    trigger = tidy(_source(guard, scope.lines)) if guard else ""
    for text in dict.fromkeys(tidy(text) for text in texts):
        yield Statement(
            kind=kind,
            text=text,
            line=node.lineno,
            end_line=end_line,
            function=".".join(scope.names),
            excerpt=excerpt(scope.lines, node.lineno, end_line, guard.lineno if guard else None),
            type=error,
            condition=trigger if kind == "assert" else "",
            trigger=trigger,
        )


def _source(node: ast.expr, lines: Sequence[str]) -> str:
    """A node's source.

    ``ast.get_source_segment`` is slow: it splits the whole file on every call.
    """
    rows = [row.encode() for row in lines[node.lineno - 1 : node.end_lineno]] or [b""]
    rows[-1] = rows[-1][: node.end_col_offset]
    rows[0] = rows[0][node.col_offset :]
    words = b" ".join(row.rstrip(b"\\\r") for row in rows).decode(errors="replace").split()
    return " ".join(words)


def _last_name(node: ast.expr) -> str:
    match node:
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name
        case ast.Call(func=function):
            return _last_name(function)
    return ""


def _class(node: ast.expr) -> str:
    name = _last_name(node)
    return name if name[:1].isupper() else ""
