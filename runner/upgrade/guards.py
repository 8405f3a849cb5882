"""Finds code that is written to work on several releases, and so uses old names on purpose."""

import re
from collections.abc import Iterator

import libcst as cst

from matcher.source.names.dotted import is_tvm
from runner.editing.flow import Flow
from runner.editing.tree import called

_GIVES_UP = re.compile(r"raise\b|(sys\.)?exit\(")


def find_guards(flow: Flow) -> dict[cst.CSTNode, cst.CSTNode]:
    """Each piece of such code, with the whole ``try`` or ``if`` that it is part of."""
    guards: dict[cst.CSTNode, cst.CSTNode] = {}
    for node in flow.find(cst.Try):
        guards |= dict.fromkeys(_guarded_by(flow, node), node)
    for item in flow.find(cst.WithItem):
        if re.search(r"\b(Import|ModuleNotFound|Attribute)Error\b", flow.text(item)):
            guards[flow.parents[item]] = flow.parents[item]
    return guards | {node: node for node in _release_tests(flow)}


def _guarded_by(flow: Flow, node: cst.Try) -> Iterator[cst.CSTNode]:
    handlers = [h for h in node.handlers if not _GIVES_UP.match(flow.text(h.body.body[-1]))]
    caught = [flow.text(handler.type) if handler.type else "" for handler in handlers]
    # An old name is an AttributeError, so a script may work with that caught.
    if any(re.search(r"^$|\b((Base)?Exception|AttributeError)\b", each) for each in caught):
        yield node
    elif any(re.search(r"\b(Import|ModuleNotFound)Error\b", each) for each in caught):
        yield from (*flow.find(cst.Import, node), *flow.find(cst.ImportFrom, node), *handlers)


def _release_tests(flow: Flow) -> Iterator[cst.CSTNode]:
    """``hasattr`` on TVM, and the branches that depend on it or on TVM's version."""
    lookups = [
        call
        for call in flow.find(cst.Call)
        if called(call) in ("hasattr", "getattr") and call.args
        if is_tvm(flow.name(call.args[0].value))
    ]
    yield from lookups
    probes: list[cst.CSTNode] = [c for c in lookups if called(c) == "hasattr" or len(c.args) > 2]
    versions = (node for node in flow.find(cst.Attribute) if node.attr.value == "__version__")
    probes += [node for node in versions if is_tvm(flow.name(node))]
    followed = set()
    for probe in probes:  # The list grows: each use of a variable that holds a probe is added.
        inner = probe
        for outer in flow.ancestors(probe):
            if getattr(outer, "test", None) is inner or isinstance(outer, cst.BooleanOperation):
                yield outer
            inner = outer
        holder = _holder(flow, probe)
        if holder and holder not in followed:
            followed.add(holder)
            probes += [n for n in flow.variables() if n.value == holder]


def _holder(flow: Flow, node: cst.CSTNode) -> str:
    """The variable that is set from the node, or the function that returns it."""
    if assignment := flow.enclosing(node, cst.Assign):
        return flow.text(assignment.targets[0].target)
    function = flow.enclosing(node, cst.Return) and flow.enclosing(node, cst.FunctionDef)
    return function.name.value if function else ""
