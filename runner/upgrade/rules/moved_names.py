"""The porting rule for full names and imports."""

import re
from collections.abc import Callable
from itertools import groupby

import libcst as cst

from matcher.source.names.dotted import is_tvm, is_under
from matcher.source.names.successors import Successor
from runner.editing.imports import Imported
from runner.editing.names import import_line
from runner.editing.script import Spelling
from runner.editing.tree import root_of
from runner.upgrade.context import Upgrade

Naming = Callable[[str], Successor]


def moved_names(script: Upgrade, successor: Naming | None = None) -> None:
    """Gives moved and renamed modules, classes and functions their new names.

    An import keeps the name that it binds, as in ``from tvm import tirx as tir``: other files may
    import that name from this one.
    """
    successor = successor or script.successor
    held = _move_imports(script, successor)
    for node, old in script.references:
        root = root_of(node)
        assert root
        if root.value in held or (new := _new_name(script, successor, node, old)) == old:
            continue
        # Through a variable, as after ``nd = tvm.nd``, only the rest of the name can change.
        start = successor(script.name(root)).name
        binding = None if script.imported(root) else script.binding(root)
        if binding and not isinstance(binding.site, cst.Assign):
            continue
        if binding and is_under(new, start):
            written = root.value + new.removeprefix(start)
        else:
            written = script.spell(new, node, successor(old).module)
        script.moved.add(node)
        if isinstance(script.parents[node], cst.Call | cst.Decorator):
            script.replacements.append(new)
        if written != script.text(node):
            script.replace(node, written)
            script.notes.append(f"Replaced the old `{script.text(node)}` with `{written}`.")
    for star in script.find(cst.ImportFrom):
        if isinstance(star.names, cst.ImportStar) and star.module and not star.relative:
            old = script.text(star.module)
            if (new := _new_name(script, successor, star, old)) != old:
                reason = f"It is now `{new}`, but some of its names moved. Import each by name."
                script.leave(star, old, reason)


def _new_name(script: Upgrade, successor: Naming, node: cst.CSTNode, old: str) -> str:
    """The new name, or the old one if it must stay.

    A name that must stay is listed for the user.
    """
    new = successor(old)
    if new.gone:
        script.leave(node, new.gone, new.reason, new.case)
    return new.name if new.name != old and script.may_change(node, old, new.name) else old


def _move_imports(script: Upgrade, successor: Naming) -> set[str]:
    """Update the imports.

    Returns the names bound by fallback imports, which may be either release's module.
    """
    held = set()
    for statement, group in groupby(script.imports, lambda item: item.statement):
        paths = {item: _new_name(script, successor, item.node, item.path) for item in group}
        for item, new in paths.items():
            if new != item.path:
                script.moved.add(item.node)
                shown = new.removeprefix("builtins.")
                script.notes.append(f"Replaced the old `{item.path}` with `{shown}`.")
                at = script.spellings.index(Spelling(statement, item.path, item.alias, item.target))
                target = new if item.target == item.path else successor(item.target).name
                script.spellings[at] = Spelling(statement, new, item.alias, target)
            elif item.target != "tvm" and successor(item.path).name != item.path:
                held.add(item.alias)
        if any(new != item.path for item, new in paths.items()):
            _rewrite_import(script, statement, paths)
    return held


def _rewrite_import(script: Upgrade, statement: cst.CSTNode, paths: dict[Imported, str]) -> None:
    lines = {item: _import_of(item, new) for item, new in paths.items()}
    start, *others = {line.partition("import ")[0] + "import " for line in lines.values()}
    module = getattr(statement, "module", None)
    if module and not others and start.startswith("from "):  # The layout can stay.
        script.replace(module, start.split()[1])
        for item, line in lines.items():
            if paths[item] != item.path:
                script.replace(item.node, line.removeprefix(start))
        return
    moved = [line for item, line in lines.items() if paths[item] != item.path]
    if kept := [script.text(item.node) for item, new in paths.items() if new == item.path]:
        start = f"from {script.text(module)} import" if module else "import"
        moved.insert(0, f"{start} {', '.join(' '.join(each.split()) for each in kept)}")
    own_line = isinstance(script.parents[statement], cst.SimpleStatementLine)
    between = f"\n{script.margin(script.statement(statement))}" if own_line else "; "
    comments = re.findall("#[^\r\n]*", script.text(statement)) if own_line else []
    parts = [part for line in moved for part in line.split("\n")]
    script.replace(statement, between.join([*comments, *dict.fromkeys(parts)]))


def _import_of(item: Imported, new: str) -> str:
    if new.startswith("builtins."):
        return f"{item.alias} = {new.removeprefix('builtins.')}"
    if item.target == item.path or not is_tvm(item.path):
        return import_line(new, item.alias)
    # ``import tvm.tir`` binds only ``tvm``, and ``import topi.nn`` only ``topi``.
    if item.target == "topi":
        return f"from tvm import topi\nimport {new}"
    return f"import {new}" if is_under(new, "tvm") else "import tvm"
