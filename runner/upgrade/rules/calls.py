"""Porting rules for calls whose arguments or results changed."""

import libcst as cst

from matcher.source.names.successors import takes_keyword
from runner.editing.targets import TARGET
from runner.editing.tree import argument, called
from runner.upgrade.context import Upgrade

# Keywords that one function renamed. Those of every call are in renames.toml.
_OF_ONE_CALL = (
    ((0, 22), "tvm*.device", {"dev_type": "device_type", "dev_id": "index"}),
    ((0, 26), "tvm.*tir*.Var", {"dtype": "ty"}),
)
# From which release, which calls need a person, if they have which argument, and why.
_BY_HAND = (
    ((0, 24), "tvm.tir.*AssertStmt", "body", 2, "It no longer holds the statement that follows."),
    ((0, 24), "tvm.tir.*LetStmt", "body", 2, "It no longer holds the statement that follows."),
    ((0, 26), "tvm*.tir.Call", "args", 2, "It now takes `op, args, ret_ty=dtype`."),
    ((0, 26), "tvm.*.call_tir", "tir_vars", 3, "Pass `tir_vars` after the inputs, in `args`."),
    ((0, 26), "tvm.*", "axis_separators", None, "`axis_separators` is gone."),
    ((0, 26), "tvm.*", "is_size_var", None, "`is_size_var` is gone."),
    ((0, 27), "tvm.*.PrimFunc", "buffer_map", 3, "Put the buffers themselves in `params`."),
)
_ASKS = cst.Assert | cst.If | cst.Assign | cst.Return | cst.UnaryOperation | cst.BooleanOperation


def changed_arguments(script: Upgrade) -> None:
    """Renames keywords such as ``ctx`` and ``out_sinfo`` in TVM's calls, and lists the calls whose
    arguments changed in other ways.
    """
    of_any = {old: new for family in script.families for old, new in family.keywords.items()}
    for call in script.unguarded_calls("tvm.*"):
        name = script.name(call.func)
        if script.successor(name).gone:
            continue
        own = (k for at, p, k in _OF_ONE_CALL if at <= script.release and script.is_call(call, p))
        keywords = next(own, of_any)
        for keyword in (arg.keyword for arg in call.args if arg.keyword):
            old, new = keyword.value, keywords.get(keyword.value)
            if not new or argument(call, new):
                continue
            if keywords is of_any and _still_takes(script, name, old, new):
                continue
            script.replace(keyword, new)
            script.replacements.append(script.successor(name).name)
            script.notes.append(f"Replaced the old `{old}=` with `{new}=`.")
        for release, pattern, parameter, position, reason in _BY_HAND:
            is_given = release <= script.release and argument(call, parameter, position)
            if is_given and script.is_call(call, pattern):
                script.leave(call, name, reason)
        is_opened = isinstance(script.parents[call], cst.WithItem) and script.release >= (0, 24)
        if is_opened and name.endswith(".tir.decl_buffer") and script.old_dialect(call):
            script.leave(call, name, "It no longer opens a block. Write an assignment.")


def _still_takes(script: Upgrade, name: str, old: str, new: str) -> bool:
    return takes_keyword(name, old, script.release) and not takes_keyword(name, new, script.release)


def removed_helpers(script: Upgrade) -> None:
    """Replaces ``tvm.target.cuda()``, ``tvm.target.rocm()`` and ``relax.Constant``, which are
    gone.
    """
    for call in script.unguarded_calls("tvm.target.cuda", "tvm.target.rocm"):
        keys = [arg.keyword and arg.keyword.value for arg in call.args]
        if keys in ([], ["arch"]) and call.func in script.left:
            kind = f'"{called(call)}"'
            for arg in call.args:
                kind = f'{{"kind": {kind}, "arch": {script.code(arg.value)}}}'
            script.replace(call.func, script.spell(TARGET[0], call.func))
            script.replace(call, f"{script.code(call.func)}({kind})")
            script.replacements.append(TARGET[0])
    for call in script.unguarded_calls("tvm.relax.Constant"):
        if [arg.keyword for arg in call.args] == [None] and call.func in script.left:
            script.replace(call.func, script.spell("tvm.relax.const", call.func))


def well_formed(script: Upgrade) -> None:
    """Calls ``check_well_formed`` where code needs a result: ``well_formed`` now returns None."""
    for call in script.unguarded_calls("tvm.relax.analysis*.well_formed"):
        parent = script.parents[call]
        # Code with no old name may already be written for the change, unless it asserts on the
        # result.
        if isinstance(parent, _ASKS if script.moved else cst.Assert):
            new = script.spell("tvm.relax.analysis.check_well_formed", call.func)
            script.replace(call.func, new)
        elif not isinstance(parent, cst.Expr):
            script.leave(call, "well_formed", "It now returns nothing. Call `check_well_formed`.")
