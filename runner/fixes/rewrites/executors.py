"""Rewrites of how a Relay model is loaded and run."""

import re

import libcst as cst

from runner.editing.script import Script
from runner.editing.tree import argument, called, elements, given, receiver
from runner.editing.tvm_calls import EXECUTOR, GRAPH_BUILD, MODULE, RELAY_FUNCTION, module_of
from runner.fixes.fed_inputs import as_input
from runner.fixes.registry import rule

_COMPILE = "tvm.relay.vm.compile"
_MACHINE = "tvm.runtime.vm.VirtualMachine"
_GRAPH_MODULE = ("tvm.contrib.*.GraphModule", "tvm.contrib.graph_*.create")


@rule(releases="<0.20")
def call_module_factory(script: Script) -> None:
    """Passes ``lib["default"](device)`` to ``GraphModule``."""
    devices = script.calls("tvm.cpu", "tvm.cuda", "tvm.opencl", "tvm.device")
    for call in script.calls("tvm.contrib.*.GraphModule"):
        library = given(call, "module", 0)
        value = script.value(library)
        is_factory = isinstance(value, cst.Subscript)
        if library and (is_factory or script.made_by(library, *GRAPH_BUILD, "*.load_module")):
            device = script.text(devices[0]) if devices else f"{script.spell('tvm.cpu')}()"
            lookup = "" if is_factory else '["default"]'
            script.replace(library, f"{script.operand(library)}{lookup}({device})")


@rule(releases="<0.20")
def use_vm_executor(script: Script) -> None:
    """Builds with ``relay.vm.compile``, and ports ``set_input``, ``run`` and ``get_output``."""
    for call in script.calls(*EXECUTOR):
        if script.string(given(call, "kind", 0)) in ("graph", "aot"):
            script.set_argument(call, "kind", 0, '"vm"')
            script.replacements.append(_COMPILE)
    for build in script.calls(*GRAPH_BUILD):
        script.replace(build.func, script.spell(_COMPILE))
        script.replacements.append(_COMPILE)
        if (module := module_of(build)) and script.made_by(module, *RELAY_FUNCTION):
            script.wrap(module, MODULE)
        for arg in build.args:
            if arg.keyword and arg.keyword.value in ("executor", "runtime", "mod_name"):
                script.remove_item(arg, build.args)
            elif arg.keyword and arg.keyword.value == "ir_mod":
                script.replace(arg.keyword, "mod")
        if isinstance(assignment := script.parents[build], cst.Assign):
            target = assignment.targets[0].target
            if len(parts := elements(target)) == 3:  # graph, lib, params
                script.replace(target, script.text(parts[1]))
    if script.calls(*GRAPH_BUILD):
        for call in script.calls(*_GRAPH_MODULE):
            _run_on_vm(script, call)
    for call in script.methods("export_library"):
        if (library := receiver(call)) and script.made_by(library, *GRAPH_BUILD):
            script.replace(library, f"{script.code(library)}.mod")


def _run_on_vm(script: Script, creation: cst.Call) -> None:
    if called(creation) == "create":
        library, device = given(creation, "libmod", 1), given(creation, "device", 2)
    else:  # GraphModule(lib["default"](device))
        factory = script.value(given(creation, "module", 0))
        if not isinstance(factory, cst.Call) or not isinstance(factory.func, cst.Subscript):
            return
        library, device = factory.func.value, given(factory, "device", 0)
        if isinstance(script.parents[factory], cst.Assign):
            script.remove(script.parents[factory])
    if library is None or device is None:
        return
    script.replace(
        creation, f"{script.spell(_MACHINE)}({script.code(library)}, {script.code(device)})"
    )
    uses = script.methods("set_input", "run", "get_output", "get_num_outputs")
    uses = [call for call in uses if creation in script.values(receiver(call))]
    feed = _collect_inputs(script, creation, [c for c in uses if called(c) == "set_input"])
    for call in uses:
        machine = script.code(receiver(call) or call)
        if called(call) == "run":
            listed = ", ".join(['"main"', *feed, *_arguments(script, call)])
            script.replace(call, f"{machine}.invoke_stateful({listed})")
        elif called(call) == "get_num_outputs":
            script.replace(call, f"len({machine}.get_outputs())")
        elif called(call) == "get_output" and (index := given(call, "index", 0)):
            out = given(call, "out", 1)
            copy = f".copyto({script.code(out)})" if out else ""
            script.replace(call, f"{machine}.get_outputs()[{script.code(index)}]{copy}")


def _collect_inputs(script: Script, creation: cst.Call, setters: list[cst.Call]) -> list[str]:
    """Collect the inputs in a dict, since the VM takes them all at once.

    Returns the code that passes the dict.
    """
    if not setters:
        return []
    feed = script.fresh("inputs")
    script.insert_before(creation, f"{feed} = {{}}")
    for call in setters:
        key, value = given(call, "key", 0), given(call, "value", 1)
        arguments = ", ".join(_arguments(script, call))
        if key and value:
            converted = as_input(script, value, script.string(key))
            script.replace(call, f"{feed}[{script.code(key)}] = {converted}")
        elif re.fullmatch(r"\*\*\w*params\w*", arguments) and _binds(script):
            script.remove(script.parents[call])
        else:
            script.replace(call, f"{feed}.update({arguments})")
    by_position = any(isinstance(script.literal(given(c, "key", 0)), int) for c in setters)
    return [f"*[{feed}[index] for index in sorted({feed})]" if by_position else f"**{feed}"]


def _arguments(script: Script, call: cst.Call) -> list[str]:
    return [
        f"{arg.keyword.value}={as_input(script, arg.value, arg.keyword.value)}"
        if arg.keyword
        else f"{arg.star}{script.code(arg.value)}"
        for arg in call.args
    ]


def _binds(script: Script) -> bool:
    """Whether the weights are in the executable, or were only ever the build's own result."""
    builds = script.calls(*GRAPH_BUILD)
    unpacked = any(
        isinstance(up := script.parents[build], cst.Assign) and elements(up.targets[0].target)
        for build in builds
    )
    return unpacked or any(argument(build, "params") for build in builds)
