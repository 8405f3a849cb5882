"""The answer to a log. The page, the API, replies, the terminal and MCP all show this."""

import datetime
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, TypeVar
from urllib.parse import urlencode, urlsplit

from pydantic import ConfigDict, Field, GetPydanticSchema, TypeAdapter, with_config
from pydantic.json_schema import SkipJsonSchema

from matcher.casefiles.schema import Rewrite, Source
from matcher.logs.types import LoggedError, Reading
from matcher.ranking.verdicts import Verdict
from matcher.reports import State
from matcher.source.facts.fact import LEADING, Fact
from matcher.source.messages.origin import Origin
from matcher.source.names.missing import Moved

_T = TypeVar("_T")
_UNREAD = GetPydanticSchema(lambda _, handler: handler.generate_schema(Any))
Internal = Annotated[SkipJsonSchema[Annotated[_T, _UNREAD]], Field(exclude=True)]
"""A field that the API leaves out."""

_documented = with_config(ConfigDict(use_attribute_docstrings=True))

EVIDENCE = {
    "verified": "We ran it: the reproduction fails with this error, and passes with the fix.",
    "confirmed": "A reporter said that it worked.",
    "upstream": "It comes from TVM itself: a merged fix, or a maintainer's statement.",
    "suggested": "Plausible, but untested.",
    "open": "No fix is known; this is what to check.",
}
DEPTHS = {
    "executed": "The fixed code ran, and its results were checked.",
    "compiled": "The fixed code was built, but its results were not checked.",
    "lowered": "The fixed code was only lowered: a stand-in took the place of CUDA.",
    "ran": "The fixed code finished cleanly, but it builds nothing.",
}
Blame = Literal["code", "model", "environment", "limit", "bug"]
BLAMES: dict[Blame, str] = {
    "code": "the code that calls TVM",
    "model": "the model",
    "environment": "the installation or the machine",
    "limit": "a limit of TVM",
    "bug": "a bug in TVM",
}
_NOT_YOUR_CODE = (
    "If TVM's own importer, pass or schedule rule did this, and not your code, "
    "it may be a bug or a limit of TVM. "
)


def claimed_among(matches: tuple[_T, ...], verdict: Verdict) -> tuple[_T, ...]:
    """The matches that are given as the error's cause, or as its possible causes."""
    return {"known": matches[:1], "several": matches}.get(verdict, ())


@dataclass(frozen=True)
class ShownProof:
    """The run that proved a fix."""

    runtime: str
    tvm_version: str
    date: datetime.date
    digest: str
    where: str
    note: str


@_documented
@dataclass(frozen=True)
class ShownFix:
    key: str
    title: str
    body: str
    cost: str
    diff: str
    is_example: bool
    """True if the diff only illustrates the fix, and is not one of the case's reproduction."""
    evidence: str
    basis: str
    source: str
    proof: ShownProof | None
    depth: str | None
    releases: str
    """Where the fix applies, in words; empty if anywhere."""
    applies: bool | None
    """To tvm_version; null if that is not known."""
    rewrite: Rewrite | None
    """The named edit that applies it to any script; null if it is not mechanical."""
    anchor: Internal[str]

    @property
    def more(self) -> str:
        """The body; empty if it only repeats the title."""
        return "" if self.body == self.title else self.body

    @property
    def meaning(self) -> str:
        return f"{EVIDENCE[self.evidence]} {DEPTHS.get(self.depth or '', '')}".strip()


@_documented
@dataclass
class ShownCase:
    """A case for one reader: with their log's values, and the fixes for their release first."""

    slug: str
    title: str
    evidence: str
    url: str
    summary: str
    cause: str
    question: str
    severity: Literal["error", "warning"]
    version_note: str
    fixes: tuple[ShownFix, ...]
    still_failing: str
    sources: tuple[Source, ...]
    has_reproduction: bool
    version: Internal[str | None]
    quoted_summary: Internal[str]
    forum_reply: str = ""

    @property
    def query(self) -> str:
        """The query string that keeps the reader's version in a link to the case's page."""
        return f"?{urlencode({'version': self.version}, errors='replace')}" if self.version else ""


@_documented
@dataclass(frozen=True)
class Match:
    slug: str
    title: str
    url: str
    score: float
    evidence: str
    why: tuple[str, ...]
    summary: str
    question: str
    """What tells this cause from others with the same message."""
    values: dict[str, str]
    """The named parts of the message, from this log."""
    version_note: str
    """Whether the case affects your release, or your release has its fix; empty if unknown."""
    case: ShownCase | None
    """With `full`, the whole matched case, with those values filled in."""


@_documented
@dataclass(frozen=True)
class Explanation:
    """A note on the place where TVM failed, or a guide to an error around TVM. It was not run."""

    text: str
    """Markdown."""
    blame: Blame
    """Whose fault the note assumes. The log does not show it, and it is often TVM's own."""
    scope: Literal["message", "function", "file"]
    """What the note is about."""
    url: str
    read_in: tuple[str, ...] = ()
    """The releases whose source was read for it."""
    basis: str = ""
    """For a guide to an error around TVM, what it was written from. Empty for a note."""
    is_background: bool = False
    """True if the text only says what TVM was doing, and names no cause."""

    @property
    def heading(self) -> str:
        return "Where TVM failed" if self.is_background else "What this error means"

    @property
    def page(self) -> str:
        """The path of its URL, for use in a form."""
        return urlsplit(self.url).path

    @property
    def caveat(self) -> str:
        if self.basis:
            return f"General advice for this kind of error. {self.basis}"
        source = f"the source of {' and '.join(self.read_in)}" if self.read_in else "TVM's source"
        if self.is_background:
            return f"We do not know the cause of this error. Read from {source}."
        general = " It covers a whole file, not this error alone." * (self.scope == "file")
        doubt = _NOT_YOUR_CODE * (self.blame == "code")
        return f"{doubt}Read from {source}, and not run.{general}"


@_documented
@dataclass(frozen=True)
class ShownReport:
    url: str
    title: str
    year: int | None
    error: str
    tvm_version: str
    state: State
    resolution: str
    """How the thread ended. It is not a verified fix."""
    fix_url: str
    fixed_in: str
    """The first release that holds the fix, if that is known."""
    reviewed: bool
    """False if nobody has read the thread, and the state comes from the tracker or forum."""
    quotation: str = ""
    """The start of the post that solved it, as a sync found it. Nobody has checked it."""
    quotation_url: str = ""
    quotation_basis: str = ""
    """Why that post was taken for the answer."""
    why: tuple[str, ...] = ()


@dataclass(frozen=True)
class ErrorLine:
    type: str
    message: str

    def __str__(self) -> str:
        return f"{self.type}: {self.message}" if self.type else self.message


@_documented
@dataclass(kw_only=True)
class Finding:
    """All that is known of one error, in layers."""

    verdict: Verdict
    """The verdict is about cases only, not the other layers."""
    error: ErrorLine
    is_warning: bool = False
    matches: tuple[Match, ...] = ()
    explanation: Explanation | None = None
    facts: tuple[Fact, ...] = ()
    """What is true of this log's names and values."""
    reports: tuple[ShownReport, ...] = ()
    """Others who met this error, the best first."""
    origins: tuple[Origin, ...] = ()
    moved: Moved | None = None
    forum_reply: str | None = None
    """With `full`, every layer as Markdown."""
    logged: Internal[LoggedError]

    @property
    def claimed(self) -> tuple[Match, ...]:
        return claimed_among(self.matches, self.verdict)

    @property
    def is_possibility(self) -> bool:
        """Whether one case has the message, but other causes, with no case, print it too."""
        return self.verdict == "several" and len(self.matches) == 1

    @property
    def leads_with_explanation(self) -> bool:
        return self.explanation is not None and (self.is_possibility or not self.claimed)

    @property
    def leads_with_facts(self) -> bool:
        return bool(self.facts) and self.facts[0].kind in LEADING

    @property
    def heading(self) -> str:
        if self.leads_with_facts and not self.claimed:
            return "What went wrong"
        if self.explanation and self.leads_with_explanation:
            return self.explanation.heading
        if self.is_possibility:
            return "Known message, one possible cause"
        return {
            "known": "Known case",
            "several": "Known message, several causes",
            "similar": "No known case, but something similar",
            "unknown": "No known case",
        }[self.verdict]


@_documented
@dataclass(kw_only=True)
class Answer(Finding):
    """The finding for the error that matters most, with those for the log's other errors."""

    other_errors: list[Finding] = field(default_factory=list)
    tvm_version: str | None
    target: str | None
    lexical_only: bool
    """True while the embedding model is not available."""
    full_index: bool
    """False if no clone of TVM is indexed, so that `origins` lack excerpts and leads."""
    rendered: str | None = None
    """With `render`, the whole answer in that form."""
    reading: Internal[Reading]

    @property
    def findings(self) -> list[Finding]:
        return [self, *self.other_errors]

    def as_json(self) -> bytes:
        return _ANSWER.dump_json(self)


_ANSWER = TypeAdapter(Answer)
