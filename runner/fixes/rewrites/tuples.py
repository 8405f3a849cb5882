"""Rewrites of code that uses a tuple as one tensor."""

import libcst as cst

from runner.editing.flow import Expression
from runner.editing.rules import Parameter
from runner.editing.script import Script
from runner.editing.tree import called, receiver
from runner.editing.tvm_calls import RELAY_FUNCTION
from runner.fixes.registry import rule

_FIRST_MATTERS = ("tvm.*.batch_norm", "tvm.relay*.topk", "tvm.relay*.dropout_raw")
_ALL_MATTER = ("tvm.relay*.split", "tvm.relay*.unique", "tvm.relay*.meshgrid")


@rule(params={"index": Parameter(r"0|[1-9]\d?", "an index", required=False)})
def index_tuple_output(script: Script, index: str = "0") -> None:
    """Selects output ``index`` (default 0) of a VM's tuple result before ``.numpy()``."""
    reads = script.methods("numpy", "asnumpy")
    results = {call: script.value(receiver(call)) for call in reads}
    from_vm = [call for call in reads if _is_result(script, results[call])]
    failing = script.failing(from_vm) or script.failing(reads)[:1]
    chosen = {results[call] for call in failing or ([] if script.failing(reads) else from_vm)}
    for call in reads:
        if results[call] in chosen and (result := receiver(call)):
            script.replace(result, f"{script.operand(result)}[{index}]")


def _is_result(script: Script, node: Expression | None) -> bool:
    """Whether it is ``vm["main"](x)``, ``vm.run(x)`` or ``executor.evaluate()(x)``."""
    if not isinstance(node, cst.Call):
        return False
    function = script.value(node.func)
    return (
        isinstance(function, cst.Subscript)
        or called(function) == "evaluate"
        or called(node) in ("run", "invoke", "get_outputs", "evaluate")
    )


@rule()
def unwrap_tuple(script: Script) -> None:
    """Indexes the result of ``batch_norm`` or ``topk``; calls ``astuple()`` on a function's
    body.
    """
    for node in script.find(cst.BaseExpression):
        if not isinstance(node, cst.Name | cst.Call) or not script.is_reference(node):
            continue
        parent = script.parents[node]
        user = script.parents[parent] if isinstance(parent, cst.Arg) else parent
        is_body = script.is_call(user, *RELAY_FUNCTION, "*.from_expr", "*.free_vars")
        is_operand = isinstance(user, cst.BinaryOperation) or (
            script.is_call(user, "tvm.relay.*", "tvm.relax.op.*", "tvm.script.relax.*")
            and called(user) not in ("concatenate", "stack", "TupleGetItem", "output")
        )
        if script.made_by(node, "tvm.relay*.batch_norm") and is_body:
            script.replace(node, f"{script.code(node)}[0]")
        elif script.made_by(node, *_FIRST_MATTERS, *_ALL_MATTER) and _has_several(script, node):
            if is_body:
                script.replace(node, f"{script.code(node)}.astuple()")
            elif is_operand and script.made_by(node, *_FIRST_MATTERS):
                script.replace(node, f"{script.code(node)}[0]")


def _has_several(script: Script, node: Expression) -> bool:
    call = script.made_by(node, "*.topk")
    return call is None or not any(
        script.string(a.value) in ("values", "indices") for a in call.args
    )
