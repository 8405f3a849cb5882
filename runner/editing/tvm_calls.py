"""Recognises TVM's calls and values in a script: builds, inputs, expressions and arrays."""

import re

import libcst as cst

from runner.editing.flow import Expression
from runner.editing.script import Script
from runner.editing.tree import called, given, receiver

GRAPH_BUILD = ("tvm.relay.build", "tvm.relay.build_module.build")
RELAY_BUILD = (*GRAPH_BUILD, "tvm.relay*.vm.compile")
EXECUTOR = ("tvm.relay*.create_executor",)
RELAX_BUILD = ("tvm.relax.build", "tvm.relax.vm_build.build", "tvm.compile")
TIR_BUILD = ("tvm.build", "tvm.driver*.build", "tvm.tir.build", "tvm.tirx.build")
RELAY_VAR = ("tvm.relay.var", "tvm.relay.Var", "tvm.relay.expr.var", "tvm.relay.expr.Var")
RELAY_FUNCTION = ("tvm.relay.Function", "tvm.relay.*.Function")
TO_TENSOR = ("tvm.nd.array", "tvm.runtime.ndarray.array", "tvm.runtime.tensor")
MODULE = "tvm.IRModule.from_expr"
PLACEHOLDER = "# PLACEHOLDER:"
_DTYPE = re.compile(r"\b(b?float\d+|u?int\d+|bool)\b")
_NOT_AN_OPERATOR = re.compile(
    r"tvm\.(relay|relax)\.(build|create_executor|vm\.|transform\.|analysis\.|frontend\.|backend\."
    r"|testing\.(?!layers)|quantize\.|parse|fromtext|get_|(\w+\.)*(?!Var$|Tuple|Call$|Constant$)[A-Z])"
)


def module_of(build: cst.Call) -> Expression | None:
    position = 1 if called(build) == "create_executor" else 0
    found = (given(build, key, position) for key in ("mod", "ir_mod", "inputs", "func"))
    return next(filter(None, found), None)


def target_of(script: Script, build: cst.Call) -> Expression | None:
    takes_args = script.is_call(build, "tvm.build") and script.release < (0, 20)
    return given(build, "target", 3 if called(build) == "create_executor" else 1 + takes_args)


def relay_inputs(script: Script) -> dict[str, cst.Call]:
    """Each ``relay.var`` call, by the name that it gives."""
    calls = script.calls(*RELAY_VAR)
    return {name: call for call in calls if (name := script.string(given(call, "name_hint", 0)))}


def shape_of(script: Script, variable: cst.Call) -> Expression | None:
    annotation = script.made_by(given(variable, "type_annotation", 1), "tvm.*.TensorType")
    return given(annotation, "shape", 0) if annotation else given(variable, "shape", 2)


def dialect(script: Script, node: Expression | None, depth: int = 30) -> str:
    """``relay`` or ``relax`` if the node is an expression of that language; else empty."""
    for value in script.values(node) if depth else ():
        found = ""
        if isinstance(value, cst.BinaryOperation):
            found = dialect(script, value.left, depth - 1) or dialect(
                script, value.right, depth - 1
            )
        elif isinstance(value, cst.Subscript):
            found = dialect(script, value.value, depth - 1)
        elif isinstance(value, cst.Call):
            name = script.name(value.func).replace("tvm.script.relax.", "tvm.relax.")
            if name.startswith(("tvm.relay.", "tvm.relax.")) and not _NOT_AN_OPERATOR.match(name):
                found = name.split(".")[1]
            elif called(value) in ("emit", "emit_te", "emit_output"):
                found = "relax"
            elif called(value) == "astype":
                found = dialect(script, receiver(value), depth - 1)
        elif earlier := before_update(script, value):
            found = dialect(script, earlier, depth - 1)
        elif script.is_call(annotation_of(script, value), "tvm.script.relax.Tensor"):
            found = "relax"
        if found:
            return found
    return ""


def before_update(script: Script, node: Expression) -> Expression | None:
    """For a name last set by ``x += y``, the ``x`` in that statement."""
    binding = script.binding(node)
    return binding.site.target if binding and isinstance(binding.site, cst.AugAssign) else None


def annotation_of(script: Script, node: Expression) -> Expression | None:
    binding = script.binding(node)
    annotation = getattr(binding and binding.site, "annotation", None)
    return annotation.annotation if isinstance(annotation, cst.Annotation) else None


def stated_dtype(script: Script, node: Expression | None, depth: int = 3) -> str:
    """The data type that a call's arguments, or a type within them, spell out."""
    value = script.value(node)
    if isinstance(value, cst.Call) and depth:
        found = (stated_dtype(script, arg.value, depth - 1) for arg in reversed(value.args))
        return next(filter(None, found), "")
    text = script.string(value) or script.name(value).removeprefix("numpy.")
    return text if _DTYPE.fullmatch(text) else ""


def is_array(script: Script, node: Expression | None, depth: int = 8) -> bool:
    """Whether a value is made by NumPy."""
    value = script.value(node)
    if not depth or value is None:
        return False
    if isinstance(value, cst.BinaryOperation):
        sides = (value.left, value.right)
        return not dialect(script, value) and any(is_array(script, s, depth - 1) for s in sides)
    if isinstance(value, cst.Call):
        return script.is_call(value, "numpy.*") or is_array(script, receiver(value), depth - 1)
    return False


def array_dtype(script: Script, array: Expression | None, depth: int = 8) -> str:
    """The data type of a NumPy array, if the code that makes it says so."""
    value = script.value(array)
    if not isinstance(value, cst.Call) or not depth:
        return ""
    stated = (stated_dtype(script, arg.value, depth=0) for arg in value.args)
    if dtype := next(filter(None, stated), ""):
        return dtype
    if called(value) in ("randint", "arange"):
        return "int64"
    return "" if script.name(value.func) else array_dtype(script, receiver(value), depth - 1)


def quoted(text: str) -> str:
    return f'"{text}"' if re.fullmatch(r"[ !#-\[\]-~]*", text) else repr(text)


def mark_schedulable(script: Script, function: cst.FunctionDef) -> bool:
    """Put ``s_tir=True`` on a PrimFunc's decorator; False if it is some other function."""
    for node in (decorator.decorator for decorator in function.decorators):
        if isinstance(node, cst.Call) and script.name(node.func).endswith(".prim_func"):
            script.set_argument(node, "s_tir", None, "True")
            return True
        if script.name(node).endswith(".prim_func"):
            script.replace(node, f"{script.code(node)}(s_tir=True)")
            return True
    return False
