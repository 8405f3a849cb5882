import pytest

from matcher.casefiles.lint import problems
from matcher.releases import in_range
from tests.bundled import bundled_cases
from tests.factories import content

SCRIPT = """\
lib = relay.build(mod, target="llvm")
lib.export_library("model.so")
np.testing.assert_allclose(run(lib), expected)
sch.vectorize(loop)
"""


def only_problem(**changes):
    [problem] = problems(content(**changes))
    return problem


def patched(code):
    fix = {"key": "mend", "title": "Mend", "body": "Mend it.", "patched": code}
    return {"reproduction": {"runtime": "relay-0.19", "code": SCRIPT}, "fixes": [fix]}


def test_no_bundled_case_has_a_problem():
    found = {case.slug: problems(case.content) for case in bundled_cases()}
    assert found
    assert {slug: each for slug, each in found.items() if each} == {}


def test_no_bundled_case_fails_on_a_release_that_it_calls_unaffected():
    outside = [
        (case.slug, proof.tvm_version)
        for case in bundled_cases()
        for proof in case.proofs
        if in_range(proof.tvm_version, case.content.affected) is False
    ]
    assert outside == []


@pytest.mark.parametrize(
    ("affected", "sound"),
    [("", False), ("<0.20", False), ("<=0.7", False), ("<0.7", True), (">=0.5,<0.6.1", True)],
)
def test_a_fixed_bug_affects_only_earlier_releases(affected, sound):
    found = problems(content(affected=affected, fixed_in="0.7.0"))
    assert ["is fixed in 0.7.0" in each for each in found] == ([] if sound else [True])


@pytest.mark.parametrize(
    ("affected", "releases", "overlap"),
    [
        ("<0.7", ">=0.7,<0.12", False),
        (">=0.20", "<0.20", False),
        ("==0.19.*", "!=0.19.*", False),
        ("", ">=0.9,<0.8", False),
        ("<0.6.1", ">=0.6", True),
        (">0.6,<0.7", "", True),
        ("<0.20", "<0.8", True),
        (">=0.19", "!=0.19.*", True),
    ],
)
def test_a_message_must_be_printed_by_an_affected_release(affected, releases, overlap):
    found = problems(content(affected=affected, messages=[{"text": "No", "releases": releases}]))
    assert ["no release is in both" in each for each in found] == ([] if overlap else [True])


@pytest.mark.parametrize(
    "text",
    [
        "Cannot find global function <*>",
        "no such function in module: <*name>",
        "Module has no function '<*>'",
        "No module named 'tvm.<*>'",
        "module 'tvm.<*>._ffi_api' has no attribute '<*>'",
        "module '<(tvm.te|tvm)>' has no attribute '<*>'",
        "Function vm.builtin.<*> expects <*> arguments",
        "Mismatched number of arguments when calling: `vm.builtin.<*>",
        "KeyError: <*>",
    ],
)
def test_a_wildcard_for_the_deciding_part_needs_a_cue_or_to_be_general(text):
    message = {"text": text}
    assert "tells the cause is variable" in only_problem(messages=[message])
    assert only_problem(messages=[message], cues={"excludes": ["jax"]})
    assert problems(content(messages=[message], cues={"requires": ["widget.py"]})) == []
    assert problems(content(messages=[message | {"general": True}], question="Is it?")) == []


@pytest.mark.parametrize(
    "text",
    [
        "Cannot find global function tvm.contrib.cblas.<*>",
        "Module has no function 'default'",
        "'TupleWrapper' object has no attribute '<*>'",
        "Need to provide <*> index in tensor but <*> was provided",
    ],
)
def test_a_wildcard_for_a_detail_is_fine(text):
    assert problems(content(messages=[{"text": text}])) == []


def test_a_general_message_needs_a_question():
    assert "needs a question" in only_problem(messages=[{"text": "It failed", "general": True}])


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ('relay.build(mod, target="llvm")', "mod", "no longer builds"),
        ("model.so", "model.tar", "no longer links a library"),
        ("np.testing.assert_allclose", "print", "no longer checks its result"),
        ("sch.vectorize(loop)", "# sch.vectorize(loop)", "only deletes the end"),
        ("sch.vectorize(loop)", "try: sch.vectorize(loop)\nexcept Exception: pass", "catches"),
    ],
)
def test_a_patch_must_not_drop_the_work(old, new, reason):
    assert reason in only_problem(**patched(SCRIPT.replace(old, new)))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("relay.build", "tvm.compile"),
        ('"model.so")', '"model.tar")\nlib = load_module("model.tar")'),
        ("(loop)", "(inner)"),
        ("(loop)", "(loop"),
    ],
)
def test_a_patch_may_do_the_work_another_way(old, new):
    assert problems(content(**patched(SCRIPT.replace(old, new)))) == []


@pytest.mark.parametrize(
    ("field", "text", "reason"),
    [
        ("cause", "The stage <{stage|named}> has `no` gadget.", None),
        ("summary", "The stage <{step|named}> has none.", "no message has <*step>"),
        ("question", "Is it <{stage}>?", "needs words after a |"),
        ("cause", "Call `attach(<{stage|it}>)`.", "stands in code"),
        ("still_failing", "Print <{stage|the stage}>.", "works only in"),
    ],
)
def test_a_named_value_must_be_one_that_can_be_shown(field, text, reason):
    messages = [{"text": "Widget pass found no gadget attached to stage <*stage>"}]
    found = problems(content(messages=messages, **{field: text}))
    assert [reason in each for each in found] == ([True] if reason else [])
