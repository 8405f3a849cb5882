import subprocess
import sys

import pytest
from django.conf import settings

from matcher.source.names.renames import FFI_NAMES, REMOVED
from matcher.source.names.successors import successor_of
from matcher.source.names.table import bundled
from runner import bounded
from runner.editing.results import NotPortable
from runner.upgrade.engine import port
from tests.runner.examples import ports

EXAMPLES = [example for own in ports.EXAMPLES.values() for example in own]
OLD = '''\
"""A docstring that says tvm.nd.array."""
import numpy as np
import tvm
from tvm import (
    te,  # stays
    tir,  # moves
)
from tvm.script import tir as T
from tvm.tir.transform import CompactBufferAllocation


@T.prim_func
def twice(A: T.Buffer((8,), "float32"), B: T.Buffer((8,), "float32")):
    T.func_attr({"tir.noalias": True})
    for i in range(8):
        with T.block("B"):  # the only block
            v = T.axis.spatial(8, i)
            B[v] = A[v] * 2.0


sch = tir.Schedule(twice)
sch.split(sch.get_loops(sch.get_block("B"))[0], [2, 4])
CompactBufferAllocation()
out = tvm.nd.empty((8,), "float32")
built = tvm.compile(sch.mod, target="llvm -mcpu=generic")
built(tvm.nd.array(np.ones(8, "float32")), out)
assert (out.asnumpy() == 2).all() and sch.mod["main"].attrs["tir.noalias"]
'''


def test_ported_code_runs_on_the_release(run_all):
    old = [OLD, *(example.source for example in EXAMPLES if example.error)]
    new = [port(source, "0.27") for source in old]
    before = run_all([("relax-0.27", source) for source in old])
    assert all(status for status, _ in before)
    for ported, (status, log) in zip(
        new, run_all([("relax-0.27", p.source) for p in new]), strict=True
    ):
        assert status == 0 and not ported.left, ported.source + log[-600:]


def test_each_name_that_is_written_for_a_public_old_one_exists(missing_on):
    owners = (
        "tvm",
        "tvm.nd",
        "tvm.tir",
        "tvm.tir.transform",
        "tvm.script.tir",
        "tvm._ffi",
        "tvm.ffi",
    )
    old = [each.name for each in bundled().matching(rf"({'|'.join(owners)})\.\w+") if each.move]
    new = {successor_of(name, (0, 27)).name for name in old} - set(old)
    new = sorted(name for name in new | FFI_NAMES if "._" not in name)
    assert len(new) > 500 and missing_on("relax-0.27", new) == ""


@pytest.mark.parametrize("example", EXAMPLES)
def test_a_rule_changes_what_it_should_and_a_second_pass_nothing(example):
    ported = port(example.source, "0.27").source
    assert example.shows in ported and (ported != example.source) == bool(example.error)
    assert port(ported, "0.27").source == ported


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_comments_strings_and_line_ends_stay(end):
    ported = port(OLD.replace("\n", end), "0.27").source
    for kept in ("says tvm.nd.array", "# stays", "# moves", "# the only block"):
        assert kept in ported
    assert "\n" not in ported.replace(end, "") and port(ported, "0.27").source == ported


def test_each_line_keeps_its_own_end():
    source = "import tvm\r\nfrom tvm import te, tir\nx = tvm.nd.array(1)\r\ny = tir.Var"
    assert port(source, "0.27").source == (
        "import tvm\r\nfrom tvm import te, tirx as tir\nx = tvm.runtime.tensor(1)\r\ny = tir.Var"
    )


def test_a_release_gets_only_the_names_that_it_has():
    assert port(OLD, "0.20").source == OLD
    ported = port(OLD, "0.22").source
    assert "tvm.runtime.tensor" in ported and "tirx" not in ported


@pytest.mark.parametrize(
    "source",
    [
        "import tvm\nimport mxnet as mx\nx = mx.nd.array([1])\nx.asnumpy()\n",
        "import tvm\nclass Own:\n    def asnumpy(self): ...\nOwn().asnumpy()\n",
        "import tvm\nfrom mine import *\ntir.Schedule(T.block)\n",
        "import tvm\nfrom .tvm import tir\ntir.Var\n",
        "import tvm\ndef f(tvm):\n    return tvm.nd.array\n",
        "import tvm, subprocess\nsubprocess.run('llvm --version', shell=True)\nprint('c -x')\n",
        "import tvm\nfrom tvm.script import ir as I\nI.ir_module, tvm.script.from_source\n",
        "loader.get_source('tvm')\n",
        "def f():\n    from tvm import te\ndef g():\n    from own import te\n    te.size_var()\n",
        "import tvm, mxnet\ndef f(a):\n    return a.asnumpy()\nf(mxnet.nd.ones(1)), f(tvm.cpu())\n",
        "import tvm, mxnet\nif old:\n    a = mxnet.nd.ones(1)\nelse:\n    a = tvm.cpu()\na.asnumpy()",
        "import tvm\ntvm.device(options.target)\n",
        "import tvm\nsettings = {'tir.noalias': 1}\nprint(settings['tir.noalias'], tvm.cpu())\n",
        "from tvm import te\nprint(te.create_prim_func([]).with_attr('tir.noalias', True))\n",
    ],
)
def test_what_is_not_tvms_is_left_alone(source):
    assert port(source, "0.27").source == source


@pytest.mark.parametrize(
    "source",
    [
        "try:\n    from tvm import tir\nexcept ImportError:\n    from tvm import tirx as tir\ntir.Block",
        "try:\n    from tvm import tirx as tir\nexcept Exception:\n    from tvm import tir\n",
        "try:\n    from tvm import TVMError\nexcept ImportError:\n    TVMError = RuntimeError\nTVMError",
        "try:\n    f = tvm.nd.array\nexcept AttributeError:\n    f = tvm.runtime.tensor\n",
        "tvm.tir = tvm.tirx\ntvm.tir.Var\n",
        "f = tvm.nd.array if hasattr(tvm, 'nd') else tvm.runtime.tensor\n",
        "old = tvm.__version__ < '0.22'\nif old:\n    tvm.nd.array\nelse:\n    tvm.runtime.tensor\n",
    ],
)
def test_code_for_several_releases_is_neither_changed_nor_listed(source):
    ported = port(f"import tvm\n{source}", "0.27")
    assert (ported.source, ported.left) == (f"import tvm\n{source}", ())


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("tvm.tir.ir_builder.create()", "tvm.tir.ir_builder"),
        ("from tvm.tir import ir_builder", "tvm.tir.ir_builder"),
        ("from tvm.tir import *", "tvm.tir"),
        ("tvm.script.tir.ptx_mma()", "tvm.script.tir.ptx_mma"),
        ("tvm.script.tirx.allocate()", "tvm.script.tirx.allocate"),
        ("tvm.tir.added_by_a_fork", "tvm.tir.added_by_a_fork"),
        ("tvm._ffi.base.py_str", "tvm._ffi.base"),
        ("tvm.ir.TypeCall", "tvm.ir.TypeCall"),
        ("tvm.relay.TensorType", "tvm.relay"),
        ("with suppress(ImportError): from tvm import tir", "tvm.tir"),
        ("try: tvm.nd.array\nexcept Exception: pass", "tvm.nd.array"),
        ("def f(array): return array.asnumpy()", ".asnumpy"),
        ("t = 'llvm -mcpu=x'; tvm.compile(m, t); print(t)", "'llvm -mcpu=x'"),
        ("t = 'llvm -mcpu=x'; t += ' -mattr=y'; tvm.compile(m, t)", "'llvm -mcpu=x'"),
        ("parser.add_argument('-t', default='llvm -mcpu=x')", "'llvm -mcpu=x'"),
        ("tvm.compile(m, f'llvm -mcpu=x {more}')", "f'llvm -mcpu=x {more}'"),
        ("tvm.compile(m, 'llvm -link-params')", "'llvm -link-params'"),
    ],
)
def test_what_is_not_proved_safe_stays_and_is_listed(source, name):
    ported = port(f"import tvm\n{source}\n", "0.27")
    assert ported.source == f"import tvm\n{source}\n"
    assert [(each.line, each.name) for each in ported.left] == [(2, name)]


def test_a_new_import_goes_beside_the_old_one_and_later_lines_are_counted_with_it():
    ported = port(
        "def f():\n    from tvm import tir\n    tir.Schedule\n    tir.ir_builder\n", "0.27"
    )
    assert ported.source == (
        "def f():\n    from tvm import tirx as tir\n    import tvm\n"
        "    tvm.s_tir.Schedule\n    tir.ir_builder\n"
    )
    assert [(each.line, each.name) for each in ported.left] == [(5, "tvm.tir.ir_builder")]


def test_a_successor_in_a_submodule_gets_its_import():
    ported = port("import tvm\ntvm.tir.transform.LoopPartition()\n", "0.27")
    assert (
        ported.source == "import tvm\nfrom tvm.s_tir import transform\ntransform.LoopPartition()\n"
    )


def test_tvm_stays_optional_where_it_was():
    source = (
        "try:\n    import tvm\nexcept ImportError:\n    tvm = None\ntvm.contrib.cc.create_shared\n"
    )
    assert port(source, "0.27").source == (
        "try:\n    import tvm\n    from tvm.support import cc\n"
        "except ImportError:\n    tvm = None\ncc.create_shared\n"
    )


def test_port_a_run_and_a_fix_agree():
    source = "import tvm\ntvm.TVMError\ntvm.relax.build(m, 'llvm -target=aarch64-linux-gnu')\n"
    expected = (
        "import tvm\nRuntimeError\n"
        'tvm.relax.build(m, tvm.target.Target({"kind": "llvm", "mtriple": "aarch64-linux-gnu"}))\n'
    )
    assert port(source, "0.27").source == bounded.repair(source, runtime="0.27").source == expected
    for name in ("update_apis", "target_to_dict"):
        assert bounded.rewrite(source, name, {}, runtime="0.27").source == expected


def test_a_failed_run_proves_that_an_object_is_tvms():
    source = "import tvm\ndef f(array):\n    return array.asnumpy()\n"
    error = """File "snippet.py", line 3, in f\n'Tensor' object has no attribute 'asnumpy'"""
    fixed = bounded.rewrite(source, "update_apis", {}, error=error, runtime="0.27")
    assert fixed.source == source.replace("asnumpy", "numpy")


def test_a_paste_may_be_indented_and_lack_its_imports():
    ported = bounded.port("    sch = tir.Schedule(mod)\n    sch.get_block(np.e)\n", "0.27")
    assert ported.source.endswith("\n    sch = tvm.s_tir.Schedule(mod)\n    sch.get_sblock(np.e)\n")
    assert bounded.port("  tvm.cpu()", "0.27").source == "  tvm.cpu()"
    assert [each.name for each in bounded.port("out.asnumpy()", "0.27").left] == [".asnumpy"]


def test_the_engine_needs_no_django():
    code = "import sys; from runner.upgrade.engine import port; port('tvm.nd', '0.27')"
    subprocess.run(
        [sys.executable, "-c", f"{code}; assert 'django' not in sys.modules"], check=True
    )


def test_what_has_no_sure_successor_is_listed_with_its_line_and_case():
    source = (
        "import tvm\nfrom tvm import relay, te\n\ns = te.create_schedule([])\nrelay.build(s)\n"
        "tvm.ir.supply.NameSupply\n"
    )
    ported = bounded.port(source, "0.27")
    assert ported.source == source
    assert [(each.line, each.name, each.case) for each in ported.left] == [
        (2, "tvm.relay", "relay-removed-in-0-20"),
        (4, "tvm.te.create_schedule", "te-schedule-removed-in-0-20"),
        (5, "tvm.relay", "relay-removed-in-0-20"),
        (6, "tvm.ir.supply.NameSupply", ""),
    ]
    assert "0.19 was the last" in ported.left[0].reason and "a guess" in ported.left[3].reason
    assert all((settings.BUNDLED_CASES / slug).is_dir() for slug in REMOVED.values())


@pytest.mark.parametrize(
    ("source", "to", "said"),
    [("import tvm\nf(", "0.27", "Line 2"), ("", "0.99", "to 0.27"), ("", "x", "to 0.27")],
)
def test_a_refusal_names_its_cause(source, to, said):
    with pytest.raises(NotPortable, match=said):
        bounded.port(source, to)


@pytest.mark.parametrize("dialect", ["relax", "tirx"])
def test_a_member_that_a_present_module_lacks_is_listed_and_not_moved(dialect):
    source = f"from tvm.script import {dialect} as D\ny = D.relu(x)\n"
    ported = port(source, "0.27")
    assert ported.source == source and [each.line for each in ported.left] == [2]
