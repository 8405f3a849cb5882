"""Read the failures of a JUnit XML report as a stream, so that its size does not matter."""

import codecs
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from xml.etree import ElementTree

from matcher.text.pasted import without_colour
from matcher.text.possessive import re
from tvmkb_client.failures import BAD_INPUT, Failure

_LONGEST_TEXT = 200_000
_HEAD_BYTES = 8000
_START = re.compile(r"(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>]*>)*+<testsuites?[\s>/]", re.DOTALL)
_DECLARED = re.compile(rb"""\s*<\?xml[^>]*encoding=["'](?!utf)([\w-]+)""", re.IGNORECASE)
# XML forbids control characters, but test runners write them anyway.
_ESCAPE = re.compile(r"\x1b|&#(?:27|x0*1[bB]);")
_CONTROL = re.compile(r"[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|&#(?:[0-8]|x0*[0-8]);")
_PYTEST_ESCAPE = "#x1B"
_HOLDERS = ("testcase", "testsuite", "testsuites")


@dataclass(frozen=True)
class FailedTest:
    """A failure of a test, or of a whole suite."""

    name: str
    message: str
    text: str
    printed: str


@dataclass
class _Element:
    tag: str
    attributes: dict[str, str]
    text: str = ""
    parts: list["_Element"] = field(default_factory=list)
    """Its children, other than tests and suites."""


def is_report(head: bytes) -> bool:
    head = head[:_HEAD_BYTES]
    return _START.match(head.decode(json.detect_encoding(head), "replace")) is not None


def read_failures(head: bytes, rest: Iterable[bytes]) -> Iterator[FailedTest]:
    """Parse a report. ``head`` is its start, and ``rest`` gives the remainder in pieces."""
    reader = _Reader()
    parser = ElementTree.XMLParser(target=reader)
    try:
        for text in _texts(head, iter(rest)):
            parser.feed(_CONTROL.sub("", _ESCAPE.sub(_PYTEST_ESCAPE, text)))
            yield from reader.take()
        parser.close()
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise Failure(BAD_INPUT, f"the JUnit report is not whole XML: {error}") from None
    yield from reader.take()
    if not reader.tests and not reader.failures:
        raise Failure(BAD_INPUT, "the JUnit report holds no test.")


def _texts(head: bytes, rest: Iterator[bytes]) -> Iterator[str]:
    # PowerShell saves UTF-16 and leaves the declaration as it was, so the first bytes decide.
    declared = _DECLARED.match(head)
    encoding = declared[1].decode() if declared else json.detect_encoding(head)
    decoder = codecs.getincrementaldecoder(encoding)("replace")
    text = decoder.decode(head).lstrip()
    for piece in rest:
        cut = text.rfind("&", -10) if "&" in text[-10:] else len(text)  # Keep a reference whole.
        yield text[:cut]
        text = text[cut:] + decoder.decode(piece)
    yield text


class _Reader:
    """The parser's target. It holds only the open elements, and the end of each one's text."""

    def __init__(self) -> None:
        self.tests = self.failures = 0
        self._open: list[tuple[_Element, int]] = []
        self._found: list[FailedTest] = []

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        name = tag.rpartition("}")[2]  # Without its namespace.
        self._open.append((_Element(name, attributes), self.failures))

    def data(self, text: str) -> None:
        element = self._open[-1][0]
        element.text += text
        if len(element.text) > 2 * _LONGEST_TEXT:
            element.text = element.text[-_LONGEST_TEXT:]

    def end(self, tag: str) -> None:
        element, failures_before = self._open.pop()
        if element.tag not in _HOLDERS:
            self._open[-1][0].parts.append(element)
            return
        self.tests += element.tag == "testcase"
        found = list(_failures_of(element, has_failed_tests=self.failures > failures_before))
        self.failures += len(found)
        self._found += found

    def take(self) -> list[FailedTest]:
        found, self._found = self._found, []
        return found


def _failures_of(element: _Element, has_failed_tests: bool) -> Iterator[FailedTest]:
    """An element's failures. ``has_failed_tests`` says whether its tests already gave a failure."""
    attributes = element.attributes
    failures = [part for part in element.parts if part.tag in ("failure", "error")]
    if not failures and not has_failed_tests and (reason := _silent_failure(element)):
        failures = [_Element("error", {"message": reason})]
    name = (
        "::".join(filter(None, (attributes.get("classname"), attributes.get("name"))))
        or "the suite"
    )
    for failure in failures:
        texts = {part.tag: _plain(part.text) for part in element.parts}
        text = _plain(failure.text)
        # TVM prints a diagnostic and raises only a pointer to it; CTest has no text at all.
        printed = texts.get("system-err") or ("" if text else texts.get("system-out", ""))
        yield FailedTest(name, _plain(failure.attributes.get("message", "")), text, printed)


def _silent_failure(element: _Element) -> str:
    """A message for a failed test or suite that has no ``failure`` or ``error`` element."""
    attributes = element.attributes
    if any(attributes.get(count, "0") not in ("0", "") for count in ("failures", "errors")):
        return "The suite counts failures, and names none."
    skips = (part.attributes.get("message", "") for part in element.parts if part.tag == "skipped")
    reason = next(skips, "")
    # CTest gives this status to a missing program, but also to a skipped test. GoogleTest gives it
    # to a disabled test.
    is_deliberate = (
        reason.startswith(("SKIP_", "Disabled"))
        or "DISABLED_" in str(attributes)
        or "result" in attributes
    )
    if attributes.get("status") == "notrun" and not is_deliberate:
        return f"The test did not run. {reason}"
    return "The test failed." if attributes.get("status") in ("fail", "failed") else ""


def _plain(text: str) -> str:
    return without_colour(text[-_LONGEST_TEXT:].replace(_PYTEST_ESCAPE, "\x1b")).strip()
