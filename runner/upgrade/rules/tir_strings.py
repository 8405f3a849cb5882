"""The porting rule for names that TVM is given as strings."""

import re

import libcst as cst

from runner.upgrade.context import Upgrade
from runner.upgrade.kinds import comes_from_tvm

_KEYS = re.compile(
    r"tir\.(noalias|is_(scheduled|entry_func|global_func|host_func)|kernel_launch_params"
    r"|disable_(assert|vectorize|cse_tir|storage_rewrite)|add_lower_pass|use_async_copy"
    r"|enable_(debug|buffer_level_predication)|debug_keep_trivial_loop|merge_static_smem"
    r"|instrument_(bound_checkers|lwp)|vtcm_capacity|RemoveNoOp|UnrollLoop)"
)
_SCHEDULE_PASSES = re.compile(
    r"tir\.(Hoist(Expression|IfThenElse)|InjectDoubleBuffer|LoopPartition)"
)
_PRIMITIVE = re.compile(r"tir\.(if_then_else|vscale|log2|likely|clz|ceil)")
_TAKE_AN_OPERATOR = ("tvm.*Op.get", "tvm.*call_intrin", "tvm.*.Call", "tvm.*_intrin_lowering")


def tir_strings(script: Upgrade) -> None:
    """Renames the attribute keys, pass options and operators whose names began with ``tir.``, where
    TVM is given them.

    An old key is no error: it is ignored, so ``tir.is_scheduled`` would silently lose its effect.
    https://github.com/apache/tvm/pull/18913
    """
    for node in () if "config option" in script.keep else script.find(cst.SimpleString):
        if not (old := node.raw_value).startswith("tir."):
            continue
        is_operator = _names_an_operator(script, node)
        if is_operator and script.release >= (0, 27) and _PRIMITIVE.fullmatch(old):
            new = old.replace("tir", "prim", 1)
        elif _KEYS.fullmatch(old) or is_operator:
            new = old.replace("tir", "tirx", 1)
        elif _SCHEDULE_PASSES.fullmatch(old):
            new = f"s_{old}"
        elif old == "tir.Simplify":
            new = "tirx.StmtSimplify" if script.release >= (0, 25) else "tirx.Simplify"
        else:
            continue
        if not (is_operator or _is_read_by_tvm(script, node)):
            script.leave(node, node.value, f"If TVM is to read this key, write `{new}`.")
        elif script.may_change(node, old, new):
            script.replace(node, node.value.replace(old, new))
            script.notes.append(f"Replaced the old `{old}` with `{new}`.")


def _names_an_operator(script: Upgrade, node: cst.SimpleString) -> bool:
    outer = script.parents[script.parents[node]]
    if isinstance(outer, cst.Comparison):
        return script.text(outer.left).endswith(".op.name")
    return script.is_call(outer, *_TAKE_AN_OPERATOR)


def _is_read_by_tvm(script: Upgrade, node: cst.CSTNode) -> bool:
    """Whether the string is a key that TVM reads, and should be renamed.

    TVM rejects an old option, but ignores an old attribute. So a script that has no old name may
    work as it is, and keeps its attributes.
    """
    parent = script.parents[node]
    is_entry = isinstance(parent, cst.DictElement) and parent.key is node
    for use in script.destinations(script.parents[parent] if is_entry else node):
        holder = script.parents[use]
        if not isinstance(holder, cst.Arg | cst.Index):
            return False
        user = script.parents[holder]
        user = script.parents[user] if isinstance(holder, cst.Index) else user
        if not comes_from_tvm(script, user) or not (
            script.moved or script.is_call(user, "*.PassContext")
        ):
            return False
    return True
