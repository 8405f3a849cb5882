"""Import an ONNX model into TVM, build it for the CPU, and compare it with the reference."""

from __future__ import annotations

import importlib
import importlib.util
from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
import tvm

from .made_up import read_inputs, wanted_by
from .reference import (
    Inputs,
    ModelInvalid,
    NotChecked,
    difference,
    expectations,
    find_inputs,
    first_line,
    has_made_up_sizes,
    is_numeric,
)

HAS_RELAY = importlib.util.find_spec("tvm.relay") is not None
IR = importlib.import_module("tvm.relay" if HAS_RELAY else "tvm.relax")
FRONTEND = importlib.import_module("tvm.relay.frontend" if HAS_RELAY else "tvm.relax.frontend.onnx")
UNSUPPORTED = "not supported for frontend ONNX"


def load(path: str, input_files: Sequence[str]) -> tuple[Any, Inputs]:
    """Load a model. Raises NotChecked."""
    try:
        model = onnx.load(path)
        given = read_inputs(model, input_files)
    except MemoryError:
        raise
    except Exception as error:
        raise ModelInvalid(first_line(error)) from None
    if not model.graph.output:  # To protobuf, an empty file is a valid message.
        raise ModelInvalid("It has no graph with an output. The file may be empty or cut short.")
    if not all(each.type.HasField("tensor_type") for each in wanted_by(model)):
        raise NotChecked("The model takes a sequence or a map, and we can give TVM only tensors.")
    return model, find_inputs(model, given)


def sizes_to_give(model: Any) -> list[str]:
    """The inputs whose shapes the importer needs. Relax keeps a size free, unless it is -1."""
    return [
        each.name
        for each in wanted_by(model)
        if HAS_RELAY or any(size.dim_value < 0 for size in each.type.tensor_type.shape.dim)
    ]


def import_model(model: Any, inputs: dict[str, Any]) -> Any:
    shapes = {name: list(inputs[name].shape) for name in sizes_to_give(model)}
    return FRONTEND.from_onnx(model, shapes) if shapes else FRONTEND.from_onnx(model)


def build(imported: Any) -> Any:
    """A function from the inputs to the outputs."""
    with tvm.transform.PassContext(opt_level=3):
        if HAS_RELAY:
            executable = IR.vm.compile(imported[0], "llvm", params=imported[1])
            return tvm.runtime.vm.VirtualMachine(executable, tvm.cpu()).run
        module = IR.transform.DecomposeOpsForInference()(imported)
        return IR.VirtualMachine(tvm.compile(module, target="llvm"), tvm.cpu())["main"]


def run(built: Any, inputs: dict[str, Any]) -> list[Any]:
    to_tensor = tvm.nd.array if hasattr(tvm, "nd") else tvm.runtime.tensor
    tensors = {name: to_tensor(value) for name, value in inputs.items()}
    return flattened(built(**tensors) if HAS_RELAY else built(*tensors.values()))


def flattened(value: Any) -> list[Any]:
    if isinstance(value, np.ndarray):
        return [value]
    if hasattr(value, "numpy"):
        array = value.numpy()
        if str(value.dtype) == "bfloat16" and array.dtype == "uint16":  # Old TVM gives raw bits.
            array = np.asarray(array.astype("uint32") << 16).view("float32")
        return [array]
    if isinstance(value, list | tuple) and "Shape" not in type(value).__name__:
        return [array for part in value for array in flattened(part)]
    if np.isscalar(value) or "Shape" in type(value).__name__:
        return [np.asarray(value if np.isscalar(value) else list(value))]
    return flattened(list(value))


def why_not_run(inputs: Inputs) -> str:
    """Why a failure to run on these inputs would say nothing about TVM; empty if it would."""
    if not inputs.runs:
        return inputs.doubt
    if not all(is_numeric(each) for each in inputs.values.values()):
        return "We cannot hand a string to TVM."
    return ""


def may_be_our_sizes(message: str, model: Any, inputs: Inputs) -> bool:
    """Whether our guessed sizes, which no reference accepts, may have caused the build to fail."""
    guessed = not inputs.runs and has_made_up_sizes(model, inputs) and bool(sizes_to_give(model))
    return guessed and UNSUPPORTED not in message


def check(path: str, input_files: Sequence[str] = ()) -> None:
    model, inputs = load(path, input_files)
    print(inputs.in_words, flush=True)
    try:
        built = build(import_model(onnx.load(path), inputs.values))
    except Exception as error:
        if not may_be_our_sizes(str(error), model, inputs):
            raise
        built = None
    if reason := why_not_run(inputs):
        raise NotChecked(f"The model builds, but was not run. {reason}" if built else reason)
    outputs = run(built, inputs.values)
    if inputs.doubt:
        print(
            f"The model builds and runs, but its results were not compared. {inputs.doubt}",
            inputs.in_words,
        )
        return
    reference, results, slack = expectations(model, inputs)
    expected = [(name, each) for name, value in results.items() for each in flattened(value)]
    for place, (name, wanted) in enumerate(expected):
        missing = place >= len(outputs)
        wrong = (
            "it is missing" if missing else difference(outputs[place], wanted, slack.get(name, 0))
        )
        if wrong:
            print(f"Output {place}: {wrong}.")
        assert not wrong, "TVM's result differs from the reference"
    print(f"The model builds, runs, and agrees with {reference}.", inputs.in_words)
