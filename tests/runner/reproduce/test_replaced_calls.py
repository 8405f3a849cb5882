"""An edit may replace the statement that failed, but may not just delete it."""

import pytest

from runner.reproduce.request import Question
from runner.reproduce.trial import Trial
from runner.sandbox.limits import Limits
from tests.runner.reproduce.test_edits import execution
from tests.runner.reproduce.test_trial import suspect
from tests.scripts import BAD, GOOD, HEAD

pytestmark = pytest.mark.slow

RUN = """\
import numpy as np
out = tvm.nd.empty((8,), "float32")
f(tvm.nd.array(np.ones(8, "float32")), out)
"""
CHECK = "np.testing.assert_allclose(out.numpy(), 2)\n"
LATER = GOOD + RUN + CHECK
HELPER = "def make(target):\n    return tvm.build(s, [a, b], target)\n"
ABS = "c = te.abs(a[0], b[0], 1, 2)\n"
MOVED = "import tvm.old_math as old\nc = old.abs(a[0])\n"
DATA = 'n = int(size.strip().lower().replace("_", ""), base=10)\n'
USE = "d = te.exp(c)\n"
EXPORT = 'path = "f.ll"\nf.save(path, "no such format")\n'

DELETIONS = {
    "an unrelated assertion": (ABS + "assert te.var('n').name == 'n'\n", ABS, ""),
    "the same function later": (BAD + LATER, BAD, ""),
    "the later call is edited": (BAD + LATER, BAD + GOOD, GOOD.replace('"llvm"', 'target="llvm"')),
    "an attribute": ("tvm.nothing(s)\n" + LATER, "tvm.nothing(s)\n", ""),
    "a schedule step": ("s[b].vectorize(3)\n" + LATER, "s[b].vectorize(3)\n", "# Not needed.\n"),
    "a helper's caller": (HELPER + 'make("opencl")\nmake("llvm")\n', 'make("opencl")\n', ""),
    "an idle call in its place": (GOOD + EXPORT + RUN + CHECK, EXPORT, "f.get_source()\n"),
    "a lowering for a build": (BAD + "print(f.script())\n" + GOOD, BAD, "f = tvm.lower(s, [a, b])\n"),
    "an import and its user": (MOVED + USE, MOVED, "c = a[0]\n"),
    "an alias": (ABS + USE, ABS, "c = a[0]\n"),
    "an input left out": (ABS + USE, ABS, "c = te.sqrt(a[0])\n"),
    "a value that nothing uses": (ABS + "print(c)\n", ABS, "c = te.power(a[0], b[0])\n"),
}  # fmt: skip
REPLACEMENTS = {
    "the same function, and a later call": (BAD + LATER, BAD, GOOD),
    "a helper's argument": (HELPER + 'make("opencl")\nmake("llvm")\n', "opencl", "c"),
    "another function": (ABS + USE, ABS, "c = te.power(a[0], b[0])\n"),
    "an import": (MOVED + USE, MOVED, "c = te.abs(a[0])\n"),
    "data made another way": (f'size = "eight"\n{DATA}te.const(n)\n', DATA, "n = len(size)\n"),
    "an operator": (ABS + USE, ABS, "c = a[0] - b[0]\n"),
    "two steps": (ABS + USE, ABS, "both = [a[0], b[0]]\nc = tvm.tir.Max(*both)\n"),
    "moved into its user": (ABS + USE, ABS + USE, "d = te.exp(te.abs(a[0] - b[0]))\n"),
}


def outcome(snippet, old, new, **asked):
    assert old in snippet
    question = Question(snippet, patched=snippet.replace(old, new), **asked)
    execute = lambda _, source: execution("relay-0.19", source)  # noqa: E731
    result = Trial(question, "0.19.0", Limits(), execute, lambda _: []).run()
    assert execution("relay-0.19", question.patched).clean
    return result.outcome


@pytest.mark.parametrize(("snippet", "old", "new"), DELETIONS.values(), ids=DELETIONS)
def test_deleting_the_failed_statement_is_no_fix(snippet, old, new):
    assert outcome(HEAD + snippet, old, new) == "reproduced"


@pytest.mark.parametrize(("snippet", "old", "new"), REPLACEMENTS.values(), ids=REPLACEMENTS)
def test_code_that_does_the_failed_statements_work_is_a_fix(snippet, old, new):
    assert outcome(HEAD + snippet, old, new) == "fix_confirmed"


def test_a_build_may_be_replaced_by_another_build_of_the_same_module():
    build = 'lib = relay.build(mod, "llvm", no_such_option=1)\n'
    snippet = (
        'import tvm\nfrom tvm import relay\nx = relay.var("x", shape=(4,))\n'
        f"mod = tvm.IRModule.from_expr(-x)\nother = tvm.IRModule.from_expr(x + x)\n{build}"
    )
    assert outcome(snippet, build, 'exe = relay.vm.compile(mod, "llvm")\n') == "fix_confirmed"
    assert outcome(snippet, build, 'exe = relay.vm.compile(other, "llvm")\n') == "reproduced"


def test_a_later_call_of_what_a_fix_names_does_not_excuse_a_deletion():
    moved = suspect("moved", "module 'tvm' has no attribute 'var'", {"name": "update_apis"})
    snippet = "import tvm\nfrom tvm import te\nn = tvm.var('n')\nm = te.var('m')\n"
    assert outcome(snippet, "n = tvm.var('n')\n", "", suspects=(moved,)) == "reproduced"


def test_deleting_the_build_that_warned_is_no_fix():
    warned = suspect("warned", "target_host parameter is going to be", severity="warning")
    build = 'tvm.build(s, [a, b], "llvm", target_host="llvm")\n'
    assert outcome(HEAD + build + GOOD, build, "", suspects=(warned,)) == "reproduced"
