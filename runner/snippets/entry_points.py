"""Repairs of a script that defines its work, but does not start it."""

import ast
import re
from collections.abc import Container

from runner.editing.names import unbound_names
from runner.snippets.paste import Paste

_ENTRY = re.compile(r"test|main$|repro")
_RUNNER = re.compile(
    r"(?m)^([ \t]*)(?:sys\.exit\()?(?:tvm\.testing|pytest)\.main\((?:[^()\n]*)\)\)?(?=[ \t]*\r?$)"
)
_WORK = re.compile(r"\b(?:build|compile|lower|create_executor|main)$")


def tvmscript_build(paste: Paste) -> None:
    """Adds a build to a printed TVMScript module.

    A printed module only defines itself, and most errors come when it is built.
    """
    source, target = paste.text, paste.target
    tree = ast.parse(source)
    last = tree.body[-1]
    if not isinstance(last, ast.ClassDef | ast.FunctionDef):
        return
    if not any(re.search(r"ir_module|prim_func", ast.unparse(d)) for d in last.decorator_list):
        return
    if target is None and "T" not in unbound_names(tree) and "R" not in unbound_names(tree):
        return
    target = target or ("cuda" if "threadIdx" in source else "llvm")
    build = "relax.build" if "R.function" in source else "tvm.build"
    built = f"{source.rstrip()}\n\n\n{build}({last.name}, target={target!r})\n"
    paste.edit(built, f"Added a build of `{last.name}` for `{target}`.")


def entry_point(paste: Paste) -> None:
    """Calls a ``main`` or ``test_*`` that nothing calls, if it needs no arguments and the script
    builds nothing else.

    Without a call, such a script would pass without running.
    A test runner is replaced with plain calls, since it would load the file again, without our call
    recording.
    """
    source = paste.text
    tree = ast.parse(source)
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    functions = {node.name: node for node in tree.body if isinstance(node, ast.FunctionDef)}
    entries = [name for name in functions if _ENTRY.match(name) and name not in used]
    names = [name for name in entries if _can_be_called(functions[name])]
    if not names:
        return
    said = [f"Added a call to `{name}()`." for name in names]
    script = [node for node in tree.body if not isinstance(node, ast.FunctionDef | ast.ClassDef)]
    if runner := _RUNNER.search(source):
        if names != entries:
            return
        calls = "\n".join(f"{runner[1]}{name}()" for name in names)
        paste.edit(source.replace(runner[0], calls, 1), "Took out the test runner.", *said)
    elif not any(_does_the_work(node, functions) for each in script for node in ast.walk(each)):
        paste.edit(source.rstrip() + "\n\n\n" + "".join(f"{name}()\n" for name in names), *said)


def _can_be_called(function: ast.FunctionDef) -> bool:
    marks_only = all("requires_" in ast.unparse(each) for each in function.decorator_list)
    return marks_only and len(function.args.args) == len(function.args.defaults)


def _does_the_work(node: ast.AST, functions: Container[str]) -> bool:
    if not isinstance(node, ast.Call):
        return False
    called = ast.unparse(node.func)
    return called in functions or bool(_WORK.search(called))
