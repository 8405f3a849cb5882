"""Porting rules for the members of TVM's objects."""

import re

import libcst as cst

from runner.editing.tree import called, receiver
from runner.editing.tvm_calls import is_array
from runner.upgrade.context import Upgrade
from runner.upgrade.kinds import comes_from_tvm, kind_of, packages_of

# Members that only one kind of object renamed. Those of every object are in renames.toml.
_OF_A_KIND = {
    (0, 22): {
        ("device", "device_id"): "index",
        ("device", "device_type"): "dlpack_device_type()",
        ("module", "type_key"): "kind",
        ("module", "save"): "write_to_file",
    },
    (0, 26): {("variable", "name_hint"): "name", ("scalar", "dtype"): "ty.dtype"},
    (0, 27): {("constant", "data"): "value"},
}
_OTHER_PACKAGES = {"mxnet", "mindspore", "numpy", "torch"}


def changed_members(script: Upgrade) -> None:
    """Renames members such as ``asnumpy``, ``get_block`` and a variable's ``name_hint``, where the
    code proves that the object is TVM's.
    """
    of_any = {old: new for family in script.families for old, new in family.attributes.items()}
    due = (group for release, group in _OF_A_KIND.items() if release <= script.release)
    of_a_kind = {key: new for group in due for key, new in group.items()}
    wanted = {old for _, old in of_a_kind} | of_any.keys()
    probed = re.findall(r"""\bhasattr\([^()]*, *["'](\w+)""", script.source)
    for node in script.find(cst.Attribute):
        if (old := node.attr.value) not in wanted or script.binding(node):
            continue
        is_set = isinstance(script.parents[node], cst.AssignTarget)
        new = of_any.get(old) or of_a_kind.get((kind_of(script, node.value), old))
        if not new or is_set or (script.name(node) and not script.binding(node.value)):
            continue
        packages = packages_of(script, node.value, set())
        # An error from a run also proves that the object is TVM's.
        has_failed = f"attribute '{old}'" in script.error and script.failing([node])
        if packages <= _OTHER_PACKAGES or (packages != {"tvm"} and old in script.functions):
            continue
        if (packages != {"tvm"} and not has_failed) or old in probed:
            script.leave(node, f".{old}", f"If this object is TVM's, write `.{new}`.")
        elif script.may_change(node, f".{old}", f".{new}"):
            script.replace(node.attr, new)
            script.replacements.append(new)
            script.notes.append(f"Replaced the old `.{old}` with `.{new}`.")


def buffer_maps(script: Upgrade) -> None:
    """Reads the buffers of a PrimFunc's ``buffer_map`` from its parameters."""
    for node in script.find(cst.Attribute):
        if node.attr.value != "buffer_map" or script.binding(node) or script.guard_of(node):
            continue
        outer = script.parents[node]
        is_set = cst.AssignTarget in (type(outer), type(script.parents[outer]))
        # In an f-string, a dict's braces would mean something else.
        if (
            is_set
            or script.enclosing(node, cst.FormattedString)
            or not comes_from_tvm(script, node.value)
        ):
            script.leave(node, ".buffer_map", "A PrimFunc now has its buffers in `params`.")
        elif isinstance(outer, cst.Subscript) and isinstance(
            key := outer.slice[0].slice, cst.Index
        ):
            script.replace(outer, script.operand(key.value))
        else:
            keep = script.spell("tvm.tirx.is_buffer_var", node)
            script.replace(node, f"{{p: p for p in {script.code(node.value)}.params if {keep}(p)}}")


def numpy_dtypes(script: Upgrade) -> None:
    """Gives NumPy the ``dtype`` of a TE tensor or a Relax type as a string, since it is now a type.

    https://github.com/apache/tvm/pull/19875
    """
    for call in script.find(cst.Call) if ".dtype" in script.source else ():
        converts = called(call) == "astype" and is_array(script, receiver(call))
        for arg in call.args if converts or script.is_call(call, "numpy.*") else ():
            if not arg.star and all(_is_type(script, each) for each in script.values(arg.value)):
                script.replace(arg.value, f"str({script.code(arg.value)})")


def _is_type(script: Upgrade, node: cst.BaseExpression) -> bool:
    if not isinstance(node, cst.Attribute) or node.attr.value != "dtype":
        return False
    owner = script.value(node.value)
    is_relax = isinstance(owner, cst.Attribute) and owner.attr.value == "struct_info"
    return (is_relax and comes_from_tvm(script, node)) or kind_of(script, node.value) == "tensor"
