"""A case that is new to the bundled ones, found under a wording that it does not list."""

from dataclasses import replace

import pytest

from benchmarks.striking import struck
from matcher.logs.parse import read_log
from matcher.ranking.case_index import CaseIndex
from matcher.ranking.matcher import Matcher
from matcher.ranking.profiles import Profile
from tests.bundled import bundled_cases

NEW = {
    "npu": Profile(
        ("Delegate refused the graph",),
        about="The Zephyr NPU cannot hold the weights. Its scratchpad bank is too small.",
        prose="ZephyrPlanner puts each weight tile in one scratchpad bank. Use smaller tiles.",
        affected="<0.20",
    ),
    "lanes": Profile(("the assembler has no register vec<(4|8)>",), requires=("zephyr-as",)),
    "moved": Profile(("module 'tvm' has no attribute '<(make_gizmo|Gizmo)>'",), about="A gizmo"),
    "plotter": Profile(
        ("cannot import name 'Pen' from 'quillplot'",),
        about="quillplot is too new for TVM. Its version 3.1 removed the pen interface.",
    ),
}
PLANNER = "TVMError: ZephyrPlanner: weight tile 7 overflows scratchpad bank 2"


@pytest.fixture(scope="module")
def matcher():
    folders = bundled_cases()
    return Matcher(CaseIndex({each.slug: Profile.of(each.content) for each in folders} | NEW))


def raised_in(package, headline):
    frames = (f'  File "/v/site-packages/{name}/a.py", line 9, in go' for name in ("tvm", package))
    return "\n".join(("Traceback (most recent call last):", *frames, headline))


@pytest.mark.parametrize(
    ("log", "version", "cases"),
    [
        (PLANNER, None, ["npu"]),
        (PLANNER, "0.27", []),
        ("TVMError: the tile count of the scheduler is odd", None, []),
        ("$ zephyr-as a.s\nTVMError: the assembler has no register vec5", None, ["lanes"]),
        ("AttributeError: module 'tvm.ir' has no attribute 'make_gizmo'", None, ["moved"]),
        ("AttributeError: module 'tvm.ir' has no attribute 'take_gizmo'", None, []),
        (raised_in("quillplot", "ValueError: Old pens were removed in 3.1"), None, ["plotter"]),
        (raised_in("inkwell", "ValueError: Old nibs are refused"), None, []),
    ],
)
def test_a_case_is_offered_but_not_claimed_under_another_wording(matcher, log, version, cases):
    [(_, found)] = matcher.judge_log(read_log(log), version)
    assert ([each.case for each in found.ranked], found.claimed) == (cases, False)


def test_typed_words_find_a_case_though_it_lacks_some_of_them(matcher):
    assert matcher.resembling("banana pi scratchpad bank")[0].case == "npu"
    assert matcher.resembling("banana marmalade") == []


def test_striking_leaves_no_trace_of_the_wording():
    said = "gadget g1 is out of alignment"
    case = Profile(("gadget <*> is out of alignment", "other"), about="Bent: " + said)
    case = replace(case, prose=f"It says `{said}`, twice: {said}.", samples=(said, "import tvm"))
    left = struck(case, read_log(f"TVMError: {said}").errors)
    assert (left.templates, left.samples) == (("other",), ("import tvm",))
    assert "alignment" not in left.text and "Bent" in left.about and "twice" in left.prose
