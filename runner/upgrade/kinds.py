"""Infer a value's package and its kind of TVM object, where the code proves them."""

import re

import libcst as cst

from matcher.source.names.dotted import is_tvm
from runner.editing.flow import Binding, Expression, Flow
from runner.editing.tree import called, elements, receiver

UNKNOWN = ""
_MADE_BY = {
    "scalar": r"tvm\.(te\.(size_)?var|(te|tirx?)\.const|tirx?\.(expr\.)?(Var|IntImm|FloatImm))",
    "variable": r"tvm\.relax\.(expr\.)?(Dataflow)?Var",
    "constant": r"tvm\.relax\.(expr\.)?const",
    "tensor": r"tvm\.(te\.(placeholder|compute|extern|scan)|topi\.(?!testing|utils).*)",
    "device": r"tvm\.(runtime\.)?(device|device_from_target|cpu|cuda|rocm|opencl|metal|vulkan)",
    "module": r"tvm\.((tirx?\.)?build|runtime\.load_module)",
    "target": r"tvm\.target\.((target\.)?Target(\.current)?|create|cuda|rocm)",
}
_EMITS = ("emit", "emit_te", "emit_output", "match_cast")
_KEEPS_ITEMS = ("list", "tuple", "enumerate", "zip", "reversed", "sorted")


def comes_from_tvm(flow: Flow, node: cst.CSTNode) -> bool:
    return packages_of(flow, node, set()) == {"tvm"}


def packages_of(flow: Flow, node: cst.CSTNode, seen: set[object]) -> set[str]:
    """The packages from which a value may come. A member, an item or a result counts as coming
    from where its owner does."""
    if node in seen:
        return set()
    seen.add(node)
    if bindings := flow.bindings(node):
        sources = [source for binding in bindings for source in _sources(flow, binding)]
    elif name := flow.name(node):
        return {"tvm" if is_tvm(name) else name.partition(".")[0]}
    elif isinstance(node, cst.Call):
        is_kept = flow.text(node.func) in _KEEPS_ITEMS
        sources = [arg.value for arg in node.args] if is_kept else [*flow.values(node)]
        sources = [node.func] if sources == [node] else sources
    elif isinstance(node, cst.Attribute | cst.Subscript):
        sources = [node.value]
    elif isinstance(node, cst.Name):
        own = flow.classes.get(node.value) or flow.functions.get(node.value)
        sources = [each.decorator for each in own.decorators[:1]] if own else []
    else:
        sources = [node.elt] if isinstance(node, cst.ListComp) else [*elements(node)]
    found = (packages_of(flow, each, seen) if each else {UNKNOWN} for each in sources or [None])
    return set().union(*found)


def _sources(flow: Flow, binding: Binding) -> list[cst.CSTNode | None]:
    site = binding.site
    if isinstance(site, cst.Param) and site.annotation:
        return [site.annotation.annotation]
    function, owner = flow.enclosing(site, cst.FunctionDef), flow.enclosing(site, cst.ClassDef)
    is_hook = function and re.match(r"visit_|transform_(module|function)$", function.name.value)
    if isinstance(site, cst.Param) and site.name.value != "self" and owner and is_hook:
        return [*(base.value for base in owner.bases), *(d.decorator for d in owner.decorators)]
    looped = site.iter if isinstance(site, cst.CompFor) else site
    values = [value for value in binding.values if flow.text(value) != "None"]
    return [*values] if binding.values else [looped if isinstance(looped, Expression) else None]


def kind_of(flow: Flow, node: Expression) -> str:
    """What every value that the node can have is; empty if that is not known."""
    kinds = {_kind_of_value(flow, each) for each in flow.values(node)}
    return kinds.pop() if len(kinds) == 1 and comes_from_tvm(flow, node) else ""


def _kind_of_value(flow: Flow, node: cst.CSTNode) -> str:
    if isinstance(node, cst.Call):
        if called(node) in _EMITS and flow.made_by(receiver(node), "tvm.relax*.BlockBuilder"):
            return "variable"
        name = flow.name(node.func)
        return next((kind for kind, made in _MADE_BY.items() if re.fullmatch(made, name)), "")
    binding = flow.binding(node)
    source = node.value if isinstance(node, cst.Subscript) else binding and binding.site
    source = source.iter if isinstance(source, cst.CompFor) else source
    return "variable" if isinstance(source, cst.Attribute) and source.attr.value == "params" else ""
