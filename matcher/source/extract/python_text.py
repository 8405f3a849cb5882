"""The texts that a Python expression can give, with a hole for each value."""

import ast
import re
from collections.abc import Iterable, Mapping
from itertools import islice, product

from matcher.text.masking import VARIABLE

Texts = tuple[str, ...]
"""Alternatives: a variable may be set in several branches."""

UNKNOWN: Texts = (VARIABLE,)
MAX_ALTERNATIVES = 6

_MAX_LENGTH = 4000
_PERCENT = re.compile(r"%(?:\(\w+\))?[-+ #0]*[\d*]*(?:\.[\d*]+)?[a-zA-Z%]")
_BRACES = re.compile(r"\{\{|\}\}|\{[^{}]*\}")


def texts_of(node: ast.expr, variables: Mapping[str, Texts]) -> Texts:
    match node:
        case ast.Constant(value=str(text)):
            return (text,)
        case ast.Name(id=name):
            return variables.get(name, UNKNOWN)
        case ast.JoinedStr(values=values):
            return joined(texts_of(value, variables) for value in values)
        case ast.FormattedValue(value=ast.Name() as value):
            return texts_of(value, variables)
        case ast.BinOp(op=ast.Add(), left=left, right=right):
            return joined([texts_of(left, variables), texts_of(right, variables)])
        case ast.BinOp(op=ast.Mod(), left=left):
            return percent_formatted(texts_of(left, variables))
        case ast.Call(func=ast.Attribute(attr="format", value=value)):
            return tuple(_BRACES.sub(_field, text) for text in texts_of(value, variables))
        case ast.Call(func=ast.Attribute(attr="strip" | "rstrip" | "lstrip", value=value)):
            return texts_of(value, variables)
        case ast.Call(func=ast.Name(id="str" | "dedent") | ast.Attribute(attr="dedent"), args=[x]):
            return texts_of(x, variables)
        case ast.IfExp(body=body, orelse=orelse):
            return either(texts_of(body, variables), texts_of(orelse, variables))
        case ast.Tuple(elts=[_, *_] as items):
            return texts_of_arguments(items, variables)
    return UNKNOWN


def texts_of_arguments(items: Iterable[ast.expr], variables: Mapping[str, Texts]) -> Texts:
    """The texts of an exception with several arguments, which prints them all."""
    parts = [part for item in items for part in (texts_of(item, variables), (" ",))]
    return joined(parts[:-1])


def joined(parts: Iterable[Texts]) -> Texts:
    choices = islice(product(*parts), MAX_ALTERNATIVES)
    return tuple("".join(choice)[:_MAX_LENGTH] for choice in choices)


def either(*alternatives: Texts) -> Texts:
    return tuple(dict.fromkeys(text for texts in alternatives for text in texts))[:MAX_ALTERNATIVES]


def percent_formatted(texts: Texts) -> Texts:
    return tuple(_PERCENT.sub(lambda f: "%" if f[0] == "%%" else VARIABLE, text) for text in texts)


def _field(found: re.Match[str]) -> str:
    return found[0][0] if found[0] in ("{{", "}}") else VARIABLE
