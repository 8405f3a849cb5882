"""Facts about the asker's own call. The mistakes, and what we advise, are run on the real TVM."""

import json

import pytest

from matcher.logs.parse import read_log
from matcher.source.facts.caller import arguments_of
from matcher.source.facts.fact import Subject
from matcher.source.facts.gathering import facts_about
from runner.sandbox.limits import Limits
from runner.sandbox.pool import Pool
from tests.runtimes import runtime

DRIVER = """
import json, traceback, numpy as np, tvm
from tvm import relax, te
from tvm.relax.frontend import nn
from tvm.script import relax as R, ir as I
A = te.placeholder((8, 8), name="A"); k = te.reduce_axis((0, 8), "k")
C = te.compute((8,), lambda i: te.sum(A[i, k], axis=k), name="C")
D = te.compute((8,), lambda i: C[i] + 1, name="D")
pf = te.create_prim_func([A, D])
Schedule = (getattr(tvm, "s_tir", None) or tvm.tir).Schedule
@I.ir_module
class mod:
    @R.function
    def main(x: R.Tensor((2, 4), "float32")):
        return R.add(x, x)
x, dev, a = mod["main"].params[0], tvm.cpu(), np.ones((2, 4), "float32")
ex = relax.build(mod, "llvm"); vm = relax.VirtualMachine(ex, dev)
t = (getattr(tvm.runtime, "tensor", None) or tvm.nd.array)(a)
class Net(nn.Module):
    def forward(self, v, n):
        return nn.wrap_nested(relax.op.flatten(v._expr), "flatten")
for number, (mistake, _, fixed) in enumerate(json.load(open("mistakes.json"))):
    sch = Schedule(pf); i, j = sch.get_loops("C")
    open(name := f"/sandbox/m{number}.py", "w").write(mistake + "\\n")
    try:
        exec(compile(mistake, name, "exec"))
    except Exception:
        print(json.dumps(traceback.format_exc()))
    exec(fixed)
"""
BOTH = [
    ("sch.rfactor(j, 5)", ["(loop: LoopRV, factor_axis: int)", "`5` for `factor_axis`"], "sch.rfactor(j, 1)"),
    ("sch.compute_at('D', i)", ["#0` is the block `D`", "`reverse_compute_at`"], "sch.reverse_compute_at('D', i)"),
    ("sch.reorder([j, i])", ["must be a `LoopRV`", "`*`"], "sch.reorder(*[j, i])"),
    ("sch.split(i)", ["`Schedule.split` takes `(loop: LoopRV, factors"], ""),
    ("relax.transform.LegalizeOps()(mod['main'])", ["must be an `IRModule`, and you gave a `relax.Function`"], "relax.transform.LegalizeOps()(tvm.IRModule.from_expr(mod['main']))"),
    ("relax.analysis.free_vars(mod)", ["`expr` of", 'mod["main"]'], "relax.analysis.free_vars(mod['main'])"),
    ("relax.build(mod, target={'kind': 'llvm'})", ["`target` of", "a `dict`", "Target("], "relax.build(mod, tvm.target.Target({'kind': 'llvm'}))"),
    ("relax.op.sum(x, dim=1)", ["no `dim`; the nearest is `axis`"], "relax.op.sum(x, axis=1)"),
    ("relax.relu(x)", ["Write `relax.op.nn.relu`."], "relax.op.nn.relu(x)"),
    ("relax.op.transpose(x)", ["`relax.op.permute_dims`"], "relax.op.permute_dims(x)"),
    ("nn.op.flatten(x)", ["wrap_nested"], "net = Net().export_tvm({'forward': {'v': nn.spec.Tensor([2, 4], 'float32'), 'n': int}})[0]"),
    ("ex.time_evaluator('main', dev)", ["through the VM"], "vm.time_evaluator('main', dev, number=1)(t)"),
    ("i.extent", ["sch.get(handle)"], "sch.get(i).extent, sch.annotate(i, 'pragma_unroll_explicit', 1)"),
    ("te.maximum", ["te.max(a, b)"], "te.compute((8,), lambda i: te.max(C[i], 0.0))"),
    ("nn.op.add(nn.Tensor.from_const(a), 1.0)", ["must be an `nn.Tensor`", "from_const"], "nn.Tensor.from_const(np.array(1.0, 'float32')), nn.op.negative, nn.op.square"),
    ("vm['forward']", ["no Relax function named `forward`"], "mod.get_global_vars(), mod.functions_items()"),
    ("t.reshape(8)", ["`.numpy()`"], "t.numpy().reshape(8)"),
    ("tvm.ir.Op.get('relax.relu')", ["`relax.nn.relu`"], "tvm.ir.Op.get('relax.nn.relu')"),
    ("np.testing.assert_allclose(a + 2e-6, a)", ["like rounding in float32", "atol=2e-5"], "np.testing.assert_allclose(a + 2e-6, a, atol=2e-5)"),
    ("np.testing.assert_allclose(a * 0, a)", ["far beyond rounding", "only zeros", "--diagnose"], ""),
    ("np.testing.assert_allclose(a + 2e-3, a)", ["more than usual rounding"], ""),
    ("np.testing.assert_allclose((a + 2e-3).astype('float16'), a)", ["like rounding in float16"], ""),
    ("np.testing.assert_allclose(a * np.nan, a)", ["not rounding"], ""),
]  # fmt: skip
NEW = [
    ("tvm.tirx.SizeVar('n', 'int64')", ["tvm.tirx.Var("], "n = tvm.tirx.Var('n', 'int64')"),
    ("relax.TensorType((1, 'n'), 'float32')", ["`shape` of", "holds a `str`", "tirx.Var("], "relax.TensorType((1, n), 'float32')"),
    ("(f := tvm.compile(pf, 'llvm')).time_evaluator", ["ex.jit()"], "f.jit().time_evaluator('main', dev)"),
    ("f.imported_modules", ["ex.mod.imports"], "f.mod.inspect_source(), f.mod.imports"),
    ("(g := relax.VirtualMachine(relax.build(net, 'llvm'), dev)['forward'])(t, 3)", ["ShapeTuple([3])"], "g(t, tvm.runtime.ShapeTuple([3]))"),
    ("(arm := tvm.tirx.build(pf, tvm.target.Target({'kind': 'llvm', 'mtriple': 'riscv64-linux-gnu'}))).save('a.ll')", ["no `save`", "`write_to_file`"], "arm.write_to_file('a.ll'), arm.inspect_source(), arm.imports, arm.kind, arm.is_compilation_exportable()"),
    ("arm.export_libary('a.tar')", ["no `export_libary`", "`export_library`"], ""),
    ("pf.buffer_map", ["`params`"], "pf.params[0].shape, pf.params[0].dtype"),
]  # fmt: skip
OLD = [
    ("(s := te.create_schedule(D.op))[D].bind(D.op.axis[0], 'threadIdx.x')", ["`thread_ivar`", "te.thread_axis"], "s[D].bind(D.op.axis[0], te.thread_axis('threadIdx.x'))"),
    ("s[C].compute_at(D, D.op.axis[0])", ["`parent`", "`s[C]`"], "s[C].compute_at(s[D], D.op.axis[0])"),
    ("relax.op.add(x, 1.0)", ["`x2`", "relax.const"], "relax.op.add(x, relax.const(1.0, 'float32'))"),
]  # fmt: skip


def facts(log, version=None):
    error = read_log(log).errors[0]
    return " ".join(f.text for f in facts_about(Subject(error, version)))


@pytest.mark.parametrize(("name", "own"), [("relax-0.27", NEW), ("relay-0.19", OLD)])
def test_each_mistake_is_named_and_the_advice_runs(name, own):
    files = {"mistakes.json": json.dumps(BOTH + own).encode()}
    done = Pool(Limits(seconds=300)).run(runtime(name), DRIVER, files)
    assert done.clean, done.stderr
    for (mistake, words, _), line in zip(BOTH + own, done.stdout.splitlines(), strict=True):
        said = facts(json.loads(line), name[-4:])
        assert [each for each in words if each not in said] == [], (mistake, said)


def failed(code, error, *inner):
    return "\n".join(
        ["Traceback (most recent call last):", '  File "a.py", line 3, in <module>', f"    {code}", *inner, error]
    )  # fmt: skip


IN_BUILD = (
    '  File "/v/site-packages/tvm/relax/vm_build.py", line 258, in build',
    '    _is_gpu = target is not None and "gpu" in target.keys',
)
NOT_ITERABLE = "TypeError: argument of type 'builtin_function_or_method' is not iterable"


def test_a_variables_class_is_known_only_if_it_was_seen():
    log = failed("relax.build(mod, tgt)", NOT_ITERABLE, *IN_BUILD)
    assert "you gave" not in facts(log, "0.27")
    assert "you gave a `dict` (`tgt`)" in facts(f"{log}\n\n[tvmkb saw] tgt: dict", "0.27")


@pytest.mark.parametrize(
    ("log", "version"),
    [
        (failed("build(x, colour=1)", "TypeError: build() got an unexpected keyword argument 'colour'"), "0.27"),
        (failed("split(x)", "TypeError: split() missing 1 required positional argument: 'where'"), "0.27"),
        (failed("x.asnumpy()", "AttributeError: 'Tensor' object has no attribute 'asnumpy'"), None),
        (failed("x.sise", "AttributeError: 'Basket' object has no attribute 'sise'"), "0.27"),
    ],
)  # fmt: skip
def test_nothing_is_said_of_what_may_not_be_tvms_or_of_another_release(log, version):
    assert facts(log, version) == ""


def test_an_old_release_gets_only_what_the_table_of_names_knows_of_it():
    log = failed("relay.relu(x)", "AttributeError: module 'tvm.relay' has no attribute 'relu'")
    assert facts(log, "0.8").startswith(
        "No release up to 0.27 has `tvm.relay.relu`. Yours has `tvm.relay.nn.relu`"
    )


@pytest.mark.parametrize(
    ("code", "arguments"),
    [
        ("y = m.f(a, [1, 2], k=g(')', 3))[0]", ["a", "[1, 2]", "k=g(')', 3)"]),
        ("f((8,), lambda i, j: i, n='C')", ["(8,)", "lambda i, j: i", "n='C'"]),
        ("f(a, cut", ["a"]),
        ("f(f(a))", None),
    ],
)
def test_arguments_are_read_as_written(code, arguments):
    assert arguments_of(code, "f") == arguments
