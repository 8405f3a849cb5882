"""The names that TVM's tutorials give to modules, and that snippets use without importing them."""

import ast

_UNDER = {
    "tvm": "relay relax te tir tirx s_tir topi autotvm auto_scheduler meta_schedule dlight rpc "
    "runtime IRModule",
    "tvm.contrib": "graph_executor graph_runtime utils util cc ndk nvcc",
    "tvm.contrib.debugger": "debug_executor debug_runtime",
    "tvm.contrib.download": "download_testdata",
    "tvm.contrib.graph_executor": "GraphModule",
    "tvm.autotvm.tuner": "XGBTuner GATuner RandomTuner GridSearchTuner",
    "tvm.relay": "transform testing ExprMutator ExprVisitor",
    "tvm.relay.backend": "Executor Runtime",
    "tvm.relay.testing": "run_infer_type run_opt_pass",
    "tvm.target": "Target",
    "tvm.transform": "PassContext",
    "onnx": "helper TensorProto numpy_helper",
}
_STANDARD = {"os", "sys", "time", "math", "json", "logging", "re", "tempfile", "timeit", "random"}

CONVENTIONAL = {
    **{name: f"{module}.{name}" for module, names in _UNDER.items() for name in names.split()},
    **{name: name for name in ("tvm", "numpy", "onnx", "torch", "pytest", *_STANDARD)},
    "np": "numpy",
    "ms": "tvm.meta_schedule",
    "dl": "tvm.dlight",
    "T": "tvm.script.tir",
    "R": "tvm.script.relax",
    "I": "tvm.script.ir",
}


def import_line(target: str, alias: str = "") -> str:
    """The statement that binds ``alias``, or else the last part of ``target``, to ``target``."""
    module, _, leaf = target.rpartition(".")
    statement = f"from {module} import {leaf}" if module else f"import {leaf}"
    return statement if alias in ("", leaf) else f"{statement} as {alias}"


def unbound_names(tree: ast.Module) -> set[str]:
    used: set[str] = set()
    bound: set[str] = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            (used if isinstance(node.ctx, ast.Load) else bound).add(node.id)
        elif isinstance(node, ast.alias):
            bound.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.arg):
            bound.add(node.arg)
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            bound.add(node.name)
    return used - bound
