import json
import re
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from kb.cases import revising
from tests.factories import published

pytestmark = pytest.mark.django_db

WIDGET = "TVMError: Widget pass found no gadget attached to stage conv2d"


def evaluate(path, *flags):
    output = StringIO()
    call_command("evaluate", path, *flags, stdout=output)
    return output.getvalue()


def reports(tmp_path, *rows):
    path = tmp_path / "reports.jsonl"
    path.write_text("".join(json.dumps({"log": log, "fault": fault}) + "\n" for log, fault in rows))
    return path


def test_it_counts_right_missed_and_wrong_answers(tmp_path):
    revising.rename(published("old-slug"), "widget")
    path = reports(
        tmp_path,
        (WIDGET, "old-slug"),
        ("KeyError: 7", "widget"),
        (WIDGET, None),
        ("", None),
        ("KeyError: 8", "never-written"),
    )
    output = evaluate(path, "--quick")
    assert re.search(r"tvmkb +1/3 +33.3% +1/3 +33.3% +1/5 +20.0%", output)
    assert "missed line 2: wanted widget, got unknown" in output
    assert "WRONG  line 3: wanted no case, got known widget" in output
    assert "line 5: wanted never-written (not published)" in output


def test_it_compares_with_baselines_and_leaves_cases_out(tmp_path):
    published("widget")
    published("twin")
    published("stray", messages=[{"text": "The sprocket table is corrupt"}])
    call_command("reindex", fetch=True, stdout=StringIO())
    log = f"{WIDGET}\n\nThe above exception was the direct cause of the following exception:\n\nValueError: The sprocket table is corrupt"
    output = evaluate(reports(tmp_path, (log, "stray")))
    for row in ("BM25", "Character TF-IDF", "Embedding of the raw log", "templates", "Buried"):
        assert re.search(rf"^{row}.* \d/1 ", output, re.MULTILINE)
    assert "0 of 3 are known as another case, and 2 as one that shares the message" in output


@pytest.mark.parametrize(
    ("text", "complaint"),
    [("", "holds no logs"), ('{"log": "x"}', ":1: fault"), ("\nnot json", ":2: Invalid JSON")],
)
def test_a_bad_file_is_refused_with_its_line(tmp_path, text, complaint):
    published()
    (tmp_path / "bad.jsonl").write_text(text)
    with pytest.raises(CommandError, match=complaint):
        evaluate(tmp_path / "bad.jsonl")
