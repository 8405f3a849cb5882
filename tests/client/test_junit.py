import pytest

from tvmkb_client.failures import Failure
from tvmkb_client.junit import answered, grouped
from tvmkb_client.junit_reading import is_report, read_failures

ERROR = "OSError: /home/rené/a.so is missing"
TEST = f'<testcase name="a"><failure message="{ERROR}">E   {ERROR}</failure></testcase>'
REPORT = f'<?xml version="1.0" encoding="utf-8"?>\n<testsuites><testsuite>{TEST}</testsuite></testsuites>'


def groups(report):
    """Read a byte at a time after the declaration, so that every piece ends in an awkward place."""
    data = report if isinstance(report, bytes) else report.encode()
    assert is_report(data)
    return grouped(read_failures(data[:50], (bytes([byte]) for byte in data[50:])))


@pytest.mark.parametrize(
    "saved",
    [
        *(REPORT.encode(each) for each in ("utf-8-sig", "utf-16", "utf-16-be")),
        REPORT.replace("utf-8", "ISO-8859-1").encode("latin-1"),
        REPORT.replace("<testsuites>", '<testsuites xmlns="urn:junit">'),
        REPORT.replace("?>", '?>\n<?xml-stylesheet href="a.xsl"?><!-- x --><!DOCTYPE testsuites>'),
        *(REPORT.replace("E   ", f"{esc}[31mE   {esc}[0m") for esc in ("\x1b", "#x1B", "&#27;")),
    ],
)
def test_a_report_as_tools_really_save_it_reads_as_the_clean_one(saved):
    assert groups(saved) == [(["a"], f"E   {ERROR}")]


def test_causes_that_share_a_wrapper_are_told_apart():
    causes = {"a": "KeyError: 'w'", "b": "ValueError: axis 1", "c": "ValueError: axis 22"}
    tests = "".join(
        f'<testcase name="{name}"><failure message="RuntimeError: build failed">'
        f"E   {cause}\n\ntest_{name}.py:3\nE   RuntimeError: build failed</failure></testcase>"
        for name, cause in causes.items()
    )
    unknown = {"error": {"message": "build failed"}, "matches": [], "verdict": "unknown"}
    found = answered(groups(f"<testsuite>{tests}</testsuite>"), lambda _: unknown)
    assert [group.tests for group in found] == [["b", "c"], ["a"]]


NOT_RUN = '><testcase name="t" status="notrun"><skipped message="{}"/></testcase>'.format


@pytest.mark.parametrize(
    ("inside", "failed"),
    [
        ('><error message="ImportError: no tvm"/>', ["s"]),
        (' errors="1"><testcase name="t"/>', ["s"]),
        (f' failures="1">{TEST}', ["a"]),
        ('><testcase name="t" status="fail"/>', ["t"]),
        (NOT_RUN("Unable to find executable"), ["t"]),
        (NOT_RUN("SKIP_RETURN_CODE=77"), []),
        ('><testcase name="DISABLED_t" status="notrun" result="suppressed"/>', []),
    ],
)
def test_a_failure_outside_a_tests_failure_element_counts(inside, failed):
    found = groups(f'<testsuite name="s"{inside}</testsuite>')
    assert [name for names, _ in found for name in names] == failed


def test_a_report_without_tests_is_not_a_pass():
    with pytest.raises(Failure, match="holds no test"):
        groups("<testsuites/>")


def test_failures_come_before_the_report_is_read_to_its_end():
    pieces = iter([TEST.encode()] * 100)
    assert next(read_failures(b"<testsuite>", pieces)).name == "a"
    assert len(list(pieces)) > 90
