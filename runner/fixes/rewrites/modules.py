"""Rewrites that make a whole, typed module of a function."""

import re

import libcst as cst

from runner.editing.flow import Expression
from runner.editing.script import Script
from runner.editing.tree import elements, given
from runner.editing.tvm_calls import (
    EXECUTOR,
    MODULE,
    RELAX_BUILD,
    RELAY_BUILD,
    RELAY_FUNCTION,
    RELAY_VAR,
    dialect,
    module_of,
)
from runner.fixes.registry import rule

_FUNCTION_MEMBERS = ("body", "params", "checked_type", "ret_type")
_PASS = ("tvm*.transform.[A-Z]*",)
_INFER = "tvm.relay.transform.InferType"
_INFER_LOCAL = "tvm.relay.transform.InferTypeLocal"


@rule(releases="<0.20")
def bind_free_vars(script: Script) -> None:
    """Adds the variables that a function's body uses to its parameters."""
    for function in script.calls(*RELAY_FUNCTION):
        params, body = given(function, "params", 0), given(function, "body", 1)
        listed = script.value(params)
        if params is None or body is None or not isinstance(listed, cst.List | cst.Tuple):
            continue
        bound = {value for item in elements(listed) for value in script.values(item)}
        free = {v: name for v, name in _variables(script, body).items() if v not in bound}
        bindings = [script.visible(name, params) for name in free.values()]
        if free and all(b and b.values == (v,) for b, v in zip(bindings, free, strict=True)):
            kept = [script.text(item) for item in elements(listed)]
            script.replace(params, f"[{', '.join([*kept, *free.values()])}]")
        elif free or "free variables" in script.error:
            # Evaluating the body twice would make two sets of variables.
            name = script.code(body) if isinstance(body, cst.Name) else script.fresh("body")
            if not isinstance(body, cst.Name):
                script.insert_before(function, f"{name} = {script.code(body)}")
                script.replace(body, name)
            script.replace(params, f"{script.spell('tvm.relay.analysis.free_vars')}({name})")


def _variables(script: Script, body: Expression) -> dict[Expression, str]:
    """The ``relay.var`` calls that an expression uses, each with the name that it goes by."""
    found: dict[Expression, str] = {}
    pending, seen = [body], set()
    while pending:
        for node in script.find(cst.BaseExpression, pending.pop(0)):
            for value in script.values(node) if script.is_reference(node) else ():
                if script.is_call(value, *RELAY_VAR):
                    found.setdefault(value, script.text(node))
                elif (
                    value not in seen
                    and value is not node
                    and not script.is_call(value, *RELAY_FUNCTION)
                ):
                    seen.add(value)
                    pending.append(value)
    return dict(sorted(found.items(), key=lambda pair: script.span(pair[0])))


@rule()
def wrap_in_module(script: Script) -> None:
    """Wraps a function in an ``IRModule`` where it is given to a pass or a build."""
    for build in script.calls(*RELAY_BUILD, *EXECUTOR, *RELAX_BUILD):
        if (module := module_of(build)) and _is_bare(script, module):
            script.wrap(module, MODULE)
    for call in script.find(cst.Call):
        if call.args and script.made_by(call.func, *_PASS) and _is_bare(script, call.args[0].value):
            script.wrap(call.args[0].value, MODULE)
            if _used_as_function(script, call):
                script.replace(call, f'{script.code(call)}["main"]')


def _is_bare(script: Script, node: Expression) -> bool:
    value = script.value(node)
    is_main = isinstance(value, cst.Subscript) and _is_module(script, value.value)
    defined = value and script.functions.get(script.text(value))
    return bool(
        is_main or defined or script.made_by(node, *RELAY_FUNCTION) or dialect(script, node)
    )


def _used_as_function(script: Script, call: cst.Call) -> bool:
    uses = (n for n in script.find(cst.BaseExpression) if isinstance(n, cst.Name) or n is call)
    for use in uses:
        if script.value(use) is call:
            parent = script.parents[use]
            if isinstance(parent, cst.Attribute) and parent.attr.value in _FUNCTION_MEMBERS:
                return True
            if script.is_call(script.parents[parent], "*.from_expr"):
                return True
    return False


@rule(releases="<0.20")
def infer_types(script: Script) -> None:
    """Infers types before ``checked_type`` is read."""
    reads = [node for node in script.find(cst.Attribute) if node.attr.value == "checked_type"]
    inferred = set()
    for read in reads:
        root = _origin(script, read.value)
        if re.search(r"InferType|infer_type", script.text(script.value(root) or root)):
            continue
        if not isinstance(root, cst.Name) or not _is_module(script, root):
            script.replace(read, f"{script.spell(_INFER_LOCAL)}({script.code(read.value)})")
            script.replacements.append(_INFER_LOCAL)
            continue
        script.replacements.append(_INFER)
        typed = f"{script.spell(_INFER)}()({root.value})"
        binding = script.binding(root)
        # Assigning to a name from an outer scope would hide it.
        if binding is None or script.scopes(binding.site)[0] is not script.scopes(root)[0]:
            script.replace(root, typed)
        elif binding not in inferred:
            inferred.add(binding)
            script.insert_before(root, f"{root.value} = {typed}")


def _origin(script: Script, node: Expression) -> Expression:
    """``mod`` for ``mod["main"].body``, also when part of that has been given a name."""
    for _ in range(20):
        value = script.value(node)
        if not isinstance(value, cst.Attribute | cst.Subscript):
            break
        node = value.value
    return node


def _is_module(script: Script, node: Expression) -> bool:
    member = script.parents[node]
    return isinstance(member, cst.Subscript) and script.text(member.slice[0]).startswith(("'", '"'))
