import os
import subprocess
import sys
from io import StringIO

import pytest
from django.core.management import call_command

from kb.cases import revising
from kb.pastes.answering import consult
from kb.reports.storing import store
from kb.runs.questions import match_log
from kb.search.answers import answer, similar_cases
from kb.search.evaluation.trials import judge
from kb.search.snapshot import current_matcher
from matcher.reports import Record
from tests.factories import PROVABLE, content, proof, published

pytestmark = pytest.mark.django_db

LOG = "TVMError: Widget pass found no gadget attached to stage conv2d"
MEMORY = {
    "title": "The GPU runs out of memory",
    "summary": "The model's weights do not fit on the graphics card.",
    "messages": [{"text": "Device allocation of <*> bytes failed: out of memory"}],
}
PARAPHRASE = "TVMError: the graphics card has too little memory for the model weights"


def found(log):
    finding = answer(log).findings[0]
    return finding.verdict, [match.case.slug for match in finding.matches]


def reindex():
    call_command("reindex", fetch=True, stdout=StringIO())


def test_a_published_case_is_matched_at_once_with_its_reason():
    assert found(LOG) == ("unknown", [])
    case = published()
    [match] = answer(LOG).findings[0].matches
    assert match.case == case
    assert "Widget pass found no gadget" in match.why[0]


def test_only_the_published_revision_is_matched():
    case = published()
    edit = revising.draft(content(messages=[{"text": "Sprocket alignment was lost"}]), case)
    assert found("TVMError: Sprocket alignment was lost") == ("unknown", [])
    revising.publish(edit)
    assert found("TVMError: Sprocket alignment was lost") == ("known", [case.slug])
    assert found(LOG) == ("unknown", [])


def test_a_new_verification_reaches_the_next_answer():
    case = published(**PROVABLE)
    assert answer(LOG).findings[0].matches[0].case.proofs() == {}
    case.record(proof(case.content))
    assert list(answer(LOG).findings[0].matches[0].case.proofs()) == ["attach"]


def test_an_obsolete_case_no_longer_competes():
    retired, kept = published("retired"), published("kept")
    assert found(LOG)[0] == "several"
    revising.set_status(retired, "obsolete")
    assert found(LOG) == ("known", [kept.slug])


def test_the_stated_version_separates_causes():
    published("old", affected="<0.20")
    published("new", affected=">=0.20")
    result = answer(LOG, "0.27")
    assert [match.case.slug for match in result.findings[0].matches] == ["new"]
    assert result.tvm_version == "0.27"


@pytest.mark.parametrize(
    ("name", "version", "verdict"),
    [
        ("relay.build_module._BuildModule", "0.19", "several"),
        ("relay.build_module._BuildModule", "0.27", "similar"),
        ("relay.build_module._BuildModul", "0.19", "similar"),
    ],
)
def test_a_general_case_is_not_claimed_for_a_wrong_name_but_is_still_tried(name, version, verdict):
    case = published(messages=[{"text": "Cannot find global function relay.<*>", "general": True}])
    log = f"TVM version: {version}\nValueError: Cannot find global function {name}"
    assert consult(log, None).verdict == verdict
    assert found(log) == (verdict, [case.slug])
    assert judge(current_matcher(), log).verdict == verdict
    assert [suspect.slug for suspect in match_log(version, log)] == [case.slug]


def test_a_case_that_is_ruled_out_takes_its_reports_with_it():
    links = ["https://example.org/t/1", "https://example.org/t/2"]
    store([Record(url=link, title="No gadget", error=LOG) for link in links])
    published(cues={"excludes": ["sprocket.py"]}, sources=[{"title": "Thread", "url": links[0]}])
    assert sorted(each.url for each in consult(LOG, None).reports) == links
    log = f'Traceback (most recent call last):\n  File "sprocket.py", line 1, in go\n{LOG}'
    assert [each.url for each in consult(log, None).reports] == links[1:]


def test_embeddings_find_a_message_in_other_words():
    published()
    published("gpu-memory", **MEMORY)
    assert found(PARAPHRASE) == ("unknown", [])
    reindex()
    assert found(PARAPHRASE) == ("similar", ["gpu-memory"])
    assert not answer(PARAPHRASE).lexical_only


def test_a_case_published_later_gets_its_vectors(django_capture_on_commit_callbacks):
    published()
    reindex()
    with django_capture_on_commit_callbacks(execute=True):
        published("gpu-memory", **MEMORY)
    assert found(PARAPHRASE) == ("similar", ["gpu-memory"])


@pytest.mark.parametrize("damaged", [False, True])
def test_without_a_usable_model_matching_goes_on_and_says_so(settings, tmp_path, damaged):
    published()
    reindex()
    settings.MODELS_DIR = tmp_path
    if damaged:
        place = tmp_path / settings.MODEL.replace("/", "--")
        place.mkdir()
        (place / "tvmkb-identity").write_text("a model whose files are gone")
    assert found(LOG)[0] == "known"
    assert found(PARAPHRASE)[0] == "unknown"
    assert answer(LOG).lexical_only


def test_similar_cases_finds_duplicates_of_a_template():
    case = published()
    published("gpu-memory", **MEMORY)
    assert [match.case for match in similar_cases("Widget pass found no gadget for <*>", 5)] == [
        case
    ]
    assert similar_cases("", 5) == []


def test_another_process_sees_a_change_on_its_next_paste(database_url):
    script = """
import sys, django
django.setup()
from kb.pastes.answering import consult
from kb.reports.storing import store
from kb.search.answers import answer
for line in sys.stdin:
    print(answer(line).findings[0].verdict, flush=True)
"""
    env = {**os.environ, "DATABASE_URL": database_url, "DJANGO_SETTINGS_MODULE": "kb.site.settings"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script], env=env, **pipes) as other:

        def ask():
            print(LOG, file=other.stdin, flush=True)
            return other.stdout.readline().strip()

        assert ask() == "unknown"
        case = published()
        assert ask() == "known"
        revising.set_status(case, "obsolete")
        assert ask() == "unknown"
