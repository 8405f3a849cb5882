"""Repaired pastes really run, and the table of renames agrees with the runtimes."""

import json

import pytest

from matcher.source.names.renames import FAMILIES, name_in
from runner.bounded import repair

RELAY, RELAX = "relay-0.19", "relax-0.27"


def integers(*values):
    return [{"type_key": "IntImm", "attrs": {"dtype": "int32", "value": str(v)}} for v in values]


METADATA = {
    "root": 1,
    "nodes": [
        {"type_key": ""},
        {"type_key": "StrMap", "keys": ["relay.attrs.Conv2DAttrs"], "data": [2]},
        {"type_key": "Array", "data": [3]},
        {
            "type_key": "relay.attrs.Conv2DAttrs",
            "attrs": {
                "channels": "0",
                "groups": "1",
                "kernel_size": "7",
                "out_dtype": "",
                "strides": "4",
            },
        },
        {"type_key": "Array", "data": [5, 6]},
        *integers(2, 2),
        {"type_key": "Array", "data": [8, 9]},
        *integers(3, 3),
    ],
}
OLD_RELAY = f"""\
Error during compile function
-----------------------------
v0.0.4
fn (%p0: Tensor[(1, 4, 9, 9), float32], %p1: Tensor[(8, 4, 3, 3), float32], Primitive=1) -> Tensor[(1, 8, 4, 4), float32] {{
  %0 = nn.conv2d(%p0, %p1, meta[relay.attrs.Conv2DAttrs][0]) /* ty=Tensor[(1, 8, 4, 4), float32] */;
  nn.relu(%0)
}}
METADATA:
{json.dumps(METADATA, indent=1)}
Can anyone help?"""
SCRIPT = """\
# from tvm.script import ir as I
# from tvm.script import tir as T

@I.ir_module
class Module:
    @T.prim_func
    def main(A: T.Buffer((8,), "float32")):
        for i in range(8):
            with T.block("A"):
                v = T.axis.spatial(8, i)
                A[v] = T.float32(0)
"""
PASTES = {
    "relay 0.0.4": (RELAY, OLD_RELAY),
    "relay 0.0.1": (RELAY, "v0.0.1\nfn (%x: Tensor[(2,), float32]) {\n  %0 = exp(%x) // ty=Tensor[(2,), float32]\n  %0\n}"),
    "relay module": (RELAY, '```\n#[version = "0.0.5"]\ndef @unused(%x: float32) { %x }\n\ndef @main(%y: float32) { add(%y, 1f) }\n```'),
    "relay expression": (RELAY, "free_var %x: Tensor[(2), float32];\n%0 = exp(%x);\nadd(%0, %x)\n"),
    "relay constants": (RELAY, "def @main(%x: Tensor[(2), float32] /* ty=Tensor[(2), float32] */) -> Tensor[(2), float32] {\n  add(%x, meta[relay.Constant][0] /* ty=Tensor[(2), float32] */)\n}"),
    "relay in a string": (RELAY, 'relay.build(relay.fromtext("""\nv0.0.4\ndef @main(%x: float32) { negative(%x) }\n"""), "llvm")'),
    "printed tvmscript": (RELAY, SCRIPT),
    "printed tvmscript, newest": (RELAX, SCRIPT),
    "old relay api": (
        RELAY,
        "from tvm.contrib import graph_runtime, util\n"
        "x = relay.var('x', shape=(2,))\n"
        "f = relay.ir_pass.infer_type(relay.Function(relay.ir_pass.free_vars(x), -x))\n"
        "lib = relay.build(relay.Module.from_expr(f), 'llvm -target=x86_64-linux-gnu')\n"
        "graph_runtime.GraphModule(lib['default'](tvm.context('llvm'))).run()\n"
        "print util.tempdir()\n",
    ),
}  # fmt: skip


@pytest.fixture(scope="module")
def results(run_all):
    jobs = [(runtime, repair(text, runtime=runtime).source) for runtime, text in PASTES.values()]
    return dict(zip(PASTES, zip(jobs, run_all(jobs), strict=True), strict=True))


@pytest.mark.parametrize("name", PASTES)
def test_a_repaired_paste_builds(name, results):
    (_, source), (status, log) = results[name]
    assert "build(" in source
    assert status == 0, source + log[-600:]


def test_old_relay_keeps_its_attributes_and_is_built_for_the_target():
    source = repair(OLD_RELAY, target="opencl -device=mali").source
    assert "nn.conv2d(%p0, %p1, groups=1, kernel_size=[3, 3], strides=[2, 2])" in source
    assert 'target="opencl -device=mali"' in source
    assert 'target="cuda"' in repair(f"Target: cuda\n{OLD_RELAY}", target="llvm").source


def test_every_new_name_exists_on_its_runtime(missing_on):
    old = [(f.release, name) for f in FAMILIES for name in f.names]
    on_relay = [name_in((0, 19), name) for release, name in old if release <= (0, 19)]
    on_relax = [name_in((0, 27), name) for release, name in old if release > (0, 19)]
    assert missing_on(RELAY, on_relay) == missing_on(RELAX, on_relax) == ""
    assert missing_on(RELAY, ["tvm.nothing", "tvm.te.nothing"]) == "tvm.nothing\ntvm.te.nothing"
