"""The rewrite that makes a model's weights known to its build."""

import re

import libcst as cst

from runner.editing.flow import Expression
from runner.editing.rules import Parameter
from runner.editing.script import Script
from runner.editing.tree import called, elements, given
from runner.editing.tvm_calls import (
    PLACEHOLDER,
    RELAY_BUILD,
    RELAY_FUNCTION,
    RELAY_VAR,
    module_of,
    quoted,
    relay_inputs,
    shape_of,
    stated_dtype,
)
from runner.fixes.fed_inputs import as_input, fed_value, make_available
from runner.fixes.registry import rule

_MODELS = ("tvm.relay.frontend.*", "tvm.relay.testing.*")
_PRINTED_WEIGHT = re.compile(r"(?:conv\dd\(%\w+, |winograd_weight_transform\()%([A-Za-z_][\w.]*)")
_RANDOM = f"{PLACEHOLDER} random values stand in for the trained weights; put yours here."
_FROM_MODULE = """\
{note}
{name} = {{
    var.name_hint: {random}(-1, 1, var.checked_type.concrete_shape).astype(var.checked_type.dtype)
    for var in {infer}()({module})["main"].params{chosen}
}}"""


@rule(
    params={"weights": Parameter(r"[\w.:/ ,-]+", "names with commas between", required=False)},
    releases="<0.20",
)
def bind_params(script: Script, weights: str = "") -> None:
    """Passes convolution weights as ``params``: the script's own values if it has them, else
    placeholders. Corrects a misspelt key.
    """
    names = [name.strip() for name in weights.split(",")] if weights else _weight_names(script)
    for build in script.calls(*RELAY_BUILD) if names != [] else ():
        position = 3 if called(build) == "compile" else None
        passed = given(build, "params", position)
        keys = _keys(script, passed)
        if passed is None or keys == {}:
            code = _unused_params(script, build, names) or _define(script, build, names)
            script.set_argument(build, "params", position, code)
            continue
        missing = [name for name in names or () if name not in (keys or ())]
        # TVM silently ignores a key that names no input.
        strays = [node for key, node in (keys or {}).items() if key not in relay_inputs(script)]
        if len(strays) == len(missing):
            for stray, name in zip(strays, missing, strict=True):
                script.replace(stray, quoted(name) if script.is_reference(stray) else name)
        elif missing:
            added = _define(script, build, missing)
            script.replace(passed, f"{{**{added}, **{script.operand(passed)}}}")


def _weight_names(script: Script) -> list[str] | None:
    """The inputs that reach a convolution as its weight; None if only a run can name them."""
    convolutions = script.calls("tvm.relay*.*conv[123]d*")
    transforms = [call for call in convolutions if "winograd_weight" in called(call)]
    pending = [given(call, "weight", int(call not in transforms)) for call in convolutions]
    names = _PRINTED_WEIGHT.findall(script.source)
    if not names and not any(pending) and script.calls(*_MODELS):
        return None
    seen = set()
    while pending:
        for value in script.values(pending.pop(0)):
            if value in seen:
                continue
            seen.add(value)
            if isinstance(value, cst.BinaryOperation):
                pending += [value.left, value.right]
            elif isinstance(value, cst.Call) and script.is_call(value, *RELAY_VAR):
                names += map(script.string, script.values(given(value, "name_hint", 0)))
            elif isinstance(value, cst.Call) and script.is_call(value, "tvm.relay.*"):
                pending += [] if called(value) == "const" else [arg.value for arg in value.args]
            elif isinstance(value, cst.Subscript | cst.Attribute) or script.binding(value):
                names += [] if script.name(value) else [""]
    return list(dict.fromkeys(names)) if all(names) else None


def _keys(script: Script, node: Expression | None) -> dict[str, Expression] | None:
    """A dict's keys, each with the node that writes it; None if they cannot be read."""
    mapping = script.value(node)
    if isinstance(mapping, cst.Call) and script.text(mapping.func) == "dict":
        written: list[Expression | None] = [arg.keyword for arg in mapping.args]
    elif isinstance(mapping, cst.Dict):
        written = [getattr(item, "key", None) for item in mapping.elements]
    else:
        return {} if mapping and script.text(mapping) == "None" else None
    for target in (assigned.target for assigned in script.find(cst.AssignTarget)):
        if isinstance(target, cst.Subscript) and script.value(target.value) is mapping:
            written.append(getattr(target.slice[0].slice, "value", None))
    keys = {
        (script.string(key) if script.is_reference(key) else script.text(key)): key
        for key in filter(None, written)
    }
    return keys if len(keys) == len(written) else None


def _unused_params(script: Script, build: cst.Call, names: list[str] | None) -> str:
    """A variable that already holds the weights, but is not passed to the build."""
    for assignment in script.find(cst.Assign):
        target: Expression = assignment.targets[0].target
        if len(pair := elements(target)) == 2:
            target = pair[1]
            fits = script.is_call(assignment.value, *_MODELS) or "param" in script.text(target)
        else:
            keys = set(_keys(script, assignment.value) or ())
            # A dict that holds every input holds the data too, not only the weights.
            fits = bool(names) and set(names or ()) <= keys < relay_inputs(script).keys()
        if fits and script.visible(script.text(target), build):
            return script.text(target)
    return ""


def _define(script: Script, build: cst.Call, names: list[str] | None) -> str:
    """Put a dict of these weights before the build; with no names, of every input but the first."""
    variable = script.fresh("weights")
    anchor: cst.CSTNode = script.statement(build)
    module = module_of(build)
    entries = [_entry(script, anchor, name) for name in names or ()]
    if names and all(entries):
        script.insert_before(anchor, f"{variable} = {{\n{''.join(entries)}}}")
    elif module:
        code = script.code(module)
        if script.made_by(module, *RELAY_FUNCTION):
            code = f"{script.spell('tvm.IRModule')}.from_expr({code})"
        chosen = f"\n    if var.name_hint in [{', '.join(map(quoted, names))}]" if names else "[1:]"
        definition = _FROM_MODULE.format(
            note=_RANDOM,
            name=variable,
            random=script.spell("numpy.random.uniform"),
            infer=script.spell("tvm.relay.transform.InferType"),
            module=code,
            chosen=chosen,
        )
        script.insert_before(anchor, definition)
    for name in names or ():
        if (fed := fed_value(script, name)) and fed.call:
            script.remove(script.parents[fed.call])
    return variable


def _entry(script: Script, anchor: cst.CSTNode, name: str) -> str:
    variable = relay_inputs(script).get(name)
    dtype = stated_dtype(script, variable) or "float32"
    if (fed := fed_value(script, name)) and make_available(script, fed.value, anchor):
        return f"    {quoted(name)}: {as_input(script, fed.value, name)},\n"
    shape = shape_of(script, variable) if variable else None
    if shape is None:
        return ""
    size = script.literal(shape)
    used = script.variables(shape)
    if all(script.visible(item.value, anchor) is script.binding(item) for item in used):
        written = script.text(shape)
    elif isinstance(size, tuple) and all(isinstance(number, int) for number in size):
        written = str(size)
    else:
        return ""
    random = f"{script.spell('numpy.random.uniform')}(-1, 1, {written})"
    return f'    {_RANDOM}\n    {quoted(name)}: {random}.astype("{dtype}"),\n'
