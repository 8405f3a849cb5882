"""The bundled cases against logs that the runtimes printed for snippets of our own.

Each line of regression.jsonl holds a snippet, its runtime and its log. None is a case's
reproduction. Those with no fault are lookalikes, which no case may claim.
"""

from pathlib import Path

import pytest

from kb.cases.models import Case, Verification
from kb.search.evaluation import trials
from kb.search.evaluation.labelled import Tally, read_labelled
from kb.search.snapshot import current_matcher
from tests.bundled import bundled_cases, bundled_matcher

FILE = Path(__file__).with_name("regression.jsonl")


@pytest.fixture(scope="module")
def folders():
    return [each for each in bundled_cases() if each.status == "published"]


@pytest.fixture(scope="module")
def lexical():
    return bundled_matcher()


@pytest.fixture(scope="module")
def reports(folders):
    ids = {slug: each.slug for each in folders for slug in (each.slug, *each.aliases)}
    return read_labelled(FILE, ids)


def test_every_log_gets_its_case_and_no_lookalike_is_claimed(bundled_db):
    ids = {slug: str(pk) for slug, pk in Case.objects.values_list("slug", "pk")}
    matcher, reports = current_matcher(), read_labelled(FILE, ids)
    assert matcher.neighbours
    judged = [(report, trials.judge(matcher, report.log)) for report in reports]
    assert [r.line for r, found in judged if r.wrongly_claimed(found)] == []
    assert [r.fault for r, found in judged if r.fault and not r.right_first(found)] == []
    tally = Tally.of(reports, [found for _, found in judged])
    assert tally.confident >= 0.95 * tally.with_case

    slugs = {pk: slug for slug, pk in ids.items() if pk in matcher.index}
    recorded = {str(pk): text for pk, text in Verification.objects.values_list("case", "error")}
    own = trials.own_messages({pk: matcher.index[pk] for pk in slugs}, slugs, recorded)
    confusions = [each for each in trials.left_out(matcher, own) if not each.shares_message]
    assert [(each.sample.fault, slugs[each.case]) for each in confusions] == []


def test_damage_costs_at_most_two_points(lexical, reports):
    clean = Tally.of(reports, [trials.judge(lexical, report.log) for report in reports])
    forms = [*trials.mangled(lexical, reports).values(), trials.buried(lexical, reports)]
    damaged = Tally.of(reports * len(forms), [found for form in forms for found in form])
    assert damaged.confident / damaged.with_case >= clean.confident / clean.with_case - 0.02
    assert damaged.wrong / damaged.logs <= 0.01


def test_with_its_case_left_out_no_error_is_known_as_an_unrelated_one(lexical, folders):
    profiles = {each.slug: lexical.index[each.slug] for each in folders}
    recorded = {each.slug: proof.error for each in folders for proof in each.proofs}
    own = trials.own_messages(profiles, {slug: slug for slug in profiles}, recorded)
    confusions = [each for each in trials.left_out(lexical, own) if not each.shares_message]
    assert [(each.sample.fault, each.case) for each in confusions] == []


NOTE = "note: run with `TVM_BACKTRACE=1` environment variable to display a backtrace."
NVCC = "nvcc fatal   : Unsupported gpu architecture 'compute_90'"


@pytest.mark.parametrize(
    ("log", "case"),
    [
        (NOTE, "tvmscript-error-hidden"),
        (f"pad: the width must be even\n{NOTE}", None),
        (f"error: no such widget\n --> a.py:1:1\n{NOTE}", None),
        (f"[ 9%] Building CXX object CMakeFiles/a.dir/a.cc.o\n{NVCC}", "nvcc-too-old-for-gpu-arch"),
        (f"[ 9%] Building CUDA object CMakeFiles/a.dir/a.cu.o\n{NVCC}", None),
        ("ImportError: cannot import name 'te' from 'tvm' (/opt/tvm/__init__.py)", "docs-newer-than-installed-tvm"),
    ],
)  # fmt: skip
def test_the_lines_around_a_message_decide_whether_it_is_claimed(lexical, log, case):
    found = trials.judge(lexical, log)
    assert (found.ranked[0].case if found.claimed else None) == case


def test_a_folder_that_hides_tvm_is_not_taken_for_an_old_release(lexical):
    found = trials.judge(
        lexical, "ImportError: cannot import name 'te' from 'tvm' (unknown location)"
    )
    assert "docs-newer-than-installed-tvm" not in [each.case for each in found.ranked]
