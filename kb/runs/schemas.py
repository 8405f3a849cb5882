"""A run as the API takes and gives it. The terminal and MCP show this too."""

import datetime
from typing import Annotated, Literal, TypeVar
from uuid import UUID

from ninja import Field, Schema
from pydantic import BeforeValidator

from kb.runs.models import Step
from kb.runs.submission import Submission
from matcher.answer import ShownReport
from matcher.casefiles.schema import Depth
from matcher.source.facts.fact import Fact
from runner.reproduce.diagnose.findings import Findings
from runner.reproduce.outcome import Checks, Outcome

_T = TypeVar("_T")
OrNull = Annotated[_T | None, BeforeValidator(lambda value: value or None)]
"""Null in the API where the row has an empty text."""
CaseSlug = Annotated[str | None, BeforeValidator(lambda case: getattr(case, "slug", case))]


class AttachmentIn(Schema):
    name: str
    text: str = ""
    base64: str = Field("", description="The content of a binary file, instead of `text`.")


class RunIn(Submission):
    attachments: list[AttachmentIn] | None = None


class RunLink(Schema):
    id: UUID = Field(description="Without an account, this is your key to the run: share `url`.")
    url: str


class Accepted(RunLink):
    warnings: list[str]


class StepOut(Schema):
    label: str
    runtime: str
    exit_code: int | None
    stdout: str
    stderr: str
    depth: OrNull[Depth]
    seconds: float | None

    @staticmethod
    def resolve_seconds(step: Step) -> float | None:
        return None if step.exit_code is None else step.seconds


class _Result(Schema):
    depth: OrNull[Depth]
    case: CaseSlug
    next_case: CaseSlug
    repairs: list[str]
    patch: OrNull[str] = Field(description="Applies to the snippet as it was sent.")


class GridRow(_Result):
    runtime: str
    tvm_version: str
    outcome: Outcome
    detail: str
    error: str
    next_error: str


class FixOut(Schema):
    key: str
    title: str
    cost: str


class MainResult(_Result):
    """The result on the runtime that gave the run's outcome."""

    runtime: OrNull[str]
    checks: OrNull[Checks] = Field(description="What the code's own assertions said.")
    error: OrNull[str]
    next_error: OrNull[str]
    fix: FixOut | None
    fix_patch: OrNull[str] = Field(description="Like `patch`, with only the fix and the renames.")
    source: OrNull[str] = Field(description="The snippet after its repairs.")
    fix_diff: OrNull[str] = Field(description="Applies to `source`: the fix alone.")


class DiagnosisOut(Findings):
    reduced_url: str | None = Field(description="A zip file of the smallest reproduction.")
    facts: list[Fact]
    reports: list[ShownReport]


class AssistantOut(Schema):
    model: str
    text: str = Field("", description="The model's own words, which nothing has checked.")
    problem: str = Field("", description="Why there is no text, once the run is done.")


class RunOut(MainResult, RunLink):
    state: Literal["queued", "running", "done"]
    position: int | None
    outcome: OrNull[Outcome]
    headline: str | None = Field(description="The title of the run's page, once it is done.")
    detail: str
    fixed_in: OrNull[str] = Field(description="The release that fixed the case's fault.")
    steps: list[StepOut]
    grid: list[GridRow]
    diagnosis: DiagnosisOut | None = Field(description="What has been found so far, if asked for.")
    assistant: OrNull[AssistantOut]
    expires_at: datetime.datetime
