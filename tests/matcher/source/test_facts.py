"""Facts from the bundled table. Each release named here was checked against TVM's tags."""

import pytest

from matcher.logs.parse import read_log
from matcher.source.facts.fact import Subject
from matcher.source.facts.frames import is_pythons_own
from matcher.source.facts.gathering import facts_about
from matcher.source.interface.interface import interface_of
from matcher.source.names.table import bundled


def facts(log, version=None):
    found = facts_about(Subject(read_log(log).errors[0], version))
    assert all(fact.url.startswith("https://") and fact.text.endswith(".") for fact in found)
    return " ".join(fact.text for fact in found)


def raised_in(file, message):
    return f'Traceback (most recent call last):\n  File "/opt/tvm/python/tvm/{file}", line 9, in f\n{message}'


UNSUPPORTED = (
    "tvm.error.OpNotImplemented: The following operators are not supported for frontend ONNX:"
)


@pytest.mark.parametrize(
    ("log", "version", "said"),
    [
        (raised_in("relay/frontend/onnx.py", f"{UNSUPPORTED} Einsum, Bogus"), "0.7", ["`Einsum` from 0.8", "you have 0.7", "`Bogus`"]),
        ("ValueError: Cannot find global function tvm.contrib.cblas.matmul", "0.19", ["USE_BLAS"]),
        ("Cannot find function vm.builtin.kv_state_popn in the imported modules", None, ["from 0.16"]),
        ("InternalError: Check failed: axis < input->ndim (4 vs. 2) : bad axis", None, ["`axis`", "4", "`input->ndim`", "2"]),
        ("TVMError: Check failed: dev.device_type == kDLCPU (4 vs. 1) : bad device", None, ["`4` (OpenCL)"]),
        (raised_in("x.py", "    tvm.nd.array(a, ctx=c)\nTypeError: array() got an unexpected keyword argument 'ctx'"), "0.12", ["`ctx`", "0.8", "device"]),
        ("a.cc:1:10: fatal error: 'tvm/runtime/relax_vm/vm.h' file not found", "0.22", ["to 0.20; you have 0.22", "became `tvm/runtime/vm/vm.h`"]),
        ("a.cc:1:10: fatal error: tvm/runtime/registry.h: No such file or directory", None, ["`tvm/runtime/registry.h` from 0.2 to 0.20."]),
        ("ld.lld: error: undefined symbol: TVMAPISetLastError", None, ["`TVMAPISetLastError` from 0.2 to 0.20."]),
        ("a.cc:(.text+0x1a): undefined reference to `TVMArrayAlloc'", "0.23", ["`TVMArrayAlloc`", "you have 0.23"]),
    ],
)  # fmt: skip
def test_a_fact_names_the_thing_and_its_release(log, version, said):
    text = facts(log, version)
    assert [each for each in said if each not in text] == [], text


@pytest.mark.parametrize(
    "log",
    [
        "ValueError: Cannot find global function my_project.own_kernel",
        "TypeError: greet() got an unexpected keyword argument 'colour'",
        "ZeroDivisionError: division by zero",
        "a.cc:1:10: fatal error: tvm/ffi/function.h: No such file or directory",
        "ld.lld: error: undefined symbol: TVMOfMyOwn",
    ],
)
def test_nothing_is_said_where_absence_proves_nothing(log):
    assert facts(log, "0.19") == ""


def test_an_error_under_the_ffi_is_not_put_on_the_frame_above_it():
    log = raised_in(
        "__init__.py",
        '  File "/opt/tvm/python/tvm/_ffi/base.py", line 57, in _load_lib\n'
        '  File "/usr/lib/python3.11/ctypes/__init__.py", line 376, in __init__\n'
        "TypeError: 'NoneType' object is not callable",
    )
    assert not is_pythons_own(read_log(log).errors[0])
    above = raised_in("__init__.py", "TypeError: 'NoneType' object is not callable")
    assert is_pythons_own(read_log(above).errors[0])


def test_a_missing_converter_is_no_proof_where_operators_are_decomposed():
    assert "decomposes" in facts("AssertionError: Unsupported function types ['bogus.default']")
    assert "decomposes" not in facts(f"{UNSUPPORTED} Bogus")


@pytest.mark.parametrize(
    ("release", "module"),
    [
        ("0.19", "tvm.script.tir"),
        ("0.19", "tvm.script.relax"),
        ("0.27", "tvm.tirx.script"),
        ("0.27", "tvm.relax.script"),
        ("0.27", "tvm.ir"),
    ],
)
def test_the_table_lists_only_what_the_running_release_exports(release, module):
    names = bundled().matching(rf"{module}\.[^_.]\w*")
    listed = [each.name for each in names if f"{release}.0" in each.releases]
    assert len(listed) > 50
    assert [name for name in listed if not exists(interface_of(release), name)] == []


def exists(interface, name):
    module, _, member = name.rpartition(".")
    return member in interface.members(interface.resolve(module))
