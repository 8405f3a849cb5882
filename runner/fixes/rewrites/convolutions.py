"""The rewrite of a convolution's missing attributes."""

import re

import libcst as cst

from runner.editing.flow import Expression
from runner.editing.script import Script
from runner.editing.tree import called, given
from runner.editing.tvm_calls import RELAY_VAR, shape_of
from runner.fixes.registry import rule

_PRINTED_CONV = re.compile(r"nn\.conv2d\(%[\w.]+, (%[\w.]+)(?![^\n;]*kernel_size)([^\n;]*)")


@rule(releases="<0.20")
def set_conv_attributes(script: Script) -> None:
    """Sets a convolution's ``kernel_size`` and ``channels`` from its weight's shape."""
    for call in script.calls(
        "tvm.relay*.conv[123]d", "tvm.relay*winograd_without_weight_transform"
    ):
        weight = given(call, "weight", 1)
        shift = int("winograd" in called(call))  # tile_size comes third.
        if shift:
            transform = script.made_by(weight, "tvm.relay*_weight_transform")
            weight = transform and given(transform, "weight", 0)
        unpacked = (script.text(script.value(arg.value) or arg) for arg in call.args if arg.star)
        if weight is None or any(re.search("kernel_size|channels", text) for text in unpacked):
            continue
        default = {"conv1d": "OIW", "conv3d": "OIDHW"}.get(called(call), "OIHW")
        layout = script.string(given(call, "kernel_layout", 9 + shift)) or default
        if sorted(layout) != sorted(default):
            continue
        spatial = [layout.index(axis) for axis in default[2:]]
        groups = given(call, "groups", 5 + shift)
        # A grouped weight's shape does not give the channels in one way for all layouts.
        if not given(call, "channels", 6 + shift) and (not groups or script.literal(groups) == 1):
            channels = _sizes(script, weight, [layout.index("O")], one=True)
            script.set_argument(call, "channels", 6 + shift, channels)
        if not given(call, "kernel_size", 7 + shift):
            script.set_argument(call, "kernel_size", 7 + shift, _sizes(script, weight, spatial))
    for text in script.find(cst.SimpleString):
        script.replace(text, _in_relay_text(script.text(text)))


def _sizes(script: Script, weight: Expression, axes: list[int], one: bool = False) -> str:
    variable = script.value(weight)
    is_variable = isinstance(variable, cst.Call) and script.is_call(variable, *RELAY_VAR)
    shape = (
        script.literal(shape_of(script, variable))
        if is_variable and isinstance(variable, cst.Call)
        else None
    )
    if isinstance(shape, tuple) and len(shape) > max(axes):
        sizes = tuple(shape[axis] for axis in axes)
        if all(isinstance(size, int) for size in sizes):
            return str(sizes[0] if one else sizes)
    inferred = f"{script.spell('tvm.relay.transform.InferTypeLocal')}({script.text(weight)})"
    return f"{inferred}.concrete_shape[{axes[0] if one else f'{axes[0]}:{axes[-1] + 1}'}]"


def _in_relay_text(text: str) -> str:
    def complete(call: re.Match[str]) -> str:
        shape = re.search(rf"{re.escape(call[1])}: Tensor\[\((\d+), (\d+), (\d+), (\d+)\)", text)
        named = re.search(r'kernel_layout=\\?"(\w+)', call[2])
        layout = named[1] if named else "OIHW"
        if not shape or sorted(layout) != sorted("OIHW"):
            return call[0]
        height, width = (shape[layout.index(axis) + 1] for axis in "HW")
        return f"{call[0].removesuffix(call[2])}, kernel_size=[{height}, {width}]{call[2]}"

    return _PRINTED_CONV.sub(complete, text)
