"""The names that a file registers or exports: global functions, type keys, symbols and the C API.

C++ is read with patterns, not parsed: a registration has a few fixed forms, most of them macros.
"""

import ast
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from matcher.source.extract.records import Declared

_COMMENT = re.compile(r"""("(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)')|//[^\n]*|/\*.*?\*/""", re.S)
_NAME = r'(?:"[\w.:-]*"|#?\w+(?:::\w+)*)'
_REGISTERS = re.compile(
    r"(?:TVM_(?:FFI_)?REGISTER_(?:GLOBAL|API)|Registry::Register|\bdef(?:_packed|_method)?)"
    rf"\(\(?[\s\\]*((?:{_NAME}[\s\\]*)+)[,)]"
)
_BODY = re.compile(r"\s*(?:\.set_body\w*(?:<[^;\n]*>)?\(\s*)?&?(?:\w+::)*(\w+)\s*\)")
_TYPE_KEY = re.compile(
    r'_type_key\s*=\s*"([\w.]+)"|TVM_FFI_DECLARE_OBJECT_INFO\w*\(\s*"([\w.]+)"\s*,\s*(\w+)'
)
_DEFINE = re.compile(r"#\s*define\s+(\w+)\(([^)]*)\)(?:[^\n]*\\\n)*[^\n]*")
_MACRO_CALL = re.compile(r"^[ \t.]*([A-Z_]*(?:REGISTER|DEF)[A-Z0-9_]*)\(([^()]*)", re.M)
_C_FUNCTION = re.compile(r"^TVM_DLL [\w *]+[ *](TVM(?!FFI)\w+)\(", re.M)
_CLASS = re.compile(r"^(?:class|struct) (?:TVM_DLL )?(\w+)[^;{()]*\{", re.M)
_FUNCTION = re.compile(r"^[A-Za-z][\w:<>,*& ]*[ *&](\w+)(?:::~?\w+)?\([^;{}]*\{", re.M)
_NAMESPACE = re.compile(r"^namespace (\w+) \{|^\} +// +namespace (\w+)", re.M)
_PASS = re.compile(r"Create\w+Pass\(")
_PASS_NAME = re.compile(r'Create\w+Pass\([^;"]*"([\w.]+)"')
_OPERATOR = re.compile(r'^(?:RELAY|TVM)_REGISTER_OP\("([\w.]+)"\)(.*?);$', re.M | re.S)
_INFERENCE = re.compile(r'(?:add_type_rel\("\w+"|"FInfer(?:StructInfo|Type)"),\s*(\w+)[<)]')


@dataclass(frozen=True)
class Macro:
    """A macro that registers a global function under a name made from its arguments."""

    parameters: tuple[str, ...]
    names: tuple[str, ...]
    """Each as the source writes it, such as ``"tir." #Node``."""


@dataclass(frozen=True)
class Registrations:
    declared: tuple[Declared, ...]
    macros: Mapping[str, Macro]
    calls: tuple[tuple[str, tuple[str, ...], int], ...]
    """Macro, arguments and line of each call that may register. The macro may be another file's."""

    def through(self, macros: Mapping[str, Macro]) -> Iterator[Declared]:
        """The global functions that this file registers by calling its own macros or these.

        Where a macro makes a family of names that cannot be followed, this gives ``prefix*``.
        """
        for called, arguments, line in self.calls:
            names = []
            if macro := self.macros.get(called) or macros.get(called):
                values = dict(zip(macro.parameters, arguments, strict=False))
                names = [name for each in macro.names if (name := _string_of(each, values))]
            if not names and "_GLOBAL_" in called and (prefix := _string_of(arguments[0], {})):
                names = [f"{prefix}*"]
            yield from (Declared("function", name, line) for name in names)


def read_cpp(path: str, source: str) -> Registrations:
    """What a C++ file registers."""
    code = _COMMENT.sub(lambda part: part[1] or re.sub(r"[^\n]", " ", part[0]), source)
    breaks = [found.start() for found in re.finditer("\n", code)]

    def line(offset: int) -> int:
        return bisect_left(breaks, offset) + 1

    declared = []
    # In tvm-ffi's form, a method of an object is defined as a global function is.
    for found in _REGISTERS.finditer(code):
        opened = [code.rfind(word, 0, found.start()) for word in ("GlobalDef", "ObjectDef")]
        is_global = not found[0].startswith("def") or opened[0] > opened[1]
        if is_global and (name := _string_of(found[1], {})):
            body = _BODY.match(code, found.end())
            declared.append(
                Declared("function", name, line(found.start(1)), body=body[1] if body else "")
            )
    classes = [(found.start(), found[1]) for found in _CLASS.finditer(code)]
    for found in _TYPE_KEY.finditer(code):
        owner = found[3] or next((name for at, name in classes[::-1] if at < found.start()), "")
        declared.append(Declared("type", found[1] or found[2], line(found.start()), body=owner))
    declared += [
        Declared("symbol", name, line(at), role) for name, at, role in _symbols(path, source, code)
    ]
    if path.startswith("include/"):
        first_class = classes[0][1] if classes else ""
        declared.append(Declared("header", path.removeprefix("include/"), 0, body=first_class))
        declared += [
            Declared("c function", f[1], line(f.start())) for f in _C_FUNCTION.finditer(code)
        ]
    macros = {
        found[1]: Macro(tuple(re.findall(r"\w+", found[2])), names)
        for found in _DEFINE.finditer(code)
        if (names := tuple(_REGISTERS.findall(found[0])))
    }
    calls = tuple(
        (found[1], tuple(part.strip() for part in found[2].split(",")), line(found.start(1)))
        for found in _MACRO_CALL.finditer(code)
    )
    return Registrations(tuple(declared), macros, calls)


def _string_of(expression: str, arguments: Mapping[str, str]) -> str:
    """The string that adjacent literals and a macro's parameters make; empty if it is not known."""
    text = ""
    for token in re.findall(_NAME, expression):
        if token.startswith("#") and token[1:] in arguments:
            text += arguments[token[1:]]
        elif re.fullmatch(r'"[^"]*"', literal := arguments.get(token, token)):
            text += literal[1:-1]
        else:
            return ""
    return text


def _symbols(path: str, source: str, code: str) -> Iterator[tuple[str, int, str]]:
    """Name, offset and role of the classes and functions of a pass, an operator or the runtime."""
    passes = _PASS_NAME.findall(code)
    role = f"pass {passes[0]}" if len(passes) == len(_PASS.findall(code)) == 1 else ""
    role = "runtime" if path.startswith("src/runtime/") else role
    operators = defaultdict(list)
    for operator, attributes in _OPERATOR.findall(code):
        for function in _INFERENCE.findall(attributes):
            operators[function].append(operator)
    if not role and not operators:
        return
    namespaces = list(_NAMESPACE.finditer(source))

    def qualified(name: str, offset: int) -> str:
        stack: list[str] = []
        for found in (each for each in namespaces if each.start() < offset):
            stack = [*stack, found[1]] if found[1] else stack[:-1]
        return "::".join([*stack, name])

    for function, names in operators.items():
        at = code.rfind(function, 0, code.find(";\n", code.find(f'_OP("{names[0]}")')) + 1)
        yield qualified(function, at), at, "operator " + " ".join(names)
    for found in (*_CLASS.finditer(code), *_FUNCTION.finditer(code)) if role else ():
        yield qualified(found[1], found.start()), found.start(), role


def read_python(module: ast.Module, name: str) -> Iterator[Declared]:
    """The global functions that a Python module registers, and those that it takes as members."""
    for node in ast.walk(module):
        match node:
            case ast.Call(
                func=ast.Name(id=called) | ast.Attribute(attr=called),
                args=[ast.Constant(value=str(text)), *others],
            ):
                if called in ("register_func", "register_global_func"):
                    yield Declared("function", text, node.lineno)
                elif (
                    re.fullmatch(r"_?init_(ffi_)?api", called)
                    and others
                    and ast.unparse(others[0]) == "__name__"
                ):
                    yield Declared("binding", name, node.lineno, text.removeprefix("tvm."))
            case ast.FunctionDef(decorator_list=decorators):
                if any(
                    re.search(r"\bregister_(global_)?func$", ast.unparse(d)) for d in decorators
                ):
                    yield Declared("function", node.name, node.lineno)
