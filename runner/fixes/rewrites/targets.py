"""Rewrites of targets and devices."""

import re

import libcst as cst

from runner.editing.rules import Parameter
from runner.editing.script import Script
from runner.editing.targets import TARGET_KIND, edit_options, target_strings, target_values
from runner.editing.tree import called, receiver
from runner.editing.tvm_calls import quoted
from runner.fixes.registry import WORD, rule
from runner.upgrade.context import Upgrade
from runner.upgrade.rules.targets import target_options

_KINDS = {"gpu": "cuda", "nvidia": "cuda", "cpu": "llvm", "x86": "llvm", "cl": "opencl"}
_OPTION = Parameter(r"-{0,2}[a-z][\w-]*", "a target option's name", required=False)
_ACCELERATORS = ("cuda", "opencl", "vulkan", "metal", "rocm", "hexagon", "webgpu", "ext_dev")
_DEVICE_NAMES = {
    "gpu": "cuda",
    "nvptx": "cuda",
    "cl": "opencl",
    "mtl": "metal",
    "llvm": "cpu",
    "c": "cpu",
}
_DEVICE_TYPES = {2: "cuda", 4: "opencl", 7: "vulkan", 8: "metal", 10: "rocm"}
_DEVICE_MODULES = ("tvm", "tvm.runtime", "tvm.nd", "tvm.runtime.ndarray")


@rule(params={"old": _OPTION, "new": _OPTION})
def correct_target(script: Upgrade, old: str = "", new: str = "") -> None:
    """Fixes ``-target=``, ``-system-lib``, a missing dash or the kind ``gpu`` in a target string.
    With ``old``, renames that option to ``new``, or drops it.
    """
    if old:
        option, renamed = rf" --?{re.escape(old.lstrip('-'))}\b", new and f" -{new.lstrip('-')}"
        edit_options(script, target_strings(script), option, renamed)
        return
    target_options(script)
    for node in target_values(script):
        kind, space, options = script.string(node).strip().partition(" ")
        if kind and (fixed := _KINDS.get(kind.lower(), kind.lower())) != kind:
            script.replace(node, quoted(fixed + space + options))
    for node in target_strings(script):
        # "-mcpu skylake" and "mcpu=skylake" are both meant as "-mcpu=skylake".
        fixed = re.sub(r"( -m(?:cpu|triple|attr)) +(?=[\w+])", r"\1=", script.code(node))
        script.replace(node, re.sub(r" (?=[a-z][\w-]*=)", " -", fixed))


@rule(
    params={
        "new": Parameter(r"[a-z][\w .,=+/-]*", "a target string"),
        "old": Parameter(WORD.pattern, "a target kind", required=False),
    }
)
def replace_target(script: Script, new: str, old: str = "") -> None:
    """Changes the target, and the devices with it."""
    kind = new.split()[0]
    for node in target_values(script):
        maker = called(node) if script.is_call(node, "tvm.target.*") else ""
        was = {"mali": "opencl"}.get(maker, maker) or script.string(node).partition(" ")[0]
        is_wanted = was == old if old else re.fullmatch(TARGET_KIND, was) and was != kind
        if is_wanted:
            script.replace(node, quoted(new))
            if maker:
                script.wrap(node, "tvm.target.Target")
    _replace_devices(script, _device_of(kind), _device_of(old))


def _device_of(kind: str) -> str:
    return _DEVICE_NAMES.get(kind, kind)


def _replace_devices(script: Script, new: str, old: str) -> None:
    """Replace the device ``old``, or every other accelerator if ``old`` is empty.

    The script's device may never have matched its target.
    """

    def is_wrong(written: str) -> bool:
        device = _device_of(written)
        return device != new and (device == old if old else device in _ACCELERATORS)

    for call in script.find(cst.Call):
        owner = script.name(call.func).rpartition(".")[0]
        is_remote = script.made_by(receiver(call), "tvm.rpc.*") or any(
            called(session) == "request" for session in script.values(receiver(call))
        )
        if not is_remote and owner not in _DEVICE_MODULES:
            continue
        if called(call) in ("device", "context") and call.args:
            for value in script.values(call.args[0].value):
                named = script.literal(value)
                was = _DEVICE_TYPES.get(named, "") if isinstance(named, int) else str(named)
                if is_wrong(was.split(":")[0]) and script.code(value) == script.text(value):
                    script.replace(value, quoted(new))
        elif is_wrong(called(call)):
            if is_remote and isinstance(call.func, cst.Attribute):
                script.replace(call.func.attr, "cl" if new == "opencl" else new)
            else:
                script.replace(call.func, script.spell(f"tvm.{new}"))
                script.replacements.append(f"tvm.{new}")
