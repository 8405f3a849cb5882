"""Rewrites that choose the passes of a build."""

import re
import textwrap

import libcst as cst

from runner.editing.rules import Parameter
from runner.editing.script import Script
from runner.editing.tree import argument, elements, given
from runner.editing.tvm_calls import (
    EXECUTOR,
    MODULE,
    RELAX_BUILD,
    RELAY_BUILD,
    RELAY_FUNCTION,
    TIR_BUILD,
    module_of,
    quoted,
)
from runner.fixes.registry import CALL, rule

_PASS = Parameter(r"tvm(\.[A-Za-z_]\w*)*\.transform\.[A-Z]\w*", "a pass's full name")
_DEFAULT_LEVEL = "2"
_PASS_CONTEXT = ("tvm*.PassContext", "tvm.relay*.build_config")


@rule(params={"name": _PASS})
def apply_pass(script: Script, name: str) -> None:
    """Runs a pass on the module that is built."""
    if script.calls(f"*.{name.rpartition('.')[2]}"):
        return
    language = name.split(".")[1]
    builds = {"relay": (*RELAY_BUILD, *EXECUTOR), "relax": RELAX_BUILD}
    for build in script.calls(*builds.get(language, (*TIR_BUILD, *RELAX_BUILD))):
        if module := module_of(build):
            if script.made_by(module, *RELAY_FUNCTION):
                script.wrap(module, MODULE)
            script.replace(module, f"{script.spell(name)}()({script.code(module)})")


@rule()
def legalize_ops(script: Script) -> None:
    """Restores Relax's default pipeline, or else runs ``LegalizeOps``."""
    # These have no lowering of their own; they are first expressed by other operators.
    if re.search(r"batch_norm|tensor_to_shape", script.error.rpartition("CodeGenVM")[2]):
        apply_pass(script, "tvm.relax.transform.DecomposeOpsForInference")
    for build in script.calls(*RELAX_BUILD):
        pipeline = argument(build, "relax_pipeline") or argument(build, "pipeline")
        if pipeline is None:
            continue
        # The default pipeline legalizes, and runs the other passes that the VM needs.
        if not script.string(pipeline.value).startswith("default"):
            script.remove_item(pipeline, build.args)
    if script.result() == script.source:
        apply_pass(script, "tvm.relax.transform.LegalizeOps")


@rule(params={"name": Parameter(CALL.pattern, "a pass's name")})
def disable_pass(script: Script, name: str) -> None:
    """Adds a pass to ``disabled_pass`` on each ``PassContext``, adding one if there is none."""
    contexts = script.calls(*_PASS_CONTEXT)
    for context in contexts:
        current = given(context, "disabled_pass", 2)
        listed = elements(script.value(current))
        if name in map(script.string, listed):
            continue
        if listed:
            script.replace(listed[-1], f"{script.text(listed[-1])}, {quoted(name)}")
        else:
            is_empty = current is None or script.text(current) in ("[]", "()", "{}")
            others = "" if is_empty or current is None else f"*{script.operand(current)}, "
            script.set_argument(context, "disabled_pass", 2, f"[{others}{quoted(name)}]")
    if not contexts:
        _build_within(script, f"disabled_pass=[{quoted(name)}]")


@rule(params={"level": Parameter(r"[0-4]", "a level from 0 to 4")})
def set_opt_level(script: Script, level: str) -> None:
    """Sets ``opt_level`` on each ``PassContext``, adding one if there is none."""
    contexts = script.calls(*_PASS_CONTEXT)
    for context in contexts:
        current = given(context, "opt_level", 0)
        if isinstance(number := script.value(current), cst.Integer):
            script.replace(number, level)
        elif current or level != _DEFAULT_LEVEL:
            script.set_argument(context, "opt_level", 0, level)
    if not contexts and level != _DEFAULT_LEVEL:
        _build_within(script, f"opt_level={level}")


def _build_within(script: Script, settings: str) -> None:
    builds = script.calls(*RELAY_BUILD, *RELAX_BUILD, *TIR_BUILD) + script.methods("evaluate")
    for statement in dict.fromkeys(map(script.statement, builds)):
        margin, context = script.margin(statement), script.spell("tvm.transform.PassContext")
        body = textwrap.indent(script.whole_lines(statement), script.module.default_indent)
        script.replace_lines(statement, f"{margin}with {context}({settings}):\n{body}")
