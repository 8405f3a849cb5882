"""Finds and edits the targets that a script names."""

import re

import libcst as cst

from runner.editing.script import Script
from runner.editing.tree import given
from runner.editing.tvm_calls import EXECUTOR, RELAX_BUILD, RELAY_BUILD, TIR_BUILD, target_of

TARGET_KIND = r"(?:llvm|cuda|nvptx|opencl|rocm|vulkan|metal|webgpu|hexagon|stackvm|c)"
HAS_OPTIONS = re.compile(rf"""["']{TARGET_KIND} +(?:--?[a-z]|m[a-z]+=)""")
COMPLAINT = re.compile(r"parsing target|Target creation|target string|Cannot recognize", re.I)
TARGET = ("tvm.target.Target", "tvm.target.create", "tvm.target.target.Target")
_KEYWORDS = ("target", "target_host", "host")


def target_strings(script: Script) -> list[cst.BaseString]:
    plain = (s for s in script.find(cst.BaseString) if not isinstance(s, cst.ConcatenatedString))
    found = (node for node in plain if HAS_OPTIONS.match(script.text(node).lstrip("f")))
    return [node for node in found if not _goes_elsewhere(script, node)]


def _goes_elsewhere(script: Script, node: cst.BaseString) -> bool:
    """Whether the string is printed, or is the command of a subprocess."""
    call = script.parents[script.parents[node]]
    is_printed = isinstance(call, cst.Call) and script.text(call.func) == "print"
    return is_printed or script.is_call(call, "subprocess.*", "os.*")


def is_given_as_target(script: Script, node: cst.CSTNode) -> bool:
    """Whether the node is the target in a call of TVM's that also takes a ``Target``."""
    arg = script.parents[node]
    call = script.parents[arg]
    if not isinstance(arg, cst.Arg) or arg.star or not isinstance(call, cst.Call):
        return False
    if arg.keyword:
        return arg.keyword.value in _KEYWORDS and script.is_call(call, "tvm.*")
    if script.is_call(call, *RELAY_BUILD, *RELAX_BUILD, *TIR_BUILD, *EXECUTOR):
        # Old code gives `tvm.build` the kernel's arguments before the target.
        return node is target_of(script, call) or call.args.index(arg) == 2
    devices = ("tvm.device", "tvm.device_from_target") if script.release >= (0, 26) else ()
    return script.is_call(call, *TARGET, *devices)


def edit_options(
    script: Script, strings: list[cst.BaseString], option: str, replacement: str | None
) -> bool:
    """Rename an option, or remove it with its value."""
    edits = script.edit_count
    for node in strings:
        pattern = option if replacement else rf"{option}(=[^\s\"']*)?"
        if (edited := re.sub(pattern, replacement or "", script.code(node))) != script.code(node):
            script.replace(node, edited)
    return script.edit_count > edits


def target_values(script: Script) -> list[cst.BaseExpression]:
    builds = script.calls(*RELAY_BUILD, *RELAX_BUILD, *TIR_BUILD, *EXECUTOR)
    named = [target_of(script, build) for build in builds]
    named += [given(call, "target", 0) for call in script.calls(*TARGET, "tvm.device")]
    named += script.calls("tvm.target.cuda", "tvm.target.rocm", "tvm.target.mali")
    values = (value for node in named for value in script.values(node))
    return list(dict.fromkeys(value for value in values if not script.is_call(value, *TARGET)))
