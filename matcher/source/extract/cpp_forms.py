"""The forms in which TVM's C++ raises or logs a message, each read from its first token."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from tree_sitter import Node

from matcher.source.extract import cpp_syntax as syntax
from matcher.source.extract.records import Kind
from matcher.text.masking import VARIABLE

CHECK = re.compile(r"(TVM_FFI_|TVM_)?([ID]{0,2})CHECK(?:_(EQ|NE|LT|LE|GT|GE|NOTNULL))?")
_OPERATORS = {"EQ": "==", "NE": "!=", "LT": "<", "LE": "<=", "GT": ">", "GE": ">="}
_LOG = re.compile(r"(?:[A-Z_]+_)?[DV]?LOG(?:_[A-Z]+)?")
_TAKES_TEXT = re.compile(r"[A-Z_]*ERROR|LOG_[A-Z]+|\w*(?:Report\w*|SetLast|Throw)Error")
_STREAMS = re.compile(r"Diagnostic::\w+|(?:\w+::)*ErrorBuilder|Verify")
_ABOUT_ERRORS = re.compile(r"(?i)err|assert|fail|fatal|throw|check|warn|diag|log\(|DetailRender")
_GIVES_ERROR = re.compile(r"FastErrorString|DetailRenderTemplate|Error(?:Message|Msg)")
_PLACEHOLDER = re.compile(r"%[-+ #0-9.]*[lhz]*[sdiuxXfgp]|\{\d+\}")
_COMMENT = re.compile(r"/\*.*?\*/")


@dataclass(frozen=True)
class Found:
    """A message, with the syntax node that raises or logs it."""

    node: Node
    kind: Kind
    text: str
    type: str = ""
    condition: str = ""
    trigger: str = ""


def _call(name: Node) -> Iterator[Found]:
    call = next((up for up in syntax.ancestors(name) if up.end_byte > name.end_byte), None)
    if call is None or call.type != "call_expression":
        return
    callee = syntax.source_of(call.child_by_field_name("function"))
    short = syntax.source_of(name)
    given = syntax.arguments(call)
    first = syntax.source_of(given[0]) if given else ""
    text, whole = syntax.streamed(call)
    if check := CHECK.fullmatch(short):
        yield from _check(check, call, text, whole)
    elif short.endswith("THROW"):
        yield Found(whole, "error", text, first if first.isidentifier() else "")
    elif whole != call and (_LOG.fullmatch(short) or _STREAMS.fullmatch(callee)):
        fatal = first == "FATAL" or not (short.isupper() or short == "Warning")
        yield Found(whole, "error" if fatal else "log", text)
    elif _TAKES_TEXT.fullmatch(short):
        yield from _from_arguments(call, call)


def _check(macro: re.Match[str], call: Node, text: str, whole: Node) -> Iterator[Found]:
    family, internal, suffix = macro.groups()
    listed = call.child_by_field_name("arguments")
    operands = _macro_arguments(listed) if listed else []
    error = operands.pop() if family == "TVM_FFI_" and not internal and len(operands) > 1 else ""
    if suffix in _OPERATORS and len(operands) == 2:
        condition = f" {_OPERATORS[suffix]} ".join(operands)
    else:
        condition = operands[0] if operands else ""
    if suffix == "NOTNULL":
        yield Found(whole, "error", f"Check not null: {condition}", error, trigger=condition)
    elif condition:
        trigger = (f"_{suffix}(" if suffix else "CHECK(") + ", ".join(operands)
        yield Found(whole, "check", text, error, condition, trigger)


def _macro_arguments(listed: Node) -> list[str]:
    """Split at the list's own commas, since an argument need not be a valid expression."""
    operands = [""]
    end = listed.start_byte
    for child in listed.children[1:-1]:
        if child.type == ",":
            operands.append("")
        else:
            operands[-1] += " " * (child.start_byte > end) + syntax.source_of(child)
        end = child.end_byte
    return [" ".join(_COMMENT.sub(" ", operand).split()) for operand in operands]


def _from_arguments(call: Node, whole: Node) -> Iterator[Found]:
    texts = [syntax.text_of(argument) for argument in syntax.arguments(call)]
    text = max(texts, key=len, default="")
    if text.replace(VARIABLE, "").strip():
        yield Found(whole, "error", _PLACEHOLDER.sub(VARIABLE, text))


def _throw(keyword: Node) -> Iterator[Found]:
    statement = keyword.parent
    if statement is not None and statement.type == "throw_statement":
        for call in statement.named_children:
            yield from _from_arguments(call, statement)


def _returned(keyword: Node) -> Iterator[Found]:
    """The message that a method returns, as the methods of schedule errors do."""
    statement = keyword.parent
    method = syntax.function_of(keyword).rpartition("::")[2]
    if statement and statement.named_children and _GIVES_ERROR.search(method):
        text = syntax.text_of(statement.named_children[0])
        yield Found(statement, "piece", _PLACEHOLDER.sub(VARIABLE, text))


def _stream(variable: Node) -> Iterator[Found]:
    """What was written to a string stream whose content then goes into an error."""
    outer = list(syntax.ancestors(variable))
    use = next((up for up in outer if up.type.endswith(("_statement", "declaration"))), None)
    method = syntax.function_of(variable).rpartition("::")[2]
    if use is None or not (
        _ABOUT_ERRORS.search(syntax.source_of(use)) or _GIVES_ERROR.search(method)
    ):
        return
    name = re.escape(variable.text or b"")
    for block in (up for up in outer if up.type == "compound_statement"):
        earlier = (block.text or b"")[: variable.start_byte - block.start_byte]
        declared = [found.end() for found in re.finditer(rb"stream\s[\w\s,]*?\b" + name, earlier)]
        if not declared:
            continue
        for write in re.compile(rb"\b(" + name + rb")\s*<<").finditer(earlier, declared[-1]):
            start, end = (block.start_byte + at for at in write.span(1))
            if head := block.descendant_for_byte_range(start, end):
                yield from _written(head)
        return


def _written(stream: Node) -> Iterator[Found]:
    """One write to a stream that gathers an error's text."""
    parent = stream.parent
    text, whole = syntax.streamed(
        parent if parent and parent.type == "qualified_identifier" else stream
    )
    if text:
        yield Found(whole, "piece", _PLACEHOLDER.sub(VARIABLE, text))


READERS = {
    "call": _call,
    "throw": _throw,
    "stream": _stream,
    "returned": _returned,
    "written": _written,
}
