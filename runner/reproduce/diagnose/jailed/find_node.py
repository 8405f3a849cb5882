"""Find the node of an ONNX model that TVM refuses or gets wrong, and shrink the model to it."""

from __future__ import annotations

import re
import signal
import time
import traceback
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import onnx

from . import run_model
from .anonymous import holds_data, with_made_up_weights, without_notes
from .forking import Tell, attempt, error_summary, report, shrink
from .made_up import RANGES
from .reference import Inputs, NotChecked, difference, expectations, find_inputs, is_numeric
from .submodels import Cutter

_UNSUPPORTED = re.compile(rf"{run_model.UNSUPPORTED}: (.+)")
_MOST_NODES = 100
_MOST_SUSPECTS = 6
_BLAMED_TOGETHER = 3
_SECONDS_TO_HAND_BACK = 4


@dataclass(frozen=True)
class Failure:
    stage: str
    """``import``, ``build``, ``run``, or ``result`` for wrong values."""
    message: str
    output: str = ""
    """An output of the node that the importer was at."""
    wrong: dict[str, str] = field(default_factory=dict)
    """How each wrong output differs."""

    @property
    def in_words(self) -> str:
        if self.stage == "result":
            return f"The result differs from the reference: {next(iter(self.wrong.values()))}."
        return f"The {self.stage} fails: {self.message}"

    def is_like(self, other: Failure | None) -> bool:
        """Whether two failures are equal but for numbers and generated names.

        Those change as a model is cut.
        """
        if other is None or other.stage != self.stage:
            return False
        ours, theirs = (re.sub(r"\w*[\d_]\w*|\W", "", f.message[:120]) for f in (self, other))
        return ours == theirs


@dataclass(frozen=True)
class Expected:
    """The value of every tensor, as the reference computes it."""

    values: dict[str, Any] = field(default_factory=dict)
    slack: Mapping[str, float] = field(default_factory=dict)
    reference: str = ""
    unchecked: str = ""
    """Why TVM's results are not compared with these, if they are not."""
    may_run: bool = True


def try_model(model: Any, inputs: Any, expected: Expected, deadline: float) -> Failure | None:
    """Import, build and run a model. Raises TimeoutError at the deadline."""

    def work(tell: Tell) -> None:
        names, stage = [each.name for each in model.graph.output], "import"
        try:
            tell(stage)
            imported = run_model.import_model(model, inputs)
            tell(stage := "build")
            built = run_model.build(imported)
            tell(stage := "run")
            outputs = run_model.run(built, inputs) if expected.may_run else []
        except Exception as error:
            tell(Failure(stage, error_summary(error), _output_at(error)))
            return
        pairs = zip(names, outputs, strict=True) if len(names) == len(outputs) else ()
        values, slack = {} if expected.unchecked else expected.values, expected.slack
        found = {n: difference(out, values[n], slack.get(n, 0)) for n, out in pairs if n in values}
        wrong = {name: how for name, how in found.items() if how}
        tell(Failure("result", "", wrong=wrong) if wrong else None)

    ending = attempt(work, deadline)
    if ending.signal == signal.SIGALRM:
        raise TimeoutError
    if isinstance(ending.told, str):
        return Failure(ending.told, f"it crashes ({signal.strsignal(ending.signal or 6)}).")
    return ending.told if isinstance(ending.told, Failure) else None


def _output_at(error: Exception) -> str:
    """An output of the node that the importer failed on.

    Both of TVM's ONNX importers hold that node in a local variable ``node``.
    """
    for frame, _ in traceback.walk_tb(error.__traceback__):
        node = frame.f_locals.get("node")
        if frame.f_code.co_name == "_construct_nodes" and isinstance(node, onnx.NodeProto):
            return str(next(filter(None, node.output), ""))
    return ""


class Search:
    def __init__(self, cutter: Cutter, expected: Expected, failure: Failure, deadline: float):
        self.cutter, self.expected, self.deadline = cutter, expected, deadline
        self.failure = self.latest = failure
        self.smallest = list(range(len(cutter.nodes)))
        self.maker = {name: at for at, node in enumerate(cutter.nodes) for name in node.output}

    def fails(self, numbers: list[int]) -> bool:
        """Whether these nodes alone fail as the model does. If so, they are now the smallest."""
        try:
            model, inputs = self.cutter.cut(numbers)
        except KeyError:
            return False
        failure = try_model(model, inputs, self.expected, self.deadline)
        if failure is None or not self.failure.is_like(failure):
            return False
        self.smallest, self.latest = numbers, failure
        return True

    def suspects(self) -> list[int]:
        """The node that the importer failed on, or else the nodes with wrong results, in order."""
        if self.failure.stage != "result":
            return [self.maker[self.failure.output]] if self.failure.output in self.maker else []
        model, inputs = self.cutter.cut(self.smallest, every_output=True)
        failure = try_model(model, inputs, self.expected, self.deadline)
        wrong = sorted({self.maker[name] for name in failure.wrong}) if failure else []
        return wrong[:_MOST_SUSPECTS]

    def with_makers(self, number: int) -> list[int]:
        names = self.cutter.nodes[number].input
        return sorted({number, *(self.maker[name] for name in names if name in self.maker)})


def main(path: str, input_files: Sequence[str], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    try:
        model, inputs = run_model.load(path, input_files)
    except NotChecked as error:
        report(invalid=str(error))
        return
    expected = _expected(model, inputs, deadline)
    cutter = Cutter(model, inputs.values | expected.values)
    found: dict[str, Any] = {
        "reference": expected.reference,
        "unchecked": expected.unchecked,
        "inputs": inputs.in_words,
        "total": len(cutter.nodes),
    }
    try:
        failure = try_model(model, inputs.values, expected, deadline)
        if failure and not run_model.may_be_our_sizes(failure.message, model, inputs):
            found["problem"] = failure.in_words
            _locate(Search(cutter, expected, failure, deadline), found)
    except TimeoutError:
        found["out_of_time"] = True
    report(**found)


def _locate(search: Search, found: dict[str, Any]) -> None:
    cutter, failure = search.cutter, search.failure
    if listed := _UNSUPPORTED.search(failure.message):
        missing = set(re.findall(r"\w+", listed[1]))
        suspects = [at for at, node in enumerate(cutter.nodes) if node.op_type in missing]
        problem = "TVM's importer does not have this operator."
        found["nodes"] = [_describe(cutter, at, problem) for at in suspects[:_MOST_NODES]]
        first = cutter.nodes[suspects[0]].op_type if suspects else ""
        alone = failure.message.replace(listed[1], first or listed[1])
        search.failure, suspects = Failure(failure.stage, alone), suspects[:1]
    else:
        suspects = search.suspects()
        if failure.stage == "import":
            found["nodes"] = [_describe(cutter, at, failure.in_words) for at in suspects]
    report(**found)
    try:
        tries = [*([at] for at in suspects), *map(search.with_makers, suspects[:1])]
        any(map(search.fails, tries))
        shrink(search.smallest, search.fails, search.deadline)
    finally:
        if not found.get("nodes") and len(search.smallest) <= _BLAMED_TOGETHER:
            together = "With the other nodes listed: " * (len(search.smallest) > 1)
            problem = together + search.latest.in_words
            found["nodes"] = [_describe(cutter, at, problem) for at in reversed(search.smallest)]
        if len(search.smallest) < len(cutter.nodes) or len(cutter.nodes) <= _BLAMED_TOGETHER:
            _save(*cutter.cut(search.smallest))
            found["kept"] = len(search.smallest)
            report(**found)
            if harmless := _with_made_up_values(search):
                _save(*harmless)
                found["shareable"] = True


def _save(model: Any, inputs: dict[str, Any]) -> None:
    onnx.save(without_notes(model), "tvmkb-reduced.onnx")
    np.savez("tvmkb-inputs.npz", **{name: v for name, v in inputs.items() if is_numeric(v)})


def _with_made_up_values(search: Search) -> tuple[Any, dict[str, Any]] | None:
    """The smallest model and its inputs with none of their owner's values, if that still fails."""
    own, own_inputs = search.cutter.cut(search.smallest)
    deadline = search.deadline + _SECONDS_TO_HAND_BACK
    for floats, integers in RANGES:
        model = with_made_up_weights(own, floats, integers)
        if model is None or time.monotonic() > deadline:
            break
        shapes = {name: np.shape(value) for name, value in own_inputs.items()}
        inputs = attempt(lambda tell: tell(find_inputs(model, {}, shapes)), deadline).told  # noqa: B023
        if inputs and (inputs.runs or not search.expected.may_run):
            failure = try_model(model, inputs.values, _expected(model, inputs, deadline), deadline)
            if search.failure.is_like(failure):
                return model, inputs.values
    return None


def _expected(model: Any, inputs: Inputs, deadline: float) -> Expected:
    def work(tell: Tell) -> None:
        for also in ((), [name for node in model.graph.node for name in node.output]):
            # Report the outputs first, in case the reference cannot give every tensor.
            reference, results, slack = expectations(model, inputs, also)
            values = {name: np.asarray(v) for name, v in results.items() if is_numeric(v)}
            tell(Expected(values, slack, reference, reason or inputs.doubt, not reason))

    reason = run_model.why_not_run(inputs)
    told = attempt(work, deadline).told if inputs.runs else None
    return told or Expected(unchecked=reason or "The reference did not finish.", may_run=not reason)


def _describe(cutter: Cutter, number: int, problem: str) -> dict[str, Any]:
    node = cutter.nodes[number]
    attributes = (
        each.name if holds_data(node, each) else onnx.helper.printable_attribute(each)[:200]
        for each in node.attribute
    )
    return {
        "name": node.name or next(filter(None, node.output), ""),
        "op": node.op_type,
        "problem": problem,
        "attributes": list(attributes),
        "inputs": [cutter.describe(name) for name in node.input if name],
        "outputs": [cutter.describe(name) for name in node.output if name],
    }
