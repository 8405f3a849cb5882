"""The rewrite of TE schedules, which TVM 0.20 removed."""

import re

import libcst as cst

from runner.editing.script import Script
from runner.editing.tree import argument, given
from runner.editing.tvm_calls import module_of
from runner.fixes.registry import rule

_CREATE = "tvm.te.create_prim_func"
_NOTE = "# TE schedule steps have no effect on a PrimFunc; redo them on a TIR Schedule for speed."


@rule()
def schedule_to_prim_func(script: Script) -> None:
    """Builds with ``te.create_prim_func``, and comments out the schedule, so the kernel is
    slower.
    """
    schedules = script.calls("tvm.te.create_schedule", "tvm.create_schedule")
    consumed = set()
    for call in script.calls("tvm.build", "tvm.lower") if schedules else ():
        schedule, tensors = module_of(call) or given(call, "inp"), argument(call, "args", 1)
        if schedule is None or tensors is None or not set(script.values(schedule)) & {*schedules}:
            continue
        consumed |= set(script.find(cst.CSTNode, schedule))
        function = f"{script.spell(_CREATE)}({script.code(tensors.value)})"
        if name := given(call, "name"):
            function += f'.with_attr("global_symbol", {script.code(name)})'
        if script.is_call(call, "tvm.build"):
            target = given(call, "target", 2)
            rest = f", target={script.code(target)}" if target else ""
            function = f"{script.code(call.func)}({function}{rest})"
        script.replace(call, function)
        script.replacements.append(_CREATE)
    if not consumed:
        return
    uses = [
        name
        for name in script.variables()
        if name not in consumed and script.value(name) in schedules
    ]
    steps = [
        script.statement(n)
        for n in uses
        if isinstance(script.parents[n], cst.Subscript | cst.Attribute)
    ]
    steps = sorted(set(steps), key=script.span)
    for step in steps:
        margin = script.margin(step)
        lines = re.sub(rf"(?m)^{margin}(?=.)", f"{margin}# ", script.whole_lines(step))
        siblings = list(getattr(script.parents[step], "body", ()))
        emptied = set(siblings) <= set(steps) and step is siblings[-1]
        note = f"{margin}{_NOTE}\n" if step is steps[0] else ""
        script.replace_lines(step, note + lines + (f"{margin}pass\n" if emptied else ""))
    passed_on = any(script.statement(name) not in steps for name in uses)
    for schedule in set(schedules) - consumed:
        if isinstance(script.parents[schedule], cst.Assign) and not passed_on:
            script.remove(script.parents[schedule])
        else:
            script.replace(schedule, "None")
