import pytest

from matcher.casefiles.schema import CaseContent
from matcher.logs.parse import read_log
from matcher.ranking.case_index import CaseIndex
from matcher.ranking.matcher import Matcher
from matcher.ranking.profiles import Profile

SHARED = "Gadget verification failed for function <*>"
CASES = {
    "any-op": Profile(("These operators have no converter in frontend Foo: <*>",)),
    "fallback-op": Profile(("These operators have no converter in frontend Foo: Opaque",)),
    "unfolded": Profile((SHARED,), decides=("weight_shuffle",), affected="<0.20"),
    "unbound": Profile((f"{SHARED}. Did you attach it?", SHARED), excludes=("relax/",)),
    "unscheduled": Profile((SHARED,), affected=">=0.16", reports=5),
    "llvm-off": Profile(("Code generator llvm is not compiled into this library",)),
    "too-big": Profile(("Kernel '<*>' needs too much scratch memory (<*> bytes, <*> at most)",)),
    "ranks": Profile(("widget.join requires that all of its inputs have the same rank",)),
    "renamed": Profile(("module 'tvm' has no attribute 'gizmo'",)),
    "pickle": Profile(("Can't pickle local object <*>",), requires=("autotvm",)),
    "untuned": Profile(("No record for workload <*>, so a default is used",), warning=True),
}
MATCHER = Matcher(CaseIndex(CASES))


def traceback(last, file="/opt/tvm/python/tvm/driver.py"):
    return (
        f'Traceback (most recent call last):\n  File "{file}", line 9, in build\n    go()\n{last}'
    )


def verdicts(log, version=None):
    judged = MATCHER.judge_log(read_log(log), version)
    return [(found.verdict, *(each.case for each in found.ranked)) for _, found in judged]


def verdict(log, version=None):
    return verdicts(log, version)[0]


def test_the_specific_template_beats_the_general_one():
    message = "TVMError: These operators have no converter in frontend Foo: "
    assert verdict(message + "Opaque") == ("known", "fallback-op")
    assert verdict(message + "Softplus") == ("known", "any-op")


def test_a_shared_message_lists_its_causes_with_the_likeliest_first():
    log = "TVMError: Gadget verification failed for function main. Did you attach it?"
    assert verdict(log) == ("several", "unscheduled", "unbound", "unfolded")


def test_a_cue_decides_and_is_quoted():
    reading = read_log("TVMError: Gadget verification failed for function fused_weight_shuffle_1")
    [(_, found)] = MATCHER.judge_log(reading)
    assert (found.verdict, found.ranked[0].case) == ("known", "unfolded")
    assert "“weight_shuffle”" in found.ranked[0].why[1]


@pytest.mark.parametrize(
    ("version", "expected"),
    [
        (None, {"unfolded", "unscheduled"}),
        ("0.27.0", {"unscheduled"}),
        ("0.12", {"unfolded"}),
        ("0.20.dev0", {"unfolded", "unscheduled"}),
        ("nightly", {"unfolded", "unscheduled"}),
    ],
)
def test_the_version_rules_out_causes_but_a_development_build_counts_twice(version, expected):
    log = traceback("TVMError: Gadget verification failed for function f", "/tvm/relax/build.py")
    assert set(verdict(log, version)[1:]) == expected


def test_a_case_of_other_releases_is_shown_but_not_claimed():
    matcher = Matcher(CaseIndex({"old": CASES["unfolded"]}))
    [(_, found)] = matcher.judge_log(read_log("Gadget verification failed for function f"), "0.27")
    assert found.verdict == "similar"
    assert "other releases (before 0.20)" in found.ranked[0].why[-1]


@pytest.mark.parametrize(
    ("log", "case"),
    [
        ("Kernel 'conv_1' needs too much scratch memory", "too-big"),
        ("TVMError: widget.join requires that all of its inputs ha", "ranks"),
        ("'tvm' has no attribute 'gizmo'", "renamed"),
        ("AttributeError: module 'tvm' has no attribute 'giz", "renamed"),
        ("TVMError: widget.join requires all its inputs to have the same rank", "ranks"),
        ("TVMError: widget.join reqiures that all of its inputs have the same rank", "ranks"),
    ],
)
def test_a_cut_off_or_reworded_message_is_known(log, case):
    assert verdict(log) == ("known", case)


@pytest.mark.parametrize(
    "log",
    [
        "TVMError: Code generator metal is not compiled into this library",
        "TVMError: widget.join requires that all of its inputs have the same dtype",
        "TVMError: widget.stack requires that all of its inputs have the same rank",
    ],
)
def test_a_lookalike_is_never_claimed(log):
    assert verdict(log)[0] in ("similar", "unknown")


@pytest.mark.parametrize(
    "log",
    [
        "TVMError: These operators have no converter in frontend Bar: Softplus",
        "TVMError: Bytecode verification failed for function main",
        "AttributeError: module 'tvm' has no attribute 'gizmos'",
        "AttributeError: module 'tvm' has no attribute",
    ],
)
def test_a_stock_phrase_or_a_shared_preamble_is_no_likeness(log):
    assert verdict(log) == ("unknown",)


def test_a_message_that_other_programs_print_needs_its_cue():
    last = "AttributeError: Can't pickle local object 'main.<locals>.f'"
    assert verdict(traceback(last, "/tvm/autotvm/measure.py")) == ("known", "pickle")
    assert verdict(last) == ("similar", "pickle")
    assert verdict(traceback(last, "/tvm/relax/build.py")) == ("unknown",)
    assert verdict(traceback(last, "/srv/shop/jobs.py")) == ("unknown",)


def test_another_programs_traceback_is_unknown():
    log = traceback("AttributeError: module 'cv2' has no attribute 'gizmo'", "/srv/shop/app.py")
    assert verdict(log) == ("unknown",)


def test_a_known_warning_does_not_stand_in_for_an_unknown_failure():
    warning = "WARNING:autotvm:No record for workload conv2d, so a default is used\n"
    log = warning + traceback("ZeroDivisionError: division by zero")
    assert verdicts(log) == [("unknown",), ("known", "untuned")]


def test_of_two_failures_the_known_one_comes_first():
    known = traceback("AttributeError: module 'tvm' has no attribute 'gizmo'")
    log = traceback("ZeroDivisionError: division by zero") + "\n\nSecond try:\n\n" + known
    assert verdicts(log) == [("known", "renamed"), ("unknown",)]


def judged(profile, log):
    return Matcher(CaseIndex({"only": profile})).judge_log(read_log(log))[0][1]


def test_a_general_message_is_known_only_with_a_deciding_cue_or_a_message_of_its_own():
    general = "Cannot find the global widget in any loaded library: <*name>"
    own = "Cannot find the global widget in any loaded library: old.<*>"
    profile = Profile((general, own), general=(general,), decides=("git pull",))
    log = "TVMError: Cannot find the global widget in any loaded library: "
    found = judged(profile, log + "Spin_2")
    assert (found.verdict, found.ranked[0].values) == ("several", {"name": "Spin_2"})
    assert judged(profile, log[:-12]).verdict == "several"
    assert judged(profile, f"$ git pull\n{log}spin").verdict == "known"
    assert judged(profile, log + "old.spin").verdict == "known"


@pytest.mark.parametrize("cut", [None, -8])
def test_a_case_is_not_offered_for_a_log_that_shows_another_activity(cut):
    profile = Profile(CASES["ranks"].templates, activities=("importing",))
    last = f"TVMError: {profile.templates[0]}"[:cut]
    assert judged(profile, last).verdict == "known"
    assert judged(profile, traceback(last, "/tvm/relay/frontend/onnx.py")).verdict == "known"
    assert judged(profile, traceback(last, "/tvm/rpc/client.py")).verdict == "unknown"


@pytest.mark.parametrize(
    ("affected", "version", "expected"),
    [
        ("", "0.24.1", "known"),
        ("", "0.25.0", "similar"),
        (">=0.10,<0.27", "0.26", "similar"),
        (">=0.10,<0.27", "0.9", "similar"),
        ("<0.20", "0.22", "similar"),
    ],
)
def test_a_bug_is_not_claimed_for_a_release_that_has_its_fix(affected, version, expected):
    text = CASES["ranks"].templates[0]
    content = CaseContent(
        title="T", summary="S", category="api", cause="C", messages=[{"text": text}],
        fixes=[{"key": "a", "title": "A", "body": "B"}], affected=affected, fixed_in="0.25.0",
    )  # fmt: skip
    matcher = Matcher(CaseIndex({"bug": Profile.of(content)}))
    assert matcher.judge_log(read_log(text), version)[0][1].verdict == expected


def test_a_general_message_gives_way_to_the_reason_that_comes_with_it():
    general, reason = "The widget is not valid, so consider turning the check off", "Bad gadget <*>"
    cases = {"any": Profile((general,), general=(general,)), "gadget": Profile((reason,))}
    link = "During handling of the above exception, another exception occurred:"
    last = traceback(f"TVMError: {general}")
    for log, expected in [
        (last, "any"),
        (f"{last}. Bad gadget g1", "gadget"),
        (f"{traceback('TVMError: Bad gadget g1')}\n\n{link}\n\n{last}", "gadget"),
    ]:
        [(_, found)] = Matcher(CaseIndex(cases)).judge_log(read_log(log))
        assert [each.case for each in found.ranked] == [expected]


@pytest.mark.parametrize(("other", "expected"), [("(3, 8)", "unknown"), ("(3, 80)", "known")])
def test_a_name_that_a_cue_uses_twice_stands_for_equal_text(other, expected):
    cue = "Gadget[(<*shape>), <*>] against Gadget[(<*shape>), <*>]"
    profile = Profile(("The two gadgets cannot be joined",), excludes=(cue,))
    log = f"TVMError: {profile.templates[0]}: Gadget[(3, 8), f32] against Gadget[{other}, f16]"
    assert judged(profile, log).verdict == expected


def test_a_profile_stored_by_the_first_release_loads():
    stored = {"templates": ["a <*>"], "about": "A", "requires": [], "decides": ["b"]}
    stored |= {"excludes": [], "affected": "", "warning": False, "reports": 1}
    assert Profile.from_json(stored) == Profile(("a <*>",), "A", decides=("b",), reports=1)
