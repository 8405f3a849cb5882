"""Pick a thread's snippets, versions, answer and pull requests out of its text."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from kb.imports.remedies import Remedy, find_remedy, remedy_in_page
from kb.imports.threads import Thread
from matcher.logs.environment import read_environment
from matcher.logs.frames import is_frame

_MOST = 10
_LONGEST_SNIPPET = 100_000
_BLOCK = re.compile(
    r"```(?:[\w+-]*+[ \t]*+\n|auto )?(?P<fenced>.*?)(?:```|\Z)"
    r"|^`(?P<ticked>[^`\n]*+\n[^`]++)`$"
    r"|(?<=\n\n)(?P<indented>(?:(?: {4}|\t)[^\n]*+(?:\n++|\Z))++)",
    re.DOTALL | re.MULTILINE,
)
_RELAY_TEXT = re.compile(r"(?m)^(?:v0\.0\.\d|#\[version = \"0\.0\.\d\"\])$")
_RELAY_LINE = re.compile(
    r"""\s*+(?:[%{}\]"/]|(?:fn|def|let|free_var|type)\b|#?\[?METADATA|[\w.]++\()"""
)
_TVM_CODE = re.compile(r"\b(?:tvm|relay|relax|te|tirx?|topi|autotvm|nnvm|[TRI])\.\w|import tvm")
_PULL = re.compile(r"https?://[\w.:-]++/[\w.-]++/[\w.-]++/pull/\d++")
_PULL_BY_NUMBER = re.compile(r"(?i)\b(?:PR|pull request|(?:fixed|resolved) (?:by|in)) #(\d{1,7})\b")
_RELEASE = re.compile(r"(?<![\w./-])v(0\.[1-9]\d?(?:\.\d{1,2})?(?:\.dev\d*+)?)(?!\.?\d)")
_COMMIT = re.compile(r"(?:\b(?:commit|hash)\W{1,3}|tvm/(?:tree|commit)/)([0-9a-f]{7,40})\b")


@dataclass(frozen=True)
class ThreadDetails:
    snippets: tuple[str, ...]
    versions: tuple[str, ...]
    target: str
    pull_requests: tuple[str, ...]
    answer: Remedy | None


def extract_details(thread: Thread) -> ThreadDetails:
    text = thread.text
    snippets = (snippet for post in thread.posts for snippet in snippets_in(post.text))
    version, target = read_environment(text)
    return ThreadDetails(
        snippets=tuple(dict.fromkeys(islice(snippets, _MOST))),
        versions=tuple(dict.fromkeys(_versions(text, version)))[:_MOST],
        target=target or "",
        pull_requests=tuple(dict.fromkeys(_pull_requests(thread)))[:_MOST],
        answer=_answer(thread),
    )


def code_blocks(text: str) -> Iterator[str]:
    for found in _BLOCK.finditer(f"\n\n{text}"):
        if block := found[found.lastgroup or 0].strip("\n").rstrip():
            yield textwrap.dedent(block)


def snippets_in(text: str) -> Iterator[str]:
    """Programs that use TVM, as opposed to logs and commands."""
    found = False
    for block in code_blocks(text):
        is_log = "Traceback" in block or any(map(is_frame, block.split("\n")[:50]))
        program = _TVM_CODE.search(block) and ("=" in block or "import " in block)
        if len(block) <= _LONGEST_SNIPPET and not is_log and (program or _RELAY_TEXT.match(block)):
            found = True
            yield block
    if not found and (dumped := _dumped_relay(text)):
        yield dumped


def _dumped_relay(text: str) -> str:
    """The Relay text that an old release printed with its error; empty if there is none."""
    header = _RELAY_TEXT.search(text)
    if not header:
        return ""
    lines = text[header.start() : header.start() + _LONGEST_SNIPPET].split("\n")
    prose = (at for at, line in enumerate(lines) if at and line and not _RELAY_LINE.match(line))
    dump = "\n".join(lines[: next(prose, len(lines))]).strip()
    return dump if "{" in dump else ""


def _versions(text: str, logged: str | None) -> Iterator[str]:
    if logged:
        yield logged
    yield from _RELEASE.findall(text)
    yield from (f"commit {commit[:12]}" for commit in _COMMIT.findall(text))


def _pull_requests(thread: Thread) -> Iterator[str]:
    text = thread.text
    yield from _PULL.findall(text)
    if issue := re.match(r"(.+)/issues/\d+$", thread.url):
        yield from (f"{issue[1]}/pull/{number}" for number in _PULL_BY_NUMBER.findall(text))
    yield from thread.links


def _answer(thread: Thread) -> Remedy | None:
    return find_remedy(thread) or (
        remedy_in_page(thread.posts[0]) if len(thread.posts) == 1 else None
    )
