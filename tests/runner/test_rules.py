"""Each rule's examples. ``-k NAME`` runs one rule's alone."""

import ast
import inspect
import re

import pytest
import yaml

from matcher.diffs import apply_diff, make_diff
from runner import rule_tables
from runner.fixes import applying
from runner.fixes.registry import check, rewrites
from runner.snippets import repairing
from runner.snippets.paste import Paste
from tests.runner.examples import ports, repairs
from tests.runner.examples import rewrites as rewrite_examples

REWRITES = rewrites()
RULES = {kind: {r.name: r for r in table} for kind, table in rule_tables.TABLES.items()}
RULES["rewrites"] = REWRITES  # With the other names of update_apis.
EXAMPLES = {
    "repairs": repairs.EXAMPLES,
    "rewrites": rewrite_examples.EXAMPLES,
    "rules": ports.EXAMPLES,
}


def examples(kind, wanted):
    return [
        pytest.param(name, example, id=f"{name}-{number}")
        for name in RULES[kind]
        for number, example in enumerate(EXAMPLES[kind][name])
        if wanted(example)
    ]


def asked_about(name, example):
    """The error as a log gives it, so that the repairs leave the fault alone."""
    if name in ("correct_target", "target_to_dict"):
        return "Target creation from string failed"
    return {
        "has no attribute 'context'": "module 'tvm' has no attribute 'context'",
        "cannot import name 'context'": "cannot import name 'context' from 'tvm'",
        "cannot import name 'tir'": "cannot import name 'tir' from 'tvm'",
        "unexpected keyword argument": "unexpected keyword argument 'ctx'",
    }.get(example.error, example.error)


def with_comments(source):
    """A comment of its own above each top-level statement, for a rule to keep."""
    lines = source.splitlines(keepends=True)
    for node in ast.parse(source).body:
        first = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
        lines[first - 1] = f"# Note {first}.\n{lines[first - 1]}"
    return "".join(lines)


@pytest.fixture(scope="module")
def trials(request, run_all):
    """The selected examples, each run before and after its rewrite."""
    selected = [i.callspec.params for i in request.session.items if "trials" in i.fixturenames and i.module is request.module]  # fmt: skip
    pairs = [(params["name"], params["example"]) for params in selected]
    sources = [
        with_comments(repairing.repair(e.source, asked_about(r, e), None, e.runtime).source)
        for r, e in pairs
    ]
    runtimes = [example.runtime for _, example in pairs]
    before = run_all(list(zip(runtimes, sources, strict=True)))
    edits = [
        applying.rewrite(source, name, example.params, log, example.runtime)
        for (name, example), source, (_, log) in zip(pairs, sources, before, strict=True)
    ]
    after = run_all(list(zip(runtimes, (e.source if e else "" for e in edits), strict=True)))
    results = zip(sources, before, edits, after, strict=True)
    return {id(example): result for (_, example), result in zip(pairs, results, strict=True)}


@pytest.mark.parametrize(("name", "example"), examples("rewrites", lambda e: e.error))
def test_a_rewrite_fixes_the_fault_on_real_tvm(name, example, trials):
    source, (status, log), edit, (status_after, log_after) = trials[id(example)]
    assert status != 0 and example.error in log, log[-600:]
    assert edit is not None
    diff = make_diff(source, edit.source)
    assert status_after == 0, diff + log_after[-600:]
    assert example.shows in edit.source, diff
    assert apply_diff(source, diff) == edit.source
    comments = re.findall(r"# .+", source)
    assert comments and [each for each in comments if each not in edit.source] == [], diff


@pytest.mark.parametrize(("name", "example"), examples("rewrites", lambda e: not e.error))
def test_a_rewrite_leaves_code_without_the_fault_alone(name, example):
    assert applying.rewrite(example.source, name, example.params, "", example.runtime) is None


@pytest.mark.parametrize("name", REWRITES)
def test_a_rewrite_declares_its_parameters_two_faulty_examples_and_a_sound_one(name):
    rule = REWRITES[name]
    assert set(list(inspect.signature(rule.apply).parameters)[1:]) == rule.params.keys()
    own = EXAMPLES["rewrites"][name]
    assert 2 <= sum(bool(example.error) for example in own) < len(own)


def test_a_rewrite_does_nothing_outside_its_releases():
    source = EXAMPLES["rewrites"]["mark_s_tir"][0].source
    assert applying.rewrite(source, "mark_s_tir", {}, "", "relax-0.27")
    assert applying.rewrite(source, "mark_s_tir", {}, "", "0.24") is None


@pytest.mark.parametrize(("name", "example"), examples("repairs", bool))
def test_a_repair_fixes_its_fault_with_a_note_and_leaves_other_text_alone(name, example):
    paste = Paste(example.source)
    RULES["repairs"][name].apply(paste)
    if example.shows:
        assert example.shows in paste.text and paste.text != example.source and paste.notes
    else:
        assert (paste.text, paste.notes) == (example.source, [])


@pytest.mark.parametrize("kind", RULES)
def test_each_rule_has_examples_and_a_summary(kind):
    assert RULES[kind].keys() == EXAMPLES[kind].keys()
    assert all(rule.summary for rule in RULES[kind].values())


def test_the_manual_has_the_tables_that_the_registry_gives():
    page = rule_tables.PAGE.read_text()
    assert page == rule_tables.with_tables(page), "run python -m runner.rule_tables"
    assert [name for name in REWRITES if f"`{name}`" not in page] == []


def test_bundled_cases_name_at_least_fifteen_rewrites_with_sound_parameters():
    texts = [
        path.read_text() for path in rule_tables.PAGE.parents[1].glob("fixtures/cases/*/case.yaml")
    ]
    cases = [yaml.load(text, yaml.CSafeLoader) for text in texts if "rewrite:" in text]
    named = [fix["rewrite"] for case in cases for fix in case["fixes"] if "rewrite" in fix]
    for rewrite in named:
        check(rewrite["name"], {k: str(v) for k, v in rewrite.get("params", {}).items()})
    assert len({rewrite["name"] for rewrite in named}) >= 15
