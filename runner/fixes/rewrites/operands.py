"""Rewrites that give the operands of Relay's and Relax's operators one data type."""

import re
from collections.abc import Iterator

import libcst as cst

from runner.editing.flow import Expression
from runner.editing.script import Script
from runner.editing.tree import called, elements, given, receiver
from runner.editing.tvm_calls import (
    TO_TENSOR,
    annotation_of,
    before_update,
    dialect,
    is_array,
    stated_dtype,
)
from runner.fixes.registry import rule

_COMPARISON = r"(not_)?equal|(less|greater)(_equal)?"
_BINARY = re.compile(
    r"add|subtract|multiply|divide|floor_divide|(floor_)?mod|power|maximum|minimum|bias_add|dense"
    rf"|(batch_)?matmul|linear|conv[123]d(_transpose)?|prelu|{_COMPARISON}"
)
_STATES_DTYPE = re.compile(r"[vV]ar|const|cast|astype|zeros|ones|full|arange")


@rule()
def cast_operand(script: Script) -> None:
    """Casts one operand to the other's type: a constant, else an integer, else the right one."""
    dtypes = Dtypes(script)
    for left, right, language in _operand_pairs(script):
        if not (dialect(script, left) and dialect(script, right)):
            continue
        ours, theirs = dtypes.of(left), dtypes.of(right)
        if ours and theirs and ours != theirs:
            in_place = isinstance(script.parents[left], cst.AugAssign)
            casts_left = dtypes.casts_left(left, right) and not in_place
            operand, dtype = (left, theirs) if casts_left else (right, ours)
            in_script = script.enclosing(operand, cst.FunctionDef) and any(
                item.target == "tvm.script.relax" for item in script.imports
            )
            cast = {"relay": "tvm.relay.cast", "relax": "tvm.relax.op.astype"}[language]
            script.wrap(operand, "tvm.script.relax.astype" if in_script else cast, f'"{dtype}"')
        elif not (ours and theirs) and language == "relay" and "BroadcastRel" in script.error:
            script.wrap(right, "tvm.relay.cast_like", script.code(left))


@rule()
def wrap_constant(script: Script) -> None:
    """Wraps numbers and arrays that are used as operands in constants."""
    dtypes = Dtypes(script)
    for left, right, language in _operand_pairs(script):
        for operand, other in ((left, right), (right, left)):
            number = script.literal(operand)
            is_plain = isinstance(number, int | float | tuple) or is_array(script, operand)
            if dialect(script, operand) or not (is_plain or script.made_by(operand, *TO_TENSOR)):
                continue
            dtype = dtypes.of(other)
            truncates = isinstance(number, float) and "float" not in dtype
            stated = [f'"{dtype}"'] if dtype and not truncates else []
            if script.made_by(operand, *TO_TENSOR):
                stated = []
            script.wrap(operand, f"tvm.{language}.const", *stated)
    for call in script.calls("tvm.relay*.qnn.*"):
        for position, arg in enumerate(call.args):
            is_parameter = (
                re.search(r"scale|zero_point", arg.keyword.value)
                if arg.keyword
                else position < _qnn_operands(called(call))
            )
            number = script.literal(arg.value)
            if is_parameter and isinstance(number, int | float):
                script.wrap(arg.value, "tvm.relay.const")


def _qnn_operands(operator: str) -> int:
    """How many leading arguments are expressions."""
    counts = {"quantize": 3, "dequantize": 3, "requantize": 5, "conv2d": 6, "dense": 6}
    return counts.get(operator, 8 if operator in ("add", "subtract", "mul") else 0)


def _operand_pairs(script: Script) -> Iterator[tuple[Expression, Expression, str]]:
    """Operands that must have one data type, and their language."""
    for node in script.find(cst.CSTNode):
        operands = _operands(script, node)
        sides = [node] if isinstance(node, cst.Call) else operands
        if operands and (language := next(filter(None, (dialect(script, s) for s in sides)), "")):
            yield from ((operands[0], other, language) for other in operands[1:])


def _operands(script: Script, node: cst.CSTNode) -> list[Expression]:
    if isinstance(node, cst.Comparison):
        is_order = script.text(node.comparisons[0].operator).strip() in ("<", "<=", ">", ">=")
        return [node.left, node.comparisons[0].comparator] if is_order else []
    if isinstance(node, cst.AugAssign):
        return [node.target, node.value]
    if isinstance(node, cst.BinaryOperation):
        return [node.left, node.right]
    if (
        not isinstance(node, cst.Call)
        or not script.is_call(node, "tvm.*")
        or script.is_call(node, "*.qnn.*")
    ):
        return []
    name = script.name(node.func).rpartition(".")[2]
    values = [arg.value for arg in node.args]
    if name in ("concatenate", "concat"):
        return elements(values[0] if values else None)
    if name == "where":
        return values[1:3]
    return values[:2] if _BINARY.fullmatch(name) else []


class Dtypes:
    """The data type that each expression has once its operands agree; empty if it is not known."""

    def __init__(self, script: Script) -> None:
        self.script = script
        self.known: dict[cst.CSTNode, str] = {}

    def of(self, node: Expression | None) -> str:
        found = set()
        for value in self.script.values(node):
            if value not in self.known:
                self.known[value] = ""  # Ends the search if a value leads back to itself.
                self.known[value] = self._work_out(value)
            found.add(self.known[value])
        return found.pop() if len(found) == 1 else ""

    def casts_left(self, left: Expression, right: Expression) -> bool:
        """Whether the left operand is the one to cast.

        The right is cast, unless that would lose fractions or only the left is a constant.
        """
        floats = ["float" in self.of(side) for side in (left, right)]
        if floats[0] != floats[1]:
            return floats[1]
        constants = [bool(self.script.made_by(side, "tvm.*.const")) for side in (left, right)]
        return constants == [True, False]

    def _work_out(self, value: Expression) -> str:
        script = self.script
        if not dialect(script, value):
            return ""
        name = called(value)
        if isinstance(value, cst.Call) and (
            stated := stated_dtype(script, given(value, "out_dtype"))
        ):
            return stated
        if re.fullmatch(_COMPARISON, name):
            return "bool"
        if len(operands := _operands(script, value)) > 1:
            left, right = operands[:2]
            return (
                self.of(right) if self.casts_left(left, right) else self.of(left) or self.of(right)
            )
        if isinstance(value, cst.Subscript):
            return self.of(value.value)
        if earlier := before_update(script, value):
            return self.of(earlier)
        if not isinstance(value, cst.Call):
            return stated_dtype(script, annotation_of(script, value))
        first = value.args[0].value if value.args else receiver(value)
        if name == "const":
            stated = stated_dtype(script, given(value, "dtype", 1))
            narrowed = stated_dtype(script, first).replace("64", "32")
            return (
                stated or narrowed or ("int32" if type(script.literal(first)) is int else "float32")
            )
        if name in ("cast", "astype"):
            return stated_dtype(script, value.args[-1].value, depth=0) if value.args else ""
        if _STATES_DTYPE.fullmatch(name):
            unread = given(value, "dtype") and not stated_dtype(script, given(value, "dtype"))
            return "" if unread else stated_dtype(script, value) or "float32"
        return "" if re.search(r"^arg|shape_of|quantize|cast_like", name) else self.of(first)
