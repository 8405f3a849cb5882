import uuid

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from matcher.casefiles.reading import read_case, read_cases
from matcher.casefiles.schema import CaseFolder
from matcher.casefiles.writing import write_case
from matcher.text.files import FileError
from tests import factories


def folder_of(**changes):
    content = factories.content(**factories.PROVABLE | changes)
    return CaseFolder(
        id=uuid.uuid4(), slug="widget", content=content, proofs=[factories.proof(content)]
    )


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.text(st.characters(codec="utf-8", exclude_characters="\0"), min_size=1))
def test_any_prose_survives_a_round_trip(tmp_path_factory, prose):
    case = folder_of(cause=f"a{prose}z", fixed_in="0.20")
    assert read_case(write_case(case, tmp_path_factory.mktemp("cases"))) == case


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_on_windows_read_the_same(tmp_path, encoding):
    case = folder_of(cause="It’s gone.\n\nSecond paragraph.")
    folder = write_case(case, tmp_path)
    for path in filter(lambda path: path.is_file(), folder.rglob("*")):
        path.write_bytes(path.read_text().replace("\n", "\r\n").encode(encoding))
    assert read_case(folder) == case


@pytest.mark.parametrize(
    ("name", "old", "new", "reason"),
    [
        ("case.yaml", "category: schedule", "category: cooking", "category"),
        ("case.yaml", "format: 2", "format: 3", "expected 1"),
        ("case.yaml", "  title: Attach\n", "  evidence: verified\n  title: Attach\n", "evidence"),
        ("case.yaml", "category: schedule", "title: Twice\ncategory: schedule", "given twice"),
        ("attach.diff", " build()", " other()", "does not match"),
        ("evidence.yaml", "depth: executed", "depth: guessed", "depth"),
    ],
)
def test_a_fault_is_named_with_its_file_and_line(tmp_path, name, old, new, reason):
    path = write_case(folder_of(), tmp_path) / name
    text = path.read_text()
    line = text[: text.index(old)].count("\n") + 1
    path.write_text(text.replace(old, new))
    with pytest.raises(FileError, match=f"{name}:{line}: .*{reason}"):
        read_case(path.parent)


def test_what_editors_and_file_managers_add_changes_nothing(tmp_path):
    folder = write_case(case := folder_of(), tmp_path)
    for name in ("files/.DS_Store", "files/._tuning.log", "._attach.diff", "../._widget"):
        (folder / name).write_bytes(b"\0\5\x16\7\xff")
    text = (folder / "case.yaml").read_text()
    (folder / "case.yaml").write_text(f"---\n{text}sources:\nquestion: null\ncues: ~\n---\n")
    assert read_cases(tmp_path) == [case]


def test_the_word_null_and_a_second_document_are_not_lost(tmp_path):
    folder = write_case(case := folder_of(question="null"), tmp_path)
    assert read_case(folder) == case
    with (folder / "case.yaml").open("a") as file:
        file.write("---\ntitle: Another\n")
    with pytest.raises(FileError, match="one document"):
        read_case(folder)
