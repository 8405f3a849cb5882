"""Porting rules for TVMScript's PrimFuncs."""

import re

import libcst as cst

from runner.editing.tree import argument, given
from runner.editing.tvm_calls import mark_schedulable
from runner.upgrade.context import Upgrade

# Other calls declare something: a buffer, an axis, a thread or, with no argument, a size.
_COMPUTES = re.compile(
    r"(u?int|b?float)\d\w*|bool|[Cc]ast|reinterpret|min|max|abs|fabs|if_then_else|Select|Broadcast"
    r"|Ramp|(floor|trunc|ceil)(div|mod)?|round|exp\d*|log\d*|r?sqrt|pow|erf|sigmoid|(sin|cos|tan)h?"
    r"|shift_(left|right)|bitwise_\w+|(min|max)_value|call_(pure_)?extern|q_multiply_shift\w*"
)
_OPERATION = cst.BinaryOperation | cst.UnaryOperation | cst.BooleanOperation | cst.Comparison


def buffer_views(script: Upgrade) -> None:
    """Replaces a ``T.Buffer`` view of other data in a PrimFunc with ``T.decl_buffer``."""
    for call in script.unguarded_calls("tvm.script.*tir.Buffer"):
        is_view = isinstance(script.parents[call], cst.Assign) and given(call, "data", 2)
        if is_view and (dialect := script.old_dialect(call)):
            script.replace(call.func, f"{dialect}.decl_buffer")


def allocations(script: Upgrade) -> None:
    """Writes ``T.alloc_buffer`` for ``T.allocate``, and the buffer's ``data`` for the pointer.

    https://github.com/apache/tvm/pull/18865
    """
    sites = set()
    for call in script.unguarded_calls("tvm.script.*tir.allocate"):
        site = script.parents[call]
        if not isinstance(site, cst.Assign) or not (dialect := script.old_dialect(call)):
            continue
        if argument(call, "condition", 3):  # `T.alloc_buffer` has no condition.
            continue
        script.replace(call.func, f"{dialect}.alloc_buffer")
        if (extents := argument(call, "extents")) and extents.keyword:
            script.replace(extents.keyword, "shape")
        if (scope := argument(call, "scope", 2)) and not scope.keyword:
            script.replace(scope.value, f"scope={script.code(scope.value)}")
        sites.add(site)
    for name in script.variables() if sites else ():
        binding = script.binding(name)
        is_read = not isinstance(script.parents[name], cst.AssignTarget)
        if is_read and binding and binding.site in sites:
            script.replace(name, f"{script.code(name)}.data")


def let_bindings(script: Upgrade) -> None:
    """Annotates a PrimFunc's local values with ``T.let``; without it they now become buffers."""
    for typed in script.find(cst.AnnAssign):
        if typed.value and (dialect := script.old_dialect(typed)):
            kind = typed.annotation.annotation
            script.replace(kind, f"{dialect}.let[{script.code(kind)}]")
    for plain in script.find(cst.Assign):
        name = plain.targets[0].target
        if len(plain.targets) > 1 or not isinstance(name, cst.Name):
            continue
        if (dialect := script.old_dialect(plain)) and _is_scalar(script, plain.value):
            script.replace(name, f"{name.value}: {dialect}.let")


def _is_scalar(script: Upgrade, value: cst.BaseExpression) -> bool:
    if isinstance(value, cst.Call):
        module, _, leaf = script.name(value.func).rpartition(".")
        is_given = any(not arg.keyword for arg in value.args)
        return is_given and module.endswith(".tir") and bool(_COMPUTES.fullmatch(leaf))
    if isinstance(value, cst.Subscript):
        binding = script.binding(value.value)
        is_buffer = binding and script.scopes(binding.site)[0] is script.scopes(value)[0]
        return bool(is_buffer) and not script.find(cst.Slice, value)
    if isinstance(value, cst.BinaryOperation):
        return not any(isinstance(side, cst.List | cst.Tuple) for side in (value.left, value.right))
    return isinstance(value, _OPERATION | cst.BaseNumber)


def schedulable_functions(script: Upgrade) -> None:
    """Puts ``s_tir=True`` on a PrimFunc of ``tvm.script.tir``, which its successor needs for
    blocks.
    """
    for function in script.find(cst.FunctionDef):
        names = (getattr(each.decorator, "func", each.decorator) for each in function.decorators)
        if any(n in script.moved and script.name(n).endswith(".tir.prim_func") for n in names):
            mark_schedulable(script, function)
