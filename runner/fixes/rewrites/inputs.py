"""Rewrites of a model's inputs: their types, names and shapes."""

import difflib
import re

import libcst as cst

from matcher.source.names.renames import name_in
from runner.editing.flow import Expression
from runner.editing.script import Script
from runner.editing.tree import called, elements, given
from runner.editing.tvm_calls import (
    PLACEHOLDER,
    RELAY_VAR,
    TIR_BUILD,
    TO_TENSOR,
    array_dtype,
    is_array,
    quoted,
    relay_inputs,
    shape_of,
    stated_dtype,
)
from runner.fixes.registry import COUNT, rule

_INPUTS = (
    *RELAY_VAR,
    "tvm*.placeholder",
    "tvm.relax.Var",
    "tvm.script.*.Tensor",
    "tvm.script.*uffer",
)
_BUILT = (*TIR_BUILD, "tvm.compile", "tvm.*.load_module", "tvm.get_global_func")
_UNKNOWN = ("tvm.relay.Any", "tvm.tir.Any", "tvm.te.var", "tvm.te.size_var", "tvm.tir.*Var")


@rule()
def cast_input(script: Script) -> None:
    """Casts arrays to the type that the model declares."""
    expected = re.findall(r"expected (?:to be )?(b?float\d+|u?int\d+)", script.error)
    declared = [stated_dtype(script, call) or "float32" for call in script.calls(*_INPUTS)]
    wanted = [*expected, *declared] or ["float32"]
    arrays = [call.args[0].value for call in script.calls(*TO_TENSOR) if call.args]
    for call in script.find(cst.Call):
        if called(call) in ("run", "invoke") or called(script.value(call.func)) == "evaluate":
            arrays += [arg.value for arg in call.args if is_array(script, arg.value)]
    for array in arrays:
        if (dtype := array_dtype(script, array)) not in wanted:
            alike = (other for other in wanted if ("int" in other) == ("int" in dtype))
            script.replace(array, f'{script.operand(array)}.astype("{next(alike, wanted[0])}")')


@rule()
def wrap_array(script: Script) -> None:
    """Copies NumPy arguments of a built function to tensors, and the result back."""
    to_tensor = name_in(script.release, "tvm.nd.array")
    for call in script.find(cst.Call):
        if not _is_built(script, script.value(call.func)):
            continue
        for arg in call.args:
            if arg.star or not is_array(script, arg.value):
                continue
            # A kernel writes to its last argument, and the script will read the result there.
            is_output = arg is call.args[-1] and isinstance(script.parents[call], cst.Expr)
            if is_output and isinstance(arg.value, cst.Name):
                _copy_back(script, arg.value, script.spell(to_tensor))
            else:
                script.wrap(arg.value, to_tensor)


def _is_built(script: Script, function: Expression | None) -> bool:
    looked_up = called(function) in ("time_evaluator", "get_function")
    return looked_up or isinstance(function, cst.Subscript) or script.is_call(function, *_BUILT)


def _copy_back(script: Script, array: cst.Name, to_tensor: str) -> None:
    tensor, call = script.fresh(f"{array.value}_tvm"), script.statement(array)
    script.replace(array, tensor)
    before = f"{script.margin(call)}{tensor} = {to_tensor}({array.value})\n"
    after = f"{script.margin(call)}{array.value}[...] = {tensor}.numpy()\n"
    script.replace_lines(call, before + script.whole_lines(call) + after)


@rule()
def fix_input_name(script: Script) -> None:
    """Uses the model's own input names in ``set_input`` and ``from_onnx``."""
    keys = [key for call in script.methods("set_input") if (key := given(call, "key", 0))]
    keys = [key for key in keys if script.string(key) not in ("", "main")]
    real = list(relay_inputs(script))
    unset = [name for name in real if name not in map(script.string, keys)]
    for key in keys:
        if unset and script.string(key) not in real:
            nearest = difflib.get_close_matches(script.string(key), unset, n=1)
            script.replace(key, quoted(unset.pop(unset.index(nearest[0]) if nearest else 0)))
    if re.search(r"input shape for|found in the graph|in graph's inputs", script.error):
        for call in script.calls("tvm.rela[xy].frontend*.from_onnx"):
            _use_onnx_names(script, call, keys)


def _use_onnx_names(script: Script, call: cst.Call, keys: list[Expression]) -> None:
    """Match the inputs by order, since their real names are only in the model's file."""
    model = given(call, "model", 0)
    shapes = given(call, "shape", 1) or given(call, "shape_dict")
    if model and shapes:
        names = f"[value.name for value in {script.operand(model)}.graph.input]"
        script.replace(shapes, f"dict(zip({names}, {script.operand(shapes)}.values()))")
    items = script.find(cst.DictElement, script.value(shapes) or call)
    order = {script.string(item.key): index for index, item in enumerate(items)}
    for position, key in enumerate(keys):
        script.replace(key, str(order.get(script.string(key), position)))


@rule(params={"size": COUNT}, releases="<0.20")
def make_shapes_static(script: Script, size: str = "1") -> None:
    """Replaces ``Any`` with the size of the script's own input, or else with ``size`` (default
    1).
    """
    shapes = [shape_of(script, call) for call in script.calls(*RELAY_VAR)]
    holders = (script.parents[script.parents[call]] for call in script.calls(*_UNKNOWN[:2]))
    shapes += [holder for holder in holders if isinstance(holder, cst.Tuple | cst.List)]
    done = set()
    for shape in shapes:
        dimensions = elements(script.value(shape))
        example = _example_shape(script, [script.literal(item) for item in dimensions])
        for index, dimension in enumerate(dimensions):
            if (unknown := script.made_by(dimension, *_UNKNOWN)) and unknown not in done:
                done.add(unknown)
                script.replace(unknown, str(example[index]) if example else size)
                if not example:
                    _mark_placeholder(script, unknown, size)
    for text in script.find(cst.SimpleString):
        static = re.sub(r"Tensor\[\([^()]*", lambda m: m[0].replace("?", size), script.text(text))
        if static != script.text(text):
            script.replace(text, static)
            _mark_placeholder(script, text, size)


def _mark_placeholder(script: Script, node: cst.CSTNode, size: str) -> None:
    script.insert_before(
        node, f"{PLACEHOLDER} {size} stands in for the size that you will run with."
    )


def _example_shape(script: Script, known: list[object]) -> tuple[object, ...]:
    """The shape of an array in the script that matches the known dimensions."""
    for call in script.calls("numpy.*"):
        spread = tuple(script.literal(arg.value) for arg in call.args)
        for shape in (spread, *spread):
            if (
                isinstance(shape, tuple)
                and len(shape) == len(known)
                and all(
                    type(n) is int and n > 0 and k in (None, n)
                    for n, k in zip(shape, known, strict=True)
                )
            ):
                return shape
    return ()
