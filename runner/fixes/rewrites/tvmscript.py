"""Rewrites that add a missing declaration to TVMScript."""

import re

import libcst as cst

from runner.editing.script import Script
from runner.editing.tree import called
from runner.editing.tvm_calls import mark_schedulable
from runner.fixes.registry import rule


@rule()
def declare_dataflow_outputs(script: Script) -> None:
    """Adds the variables that are used after a dataflow block to its ``R.output``."""
    for block in script.find(cst.With):
        opening, body = block.items[0].item, block.body
        function = script.enclosing(block, cst.FunctionDef)
        is_dataflow = script.is_call(opening, "tvm.script.relax.dataflow")
        if not is_dataflow or not function or not isinstance(body, cst.IndentedBlock):
            continue
        escaping = [
            name.value
            for name in script.variables(function)
            if script.span(name)[0] >= script.span(block)[1]
            and (binding := script.binding(name))
            and block in script.ancestors(binding.site)
        ]
        outputs = [call for call in script.find(cst.Call, block) if called(call) == "output"]
        declared = [script.text(arg.value) for call in outputs for arg in call.args]
        if set(escaping) <= set(declared):
            continue
        names = ", ".join(dict.fromkeys([*declared, *escaping]))
        output = f"{script.spell('tvm.script.relax.output')}({names})"
        if outputs:
            script.replace(outputs[-1], output)
        else:
            last = body.body[-1]
            script.replace_lines(last, f"{script.whole_lines(last)}{script.margin(last)}{output}\n")


@rule()
def declare_sizes(script: Script) -> None:
    """Declares the sizes that ``match_buffer`` uses."""
    undefined = re.search(r"Undefined variable: \w+|name '\w+' is not defined", script.error)
    for function in script.find(cst.FunctionDef) if undefined or not script.error else ():
        buffers = [c for c in script.find(cst.Call, function) if called(c) == "match_buffer"]
        shapes = [call.args[1].value for call in buffers if call.args[1:]]
        sizes = [
            name.value
            for shape in shapes
            for name in script.variables(shape)
            if script.binding(name) is None and not script.name(name)
        ]
        for size in dict.fromkeys(sizes):
            prefix = script.text(buffers[0].func).removesuffix("match_buffer")
            script.insert_before(buffers[0], f"{size} = {prefix}int32()")


@rule(releases=">=0.25")
def mark_s_tir(script: Script) -> None:
    """Puts ``s_tir=True`` on PrimFuncs that have blocks."""
    for function in script.find(cst.FunctionDef):
        if any(called(call) == "sblock" for call in script.find(cst.Call, function)):
            mark_schedulable(script, function)
