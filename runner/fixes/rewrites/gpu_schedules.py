"""Rewrites that bind the loops of a GPU build to threads."""

import re

import libcst as cst

from matcher.source.names.renames import name_in
from runner.editing.flow import Expression
from runner.editing.releases import LAST_WITH_RELAY
from runner.editing.script import Script
from runner.editing.tree import argument, called, given
from runner.editing.tvm_calls import MODULE, RELAX_BUILD, TIR_BUILD, module_of, target_of
from runner.fixes.registry import COUNT, rule

_BIND = """\
# Bind each stage that is a kernel of its own (attach_type 1) and has no threads yet.
for {stage} in {schedule}.stages:
    {marked} = {stage}.iter_var_attrs
    if not isinstance({stage}.op, {te}.ComputeOp) or {stage}.attach_type != 1:
        continue
    if all(mark.bind_thread is None for _, mark in {marked}.items()):
        {axes} = [a for a in {stage}.leaf_iter_vars if a.iter_type == a.DataPar]
        {axes} = [a for a in {axes} if a not in {marked}]
        {block}, {thread} = {stage}.split({stage}.fuse(*{axes}), factor={threads})
        {stage}.bind({block}, {te}.thread_axis("blockIdx.x"))
        {stage}.bind({thread}, {te}.thread_axis("threadIdx.x"))"""
_CPU = {"llvm", "c", "stackvm", "arm_cpu"}


@rule(params={"threads": COUNT})
def bind_threads(script: Script, threads: str = "64") -> None:
    """Binds each unbound TE stage to GPU blocks of ``threads`` threads (default 64)."""
    for build, module, target in _gpu_builds(script):
        if not _is_te_schedule(script, module):
            _schedule_for_gpu(script, build, module, target)
            continue
        schedule = script.code(module)
        if not isinstance(module, cst.Name):
            schedule = script.fresh("schedule")
            script.insert_before(build, f"{schedule} = {script.code(module)}")
            script.replace(module, schedule)
        names = {
            name: script.fresh(name) for name in ("stage", "marked", "axes", "block", "thread")
        }
        loop = _BIND.format(schedule=schedule, te=script.spell("tvm.te"), threads=threads, **names)
        script.insert_before(build, loop)


@rule()
def default_gpu_schedule(script: Script) -> None:
    """Runs ``DefaultGPUSchedule``, or DLight's fallback where that pass does not work."""
    for build, module, target in _gpu_builds(script):
        _schedule_for_gpu(script, build, module, target)


def _schedule_for_gpu(
    script: Script, build: cst.Call, module: Expression, target: Expression | None
) -> None:
    code, tensors = script.code(module), argument(build, "args", 1)
    from_te = _is_te_schedule(script, module)
    if from_te and tensors:
        code = f"{script.spell('tvm.te.create_prim_func')}({script.code(tensors.value)})"
    if from_te or _is_prim_func(script, module):
        code = f"{script.spell(MODULE)}({code})"
    elif script.is_call(build, *RELAX_BUILD) and re.search(r"\brelax\b", script.source):
        code = f"{script.spell('tvm.relax.transform.LegalizeOps')}()({code})"
    scheduled = script.fresh("scheduled")
    lines = f"{scheduled} = {_scheduling_pass(script, target)}({code})"
    if target:
        scope = script.code(target)
        if not script.made_by(target, "tvm.target.*"):
            scope = f"{script.spell('tvm.target.Target')}({scope})"
        lines = f"with {scope}:\n{script.module.default_indent}{lines}"
    script.insert_before(build, lines)
    script.replace(module, scheduled)
    if from_te and tensors:
        script.replace(tensors.value, "None")


def _scheduling_pass(script: Script, target: Expression | None) -> str:
    # DefaultGPUSchedule skips OpenCL and Vulkan in 0.19, and in 0.27 it fails on functions with
    # intermediate buffers. DLight's fallback rule has neither fault.
    kinds = _kinds(script, target)
    if kinds and kinds <= {"cuda", "metal", "rocm", "webgpu"} and script.release <= LAST_WITH_RELAY:
        return f"{script.spell('tvm.tir.transform.DefaultGPUSchedule')}()"
    dlight = script.spell(name_in(script.release, "tvm.dlight"))
    return f"{dlight}.ApplyDefaultSchedule({dlight}.gpu.Fallback())"


def _kinds(script: Script, target: Expression | None) -> set[str]:
    """The kinds that a target can have; an empty string stands for one that is not known."""
    made = script.made_by(target, "tvm.target.Target", "tvm.target.create")
    names = script.values(given(made, "target", 0) if made else target)
    return {script.string(name).partition(" ")[0] or called(name) for name in names}


def _gpu_builds(script: Script) -> list[tuple[cst.Call, Expression, Expression | None]]:
    found = []
    for build in script.calls(*RELAX_BUILD, *TIR_BUILD):
        module, target = module_of(build), target_of(script, build)
        on_gpu = _kinds(script, target) - _CPU if target else script.calls("tvm.target.*")
        if module and on_gpu:
            found.append((build, module, target))
    return found


def _is_te_schedule(script: Script, module: Expression) -> bool:
    return script.made_by(module, "tvm*.create_schedule") is not None


def _is_prim_func(script: Script, module: Expression) -> bool:
    value = script.value(module) or module
    while (
        isinstance(value, cst.Call)
        and isinstance(value.func, cst.Attribute)
        and value.func.attr.value.startswith("with_attr")
    ):
        value = script.value(value.func.value) or module
    defined = script.functions.get(script.text(value))
    return bool(
        defined
        or isinstance(value, cst.Subscript)
        or script.is_call(value, "tvm.te.create_prim_func")
    )
