"""Repairs of a script's first lines: its imports and its encoding."""

import ast
import re

from matcher.diffs import split_lines
from matcher.source.names.dotted import is_tvm
from runner.editing.lexing import code_only, header_lines
from runner.editing.names import CONVENTIONAL, import_line, unbound_names
from runner.snippets.paste import Paste

_EXPORTED = re.compile(r"tvm\.(relay\.|runtime|IRModule|target\.|transform\.)|onnx\.")
_DECLARATION = re.compile(r"\A((?:[ \t\f]*(?:#.*)?\r?\n)??[ \t\f]*#.*?coding[:=][ \t]*)([-\w.]+)")


def future_imports(paste: Paste) -> None:
    """Moves a later cell's ``from __future__`` import to the top."""
    tree, lines = ast.parse(paste.text), split_lines(paste.text)
    body = tree.body[ast.get_docstring(tree) is not None :]
    while body and _is_future(body[0]):
        del body[0]
    if not (late := list(filter(_is_future, body))):
        return
    for node in reversed(late):
        first, last = node.lineno - 1, (node.end_lineno or node.lineno) - 1
        before = lines[first].encode()[: node.col_offset].decode()
        after = lines[last].encode()[node.end_col_offset :].decode()
        shares_its_line = before or after.lstrip().startswith(";")
        lines[first : last + 1] = [f"{before}pass{after}" if shares_its_line else after.lstrip()]
    lines = split_lines("".join(lines))
    at = header_lines(ast.parse("".join(lines)), lines)
    lines[at:at] = dict.fromkeys(f"{ast.unparse(node)}\n" for node in late)
    paste.edit("".join(lines), "Moved the `from __future__` import to the top.")


def _is_future(node: ast.stmt) -> bool:
    return isinstance(node, ast.ImportFrom) and node.module == "__future__"


def usual_imports(paste: Paste, only_tvm: bool = False) -> None:
    """Imports ``relay``, ``te``, ``np``, ``T``, ``R`` and other usual names."""
    source, asked_about = paste.text, paste.asked_about
    tree = ast.parse(source)
    code = code_only(source)
    missing = unbound_names(tree) - set(re.findall(r"name '(\w+)' is not defined", asked_about))
    targets = {name: CONVENTIONAL[name] for name in missing & CONVENTIONAL.keys()}
    if "import *" in code:  # It may bind any name that a module of TVM's or ONNX's exports.
        targets = {name: path for name, path in targets.items() if not _EXPORTED.match(path)}
    if "T" in targets and ("T.sblock" in code or "s_tir=" in code):
        targets["T"] = "tvm.script.tirx"
    if "runtime" in targets and "runtime.create(" in code:
        targets["runtime"] = "tvm.contrib.graph_executor"
    if "display" in missing:  # A notebook has it without an import.
        targets["display"] = "builtins.print"
    lines = [import_line(p, name) for name, p in targets.items() if is_tvm(p) or not only_tvm]
    if not re.search(r"(?m)^\s*(import|from) .*\btesting\b", code) and "testing" not in asked_about:
        used = (module for module in ("tvm", "relay") if f"{module}.testing." in code)
        lines += [f"import {CONVENTIONAL[module]}.testing" for module in used]
    if not lines:
        return
    lines.sort(key=lambda line: (line.startswith("from"), line))
    old = split_lines(source)
    at = header_lines(tree, old)
    gap = [] if re.match(r"import |from |\s*$", old[at]) else [""]
    added = "".join(f"{line}\n" for line in [*lines, *gap])
    paste.edit("".join([*old[:at], added, *old[at:]]), *(f"Added `{line}`." for line in lines))


def coding_line(paste: Paste) -> None:
    """Changes a ``coding:`` line to UTF-8, the script's real encoding, if it would be misread."""
    found = _DECLARATION.match(paste.text)
    if found and not _reads_as_utf8(paste.text, found[2].lower().replace("_", "-")):
        in_utf8 = f"{found[1]}utf-8{paste.text[found.end() :]}"
        paste.edit(in_utf8, "Made the `coding:` line say UTF-8, in which the snippet is saved.")


def _reads_as_utf8(text: str, encoding: str) -> bool:
    # Python cannot be asked: the bounded process may not open a codec's file.
    is_plain = encoding in ("ascii", "us-ascii", "latin-1", "latin1", "iso-8859-1")
    return encoding in ("utf-8", "utf8") or (is_plain and text.isascii())
