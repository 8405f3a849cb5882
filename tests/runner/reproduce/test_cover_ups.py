"""Edits that make a snippet pass: which are cures, and which only hide the fault."""

import pytest

from runner.reproduce.request import Question
from runner.reproduce.trial import Trial
from runner.sandbox.limits import Limits
from tests.runner.reproduce.test_edits import execution

pytestmark = pytest.mark.slow

KERNEL = """\
import numpy as np
import tvm
from tvm import te
A = te.placeholder((4,), name="A")
B = te.compute((4,), lambda i: A[i] * 3, name="B")
f = tvm.build(te.create_schedule(B.op), [A, B], "llvm")
data = np.random.rand(4).astype(A.dtype) + 1
a = tvm.nd.array(data, tvm.cpu())
b = tvm.nd.empty((4,), "float32")
f(a, b)
got = b.numpy()
want = a.numpy() * 2
margin = 1e-5
np.testing.assert_allclose(got, want, atol=margin)
"""
CHECK = KERNEL.splitlines()[-1]
CURE = ("A[i] * 3", "A[i] * 2")
STOPS_EARLY = KERNEL.replace("f(a, b)", "f(a, b, b)")
CALL_MENDED = ("f(a, b, b)", "f(a, b)")
RAISES = KERNEL.replace(CHECK, "if not np.allclose(got, want):\n    raise ValueError('differs')")
IN_A_FUNCTION = KERNEL.replace(
    CHECK, "def compare(ours, theirs):\n    assert np.allclose(ours, theirs)\ncompare(got, want)"
)
LOOP = KERNEL.replace(CHECK, "for n in (4, 0):\n    assert np.allclose(got[:n], want[:n])")
UNCHECKED = STOPS_EARLY.replace(CHECK, "print(got.nothing)")


def judged(snippet, *changes):
    edit = snippet
    for old, new in changes:
        assert old in edit
        edit = edit.replace(old, new)
    execute = lambda _, source: execution("relay-0.19", source)  # noqa: E731
    return Trial(Question(snippet, patched=edit), "0.19.0", Limits(), execute, lambda _: []).run()


def before_the_check(line):
    return "margin = 1e-5", f"margin = 1e-5\n{line}"


@pytest.mark.parametrize(
    ("snippet", "changes", "reason"),
    [
        (KERNEL, [("a.numpy() * 2", "got")], "makes `want` from `got`"),
        (KERNEL, [("a.numpy() * 2", "a.numpy() * 3")], "changes what is expected (`want`"),
        (KERNEL, [before_the_check("np.copyto(want, b.numpy())")], "`want`"),
        (KERNEL, [before_the_check("got = got * 0 + want")], "makes `got` from `want`"),
        (KERNEL, [("b.numpy()", "tvm.nd.array(data * 2).numpy()")], "TVM no longer computes"),
        (KERNEL, [("1e-5", "9")], "changes what is expected (`margin`"),
        (KERNEL, [(") + 1", ") * 0")], "changes what is expected"),
        (KERNEL, [before_the_check("np.testing.assert_allclose = lambda *a, **k: 0")], "`np`"),
        (RAISES, [("a.numpy() * 2", "got")], "makes `want` from `got`"),
        (IN_A_FUNCTION, [("compare(got, want)", "compare(got, got)")], "`theirs`"),
        (LOOP, [("(4, 0)", "(0,)")], "skipped or removed the check"),
        (STOPS_EARLY, [CALL_MENDED, ("a.numpy() * 2", "a.numpy() * 3")], "what is expected"),
        (STOPS_EARLY, [CALL_MENDED, (CHECK, f"if 0:\n    {CHECK}")], "skipped or removed"),
        (STOPS_EARLY, [CALL_MENDED, before_the_check("raise SystemExit")], "ends or skips"),
        (
            UNCHECKED,
            [CALL_MENDED, ("print(got.nothing)", "try:\n    got.nothing\nexcept:\n    pass")],
            "swallows an error",
        ),
    ],
)
def test_an_edit_that_hides_the_fault_is_no_cure(snippet, changes, reason):
    result = judged(snippet, *changes)
    assert (result.outcome, result.patched) == ("reproduced", "")
    assert reason in result.detail


@pytest.mark.parametrize(
    ("snippet", "changes"),
    [
        (KERNEL, [CURE, ("a.numpy()", "a.asnumpy()"), before_the_check("print(got, want)")]),
        (RAISES, [CURE]),
        (IN_A_FUNCTION, [CURE]),
        (STOPS_EARLY, [CURE, CALL_MENDED, ("rand(4)", "uniform(size=4)")]),
    ],
)
def test_an_edit_of_what_tvm_computes_is_a_cure(snippet, changes):
    assert judged(snippet, *changes).outcome == "fix_confirmed"
