"""The content of a case. Folders and database revisions both hold exactly this."""

import datetime
import hashlib
import json
from typing import Annotated, Literal, Self
from uuid import UUID

from packaging.specifiers import SpecifierSet
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from matcher.activity import Activity

Category = Literal[
    "install", "api", "import", "types", "schedule", "codegen", "tuning", "runtime", "deploy"
]
Claim = Literal["confirmed", "upstream", "suggested", "open"]
Depth = Literal["executed", "compiled", "lowered", "ran"]

EVIDENCE_ORDER = ("verified", "confirmed", "upstream", "suggested", "open")


def _release_range(text: str) -> str:
    if any(part.operator == "===" for part in SpecifierSet(text)):
        raise ValueError("use == for one release")
    return text


def _storable(text: str) -> str:
    if "\0" in text:
        raise ValueError("holds a NUL character")
    return text


Code = Annotated[str, AfterValidator(_storable)]
Text = Annotated[Code, AfterValidator(str.strip)]
Required = Annotated[Text, Field(min_length=1)]
Slug = Annotated[str, Field(pattern=r"^[a-z0-9]+(-[a-z0-9]+)*$", max_length=80)]
Range = Annotated[Text, AfterValidator(_release_range)]
Link = Annotated[Text, Field(pattern=r"^(https?://\S+)?$")]
FileName = Annotated[str, Field(pattern=r"^\w[\w.-]*$", max_length=100)]


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Message(Part):
    """One wording of the error. ``<*>`` or ``<*name>`` is a variable part, ``<(a|b)>`` a choice."""

    text: Required
    type: Text = ""
    releases: Range = ""
    general: bool = False
    """Other causes print it too, so without a deciding cue the answer asks the question."""


class Cues(Part):
    """Text elsewhere in a log that separates this cause from others with the same message."""

    requires: tuple[Required, ...] = ()
    decides: tuple[Required, ...] = ()
    excludes: tuple[Required, ...] = ()


class Rewrite(Part):
    """A named edit that applies a fix to any snippet with the fault."""

    name: Required
    params: dict[str, Code] = {}


class Fix(Part):
    key: Slug
    title: Required
    body: Required
    cost: Text = ""
    evidence: Claim = "suggested"
    basis: Text = ""
    source: Link = ""
    releases: Range = ""
    example: Code = ""
    rewrite: Rewrite | None = None
    patched: Code = ""


class Source(Part):
    title: Required
    url: Link = ""


class Reproduction(Part):
    runtime: Required
    note: Text = ""
    cold: bool = False
    code: Code
    files: dict[FileName, Code] = {}


class CaseContent(Part):
    title: Annotated[Required, Field(max_length=200)]
    summary: Annotated[Required, Field(max_length=250)]
    category: Category
    severity: Literal["error", "warning"] = "error"
    targets: tuple[Slug, ...] = ()
    activities: tuple[Activity, ...] = ()
    """What the user can have been doing; none means anything."""
    affected: Range = ""
    fixed_in: Annotated[str, Field(pattern=r"^(\d+\.\d+(\.\d+)?)?$")] = ""
    messages: Annotated[tuple[Message, ...], Field(min_length=1)]
    cues: Cues = Cues()
    examples: tuple[Required, ...] = ()
    """Logs that the case must match."""
    lookalikes: tuple[Required, ...] = ()
    """Logs with another cause, which the case must not match."""
    question: Text = ""
    cause: Required
    fixes: Annotated[tuple[Fix, ...], Field(min_length=1)]
    still_failing: Text = ""
    sources: tuple[Source, ...] = ()
    reproduction: Reproduction | None = None

    @model_validator(mode="after")
    def _fixes_are_consistent(self) -> Self:
        if len({fix.key for fix in self.fixes}) != len(self.fixes):
            raise ValueError("two fixes have the same key")
        if self.reproduction is None and any(fix.patched for fix in self.fixes):
            raise ValueError("a patch needs a reproduction to apply to")
        return self

    def digest(self) -> str:
        """A hash of the content. Defaults are left out, so a new field does not change it."""
        return _hash(self.model_dump(mode="json", exclude_defaults=True))

    def proof_digest(self, fix: Fix) -> str:
        """A hash of what a verification of this fix runs, and the messages it must meet."""
        if self.reproduction is None or not fix.patched:
            return ""
        ran = self.reproduction
        messages = sorted(message.text for message in self.messages)
        return _hash([ran.runtime, ran.cold, ran.code, ran.files, fix.patched, messages])


class Proof(Part):
    """The record of a run in which the reproduction failed, and passed with one fix."""

    fix: Slug
    runtime: Required
    tvm_version: Required
    date: datetime.date
    depth: Depth
    digest: Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
    error: Text


class CaseFolder(Part):
    """A case with its identity and recorded runs, as one folder holds it."""

    id: UUID
    slug: Slug
    aliases: tuple[Slug, ...] = ()
    status: Literal["published", "draft", "obsolete"] = "published"
    folded_into: Text = ""
    """The address of the note that took the place of this bundled case."""
    content: CaseContent
    proofs: tuple[Proof, ...] = ()


def _hash(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
