"""Finds the values that a script feeds to its model, for a fix that needs them earlier."""

from dataclasses import dataclass

import libcst as cst

from runner.editing.flow import Expression
from runner.editing.script import Script
from runner.editing.tree import given
from runner.editing.tvm_calls import (
    TO_TENSOR,
    array_dtype,
    is_array,
    relay_inputs,
    stated_dtype,
)


@dataclass(frozen=True)
class FedInput:
    """A value that the script sets at run time."""

    value: Expression
    call: cst.Call | None
    """A ``set_input`` that would fail once the weight is no longer an input."""


def fed_value(script: Script, name: str) -> FedInput | None:
    for call in script.methods("set_input", "run"):
        if value := given(call, name):
            return FedInput(_on_host(script, value), None)
        if script.string(given(call, "key", 0)) == name and (value := given(call, "value", 1)):
            stands_alone = isinstance(script.parents[call], cst.Expr)
            return FedInput(_on_host(script, value), call if stands_alone else None)
    return None


def as_input(script: Script, value: Expression, name: str) -> str:
    """Code for a value, cast to its input's data type. Only the graph executor casts by itself."""
    variable = relay_inputs(script).get(name)
    dtype = stated_dtype(script, variable) or "float32"
    if variable and is_array(script, value) and array_dtype(script, value) != dtype:
        return f'{script.operand(value)}.astype("{dtype}")'
    return script.code(value)


def _on_host(script: Script, value: Expression) -> Expression:
    """The array before it is copied to a device, since a build needs no device."""
    upload = script.made_by(value, *TO_TENSOR)
    return upload.args[0].value if upload and upload.args else value


def make_available(script: Script, value: Expression, anchor: cst.CSTNode) -> bool:
    """Move up the assignments that a value needs, if they follow the anchor at its own level."""
    outer = [anchor, *script.ancestors(anchor)]
    late: dict[cst.BaseStatement, cst.CSTNode] = {}
    pending = [value]
    while pending:
        for name in script.variables(pending.pop()):
            binding = script.binding(name)
            if binding is None or binding is script.visible(name.value, anchor):
                continue
            line = script.statement(binding.site)
            siblings = [node for node in outer if script.parents.get(node) is script.parents[line]]
            if not isinstance(binding.site, cst.Assign) or not siblings or line in outer:
                return False
            if line not in late:
                late[line] = siblings[0]
                pending.append(binding.site.value)
    for line in sorted(late, key=script.span):
        if moved := script.whole_lines(line).strip():
            script.insert_before(late[line], moved)
            script.replace_lines(line, "")
    return True
