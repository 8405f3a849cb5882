"""Verify a case: its reproduction shows its error, and each patch fixes it."""

import datetime
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from matcher.casefiles.schema import CaseContent, Fix, Proof
from runner.reproduce.outcome import Result
from runner.reproduce.same_failure import ending, find_failure, headline
from runner.sandbox.execution import Execution

Execute = Callable[[str, str], Execution]
"""Runs a source, under a label that says what it is."""


@dataclass(frozen=True)
class Verified:
    proofs: tuple[Proof, ...]
    failures: tuple[tuple[Fix, str], ...]
    """Each patched fix that did not hold, and why."""
    not_reproduced: str = ""
    passed: bool = False
    """Whether the reproduction finished cleanly, without the case's message."""

    @property
    def problems(self) -> list[str]:
        if self.not_reproduced:
            return [self.not_reproduced]
        return [f"{fix.key}: {reason}" for fix, reason in self.failures]

    def as_result(self, content: CaseContent) -> Result:
        """The verification in the terms of a run, which shows the first fix that was proved."""
        source = content.reproduction.code if content.reproduction else ""
        proved = {proof.fix: proof for proof in self.proofs}
        said = f"Recorded evidence for {', '.join(proved)}." if proved else "Nothing is proved."
        result = Result("reproduced", " ".join([said, *self.problems]), source=source)
        if best := next((fix for fix in content.fixes if fix.key in proved), None):
            proof = proved[best.key]
            result = replace(result, depth=proof.depth, error=proof.error)
            return replace(result, outcome="fix_confirmed", patched=best.patched, fix=best)
        if self.not_reproduced:
            return replace(result, outcome="no_error" if self.passed else "different_error")
        return result


def verify(content: CaseContent, tvm_version: str, execute: Execute) -> Verified:
    """Verify a case. ``execute`` runs on the reproduction's runtime, with its files."""
    if content.reproduction is None:
        return Verified((), ())
    fixes = [fix for fix in content.fixes if fix.patched]
    before = execute("The reproduction", content.reproduction.code)
    error = None if before.stopped else find_failure(before, content)
    if error is None:
        result = "it passed" if before.clean else f"it ended with {ending(before)}"
        reason = f"The reproduction did not show any of the case's messages: {result}"
        return Verified((), tuple((fix, reason) for fix in fixes), reason, before.clean)
    proofs, failures = [], []
    for fix in fixes:
        after = execute(f"With the fix: {fix.title}", fix.patched)
        if reason := why_rejected(content, before, after):
            failures.append((fix, reason))
            continue
        proofs.append(
            Proof(
                fix=fix.key,
                runtime=content.reproduction.runtime,
                tvm_version=tvm_version,
                date=datetime.datetime.now(datetime.UTC).date(),
                depth=after.depth or "ran",
                digest=content.proof_digest(fix),
                error=headline(error),
            )
        )
    return Verified(tuple(proofs), tuple(failures))


def why_rejected(content: CaseContent, before: Execution, after: Execution) -> str:
    """Why a case's own patch is not accepted; empty if it is.

    The patch was reviewed, so it may restructure the code freely.
    """
    if not after.stopped and find_failure(after, content):
        return "The patched code still shows the case's message."
    if not after.clean:
        return f"The patched code ended with {ending(after)}"
    failed = {s.name for s in before.sites if s.is_tvm_call and s.entered > s.returned}
    for site in after.sites:
        if site.name in failed and site.entered and not site.returned:
            return f"The patched code swallows a failure of {site.name}."
    if before.depth in ("compiled", "executed") and after.depth == "ran":
        return "The reproduction builds something, and the patched code does not."
    return ""


def keep_unchanged(recorded: Sequence[Proof], fresh: Sequence[Proof]) -> tuple[Proof, ...]:
    """The new proofs, but keep a recorded proof that has the same result.

    An error's text can hold addresses and temporary names, so it is not compared.
    """

    def substance(proof: Proof) -> str:
        return proof.model_dump_json(exclude={"date", "error"})

    earlier = {substance(proof): proof for proof in recorded}
    return tuple(earlier.get(substance(proof), proof) for proof in fresh)
