"""The reference results of a model, and the inputs on which TVM can be compared with them."""

from __future__ import annotations

import importlib
import itertools
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
import onnxruntime

from .made_up import guesses, sizes_of, wanted_by

# Relative, and absolute as a share of the tensor's largest value. The coarsest type comes first.
TOLERANCES = {
    "bfloat16": (5e-2, 5e-2),
    "float16": (1e-2, 1e-2),
    "float32": (1e-3, 1e-4),
    "float64": (1e-6, 1e-7),
}
COARSE_TYPES = {onnx.TensorProto.BFLOAT16: "bfloat16", onnx.TensorProto.FLOAT16: "float16"}
RANDOM = ("Random", "Bernoulli", "Multinomial")
# These give NaN outside their domain, and a later Max or Relu can hide that.
PARTIAL = ("Log", "Sqrt", "Pow", "Div", "Mod", "Acos", "Asin", "Acosh", "Atanh", "ReduceLogSum")
MOST_GUESSES, MOST_NOT_FINITE = 600, 8


class NotChecked(Exception):
    """The model could not be compared with the reference. This says nothing about TVM."""


class ModelInvalid(NotChecked):
    def __init__(self, reason: object) -> None:
        super().__init__(f"The model or its inputs are not valid, whatever TVM does. {reason}")


class Reference:
    """ONNX Runtime or, where that lacks an operator or a type, ONNX's own evaluator."""

    def __init__(self, model: Any, also: Iterable[str] = ()) -> None:
        exposed = onnx.ModelProto()
        exposed.CopyFrom(model)
        listed = [each.name for each in model.graph.output]
        self.names = list(dict.fromkeys([*listed, *filter(None, also)]))
        exposed.graph.output.extend(
            onnx.ValueInfoProto(name=n) for n in self.names if n not in listed
        )
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        try:
            if coarsest_type(model) == "bfloat16":
                raise TypeError("ONNX Runtime cannot hand bfloat16 to NumPy.")
            self.session = onnxruntime.InferenceSession(exposed.SerializeToString(), options)
            self.name = "ONNX Runtime"
        except Exception:
            onnx.shape_inference.infer_shapes(
                model, strict_mode=True
            )  # The evaluator checks little.
            self.session = importlib.import_module("onnx.reference").ReferenceEvaluator(exposed)
            self.name = "ONNX's reference evaluator"

    def run(self, inputs: dict[str, Any]) -> dict[str, Any]:
        return dict(zip(self.names, self.session.run(self.names, inputs), strict=True))


@dataclass(frozen=True)
class Inputs:
    values: dict[str, Any]
    made_up: list[str]
    runs: bool
    """Whether the reference runs on them."""
    doubt: str = ""
    """Why results on them cannot be compared, if they cannot."""

    @property
    def in_words(self) -> str:
        shapes = [f"{name} {list(np.shape(self.values[name]))}" for name in self.made_up[:6]]
        return f"We made up the inputs {', '.join(shapes)}." if shapes else ""


def find_inputs(model: Any, given: dict[str, Any], shapes: Any = None) -> Inputs:
    """The first guessed inputs that give finite results on the reference. Raises ModelInvalid."""
    made_up = [each.name for each in wanted_by(model) if each.name not in given]
    first = next(guesses(model, given, shapes))
    partial = [node.output[0] for node in model.graph.node if node.op_type in PARTIAL]
    try:
        reference = Reference(model, partial if made_up else ())
    except Exception as error:
        check_valid(model)
        return Inputs(first, made_up, False, f"No reference can run it: {first_line(error)}")
    not_finite, refusal = [], ""
    for inputs in itertools.islice(guesses(model, given, shapes), MOST_GUESSES):
        try:
            results = reference.run(inputs)
        except Exception as error:
            refusal = refusal or first_line(error)
            continue
        if any(node.op_type.startswith(RANDOM) for node in model.graph.node):
            return Inputs(inputs, made_up, True, "It draws random numbers.")
        finals = floats_in([results[each.name] for each in model.graph.output])
        hides_nan = any(np.isnan(each).any() for each in floats_in(list(results.values())))
        if not made_up or (all(np.isfinite(each).all() for each in finals) and not hides_nan):
            return Inputs(inputs, made_up, True)
        not_finite.append(inputs)
        if len(not_finite) == MOST_NOT_FINITE:
            break
    advice = "Attach inputs as an .npz file."
    if not_finite:
        return Inputs(
            not_finite[0], made_up, True, f"No made-up input gave finite values. {advice}"
        )
    if not made_up and reference.name == "ONNX Runtime":
        raise ModelInvalid(refusal)
    doubt = f"We found no inputs on which {reference.name} runs. {advice} It said: {refusal}"
    return Inputs(first, made_up, False, doubt)


def check_valid(model: Any) -> None:
    """Run ONNX's checker on a model that no reference loads, unless the checker is older."""
    opsets = [each.version for each in model.opset_import if each.domain in ("", "ai.onnx")]
    if (
        model.ir_version <= onnx.IR_VERSION
        and max(opsets, default=0) <= onnx.defs.onnx_opset_version()
    ):
        try:
            onnx.checker.check_model(model, full_check=True)
        except Exception as error:
            raise ModelInvalid(first_line(error)) from None


def has_made_up_sizes(model: Any, inputs: Inputs) -> bool:
    shapes = (sizes_of(each) for each in wanted_by(model) if each.name in inputs.made_up)
    return any(isinstance(size, str) for shape in shapes for size in shape)


def expectations(
    model: Any, inputs: Inputs, also: Iterable[str] = ()
) -> tuple[str, dict[str, Any], dict[str, float]]:
    """The reference's name, its results, and how far rounding alone can change each result.

    Generated inputs can cause ties, or cancel each other. So the reference is run again on inputs
    that differ only in their last bits. TVM may differ from the reference as much as the reference
    differs from itself.
    """
    reference = Reference(model, also)
    results, random = reference.run(inputs.values), np.random.default_rng(0)
    shaken = dict(inputs.values)
    for name in inputs.made_up:
        if isinstance(value := shaken[name], np.ndarray) and value.dtype.kind == "f":
            noise = 4 * np.finfo(value.dtype).eps * random.standard_normal(value.shape)
            shaken[name] = np.asarray(value * (1 + noise), value.dtype)
    again = reference.run(shaken) if inputs.made_up else results
    coarse = TOLERANCES.get(coarsest_type(model), (0, 0))[1]
    slack = {}
    for name, value in results.items():
        if is_numeric(value) and np.shape(value) == np.shape(again[name]):
            one, other = (np.asarray(each).astype("float64") for each in (value, again[name]))
            share = coarse * (value.dtype.name in TOLERANCES)
            slack[name] = max(4 * largest(one - other, 0), share * largest(one, 1))
    return reference.name, results, slack


def difference(actual: Any, expected: Any, slack: float = 0) -> str:
    """How an output differs from the reference; empty if it is within the tolerance."""
    if actual.shape != expected.shape:
        return f"its shape is {list(actual.shape)}, not {list(expected.shape)}"
    relative, absolute = TOLERANCES.get(expected.dtype.name, (0, 0))
    ours, theirs = actual.astype("float64"), expected.astype("float64")
    allowed = max(slack, absolute * largest(theirs, 1))
    wrong = ~np.isclose(ours, theirs, relative, allowed, equal_nan=True)
    if not wrong.any():
        return ""
    most = np.abs(ours[wrong] - theirs[wrong]).max()
    return f"{wrong.sum()} of {wrong.size} values differ, by up to {most:.3g}"


def coarsest_type(model: Any) -> str:
    """float16 or bfloat16, if the model computes in it anywhere."""
    graph = model.graph
    used = {each.type.tensor_type.elem_type for each in graph.input}
    used |= {each.data_type for each in graph.initializer}
    used |= {each.i for node in graph.node for each in node.attribute if each.name == "to"}
    return next((name for kind, name in COARSE_TYPES.items() if kind in used), "")


def is_numeric(value: Any) -> bool:
    return isinstance(value, np.ndarray | np.generic) and value.dtype.kind not in "OUS"


def floats_in(value: Any) -> list[Any]:
    if isinstance(value, list):
        return [array for each in value for array in floats_in(each)]
    return [value.astype("float64")] if is_numeric(value) and value.dtype.name in TOLERANCES else []


def largest(values: Any, at_least: float) -> float:
    values = np.asarray(values)
    return float(np.abs(values[np.isfinite(values)]).max(initial=at_least))


def first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0][:300] or type(error).__name__
