"""Try one snippet on one runtime: repair, run, compare, patch, run again, and report."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from matcher.logs.types import LoggedError
from matcher.releases import describe_range, in_range
from runner.editing.results import Repaired
from runner.reproduce import fix_check
from runner.reproduce.cover_ups import cover_up
from runner.reproduce.outcome import Result
from runner.reproduce.patches import Patch, patches_for
from runner.reproduce.request import Question, Suspect
from runner.reproduce.same_failure import ending, errors_of, find_failure, headline, same_failure
from runner.reproduce.unavailable import missing_from_sandbox
from runner.reproduce.verify import Execute, why_rejected
from runner.sandbox.execution import Execution
from runner.sandbox.limits import Limits

MAX_PATCHES = 4
# If no patch is confirmed, the one that got furthest is reported.
_FURTHEST_FIRST = ("cannot_run", "next_error", "reproduced")


@dataclass(frozen=True)
class Trial:
    question: Question
    tvm_version: str
    limits: Limits
    execute: Execute
    match: Callable[[str], Sequence[Suspect]]
    """The cases that hold a log's main error, best first."""

    def run(self) -> Result:
        question = self.question
        repaired = question.prepare(question.snippet, self.tvm_version)
        if repaired.cannot_run:
            named = _first_slug(question.suspects)
            result = Result("cannot_run", repaired.cannot_run, case=named)
            return replace(result, source=repaired.source, repairs=repaired.repairs)
        as_sent, before, repaired = self._first_executions(repaired)
        edit = question.patched
        edit = edit and question.prepare(edit, self.tvm_version, port=bool(as_sent)).source
        result = self._judge(before, edit)
        if result.depth is None:
            result = replace(result, depth=before.depth, checks=fix_check.checks_of(before))
        result = replace(result, source=repaired.source, repairs=repaired.repairs)
        if result.outcome == "no_error" and repaired.repairs:
            result = self._credit_repairs(result, as_sent)
        if edit and result.outcome in ("no_error", "different_error"):
            result = self._report_edit(result, before, edit)
        return result

    def _first_executions(self, repaired: Repaired) -> tuple[Execution | None, Execution, Repaired]:
        """Run the snippet as sent, and with updated names if that is needed.

        Returns the failure with the old names (None if they are kept), the execution to judge, and
        its repairs. The old names are kept unless the new ones get at least as far. So a failure
        that our update causes is never blamed on the visitor.
        """
        label = "The reproduction" if self.question.reproduction else "Your snippet"
        label = "Your model" if self.question.verbatim else label
        if not repaired.porting_notes:
            return None, self.execute(label, repaired.source), repaired
        plain = self.question.prepare(self.question.snippet, self.tvm_version, port=False)
        as_sent = self.execute(label, plain.source)
        if as_sent.clean or as_sent.stopped:
            return None, as_sent, plain
        updated = self.execute("With this release's names", repaired.source)
        further = fix_check.progress(updated) >= fix_check.progress(as_sent)
        if updated.clean or (further and not self._shows_asked_error(as_sent)):
            return as_sent, updated, repaired
        return None, as_sent, plain

    def _shows_asked_error(self, execution: Execution) -> bool:
        question = self.question
        asked = [question.error, *(suspect.content for suspect in question.suspects)]
        return any(same_failure(e, each) for e in errors_of(execution) for each in asked if each)

    def _credit_repairs(self, result: Result, as_sent: Execution | None) -> Result:
        """For a snippet that passed after our repairs, report the repairs as its patch."""
        result = replace(result, patched=result.source)
        if as_sent is None:
            return replace(result, detail=f"{result.detail} It needed the repairs in the patch.")
        said = f"On TVM {self.tvm_version} it failed as sent, and passed as repaired."
        result = replace(result, error=ending(as_sent))
        if self.question.names_an_error and not self._shows_asked_error(as_sent):
            return replace(result, detail=f"{said} The error that you asked about did not occur.")
        case = _first_slug(self.match(as_sent.log)) or result.case
        return replace(result, outcome="fix_confirmed", detail=said, case=case)

    def _report_edit(self, result: Result, before: Execution, edit: str) -> Result:
        """Run the visitor's edit and report its result, even though there is no error to fix."""
        after = self.execute("With your edit", edit)
        if after.clean:
            how = cover_up(before, after)
            said = f"Your edit finishes, but {how}." if how else "With your edit, it passes."
            return replace(result, detail=f"{result.detail} {said}")
        errors = errors_of(after)
        limit = after.stopped if after.stopped != "cancelled" else None
        reason = (
            self.limits.describe(limit) if limit else errors and missing_from_sandbox(errors[0])
        )
        if reason or result.outcome != "no_error":
            said = f"could not finish. {reason}" if reason else f"fails with {ending(after)}"
            return replace(result, detail=f"{result.detail} Your edit {said}")
        return replace(
            result,
            outcome="different_error",
            detail="Your snippet passes here, but with your edit it fails.",
            error=ending(after),
            case=_first_slug(self.match(after.log)),
            depth=after.depth,
            checks=fix_check.checks_of(after),
        )

    def _judge(self, before: Execution, edit: str) -> Result:
        question = self.question
        named = _first_slug(question.suspects)
        if before.stopped == "cancelled":
            return Result("cancelled", "The run was cancelled.", case=named)
        errors = errors_of(before)
        held = [s for s in question.suspects if any(same_failure(e, s.content) for e in errors)]
        # Some cases are about a resource limit or a missing part, so such a failure reproduces
        # them.
        expected = any(suspect.content.reproduction for suspect in held)
        if limit := before.stopped or (None if expected else before.refused):
            return Result("limit_exceeded", self.limits.describe(limit), case=named)
        asked = [e for e in errors if question.error and same_failure(e, question.error)]
        if before.clean and not held and not asked:
            said = _passed(question, self.tvm_version)
            if question.verbatim:  # Our script for a model prints what it made up and compared.
                said = (
                    f"We ran TVM {self.tvm_version}. " + before.stdout.strip().rpartition("\n")[2]
                )
            return Result("no_error", said.strip(), case=named)
        if not errors:
            detail = f"It ended with status {before.exit_code} and printed nothing."
            return Result("different_error" if question.names_an_error else "reproduced", detail)
        error = (held and find_failure(before, held[0].content)) or (asked or errors)[0]
        if not before.clean and not expected and (reason := missing_from_sandbox(errors[0])):
            return Result("cannot_run", reason, case=named)
        found = [] if question.reproduction and held else list(self.match(before.log))
        if question.names_an_error and not held and not asked:
            detail = "The snippet fails here, but not with the error that you asked about."
            case = _first_slug(found)
            return Result("different_error", detail, error=headline(error), case=case)
        # The run's own log can tell apart causes that the pasted one could not.
        found = [suspect for suspect in found if same_failure(error, suspect.content)]
        suspects = list({suspect.slug: suspect for suspect in [*found, *held]}.values())
        return replace(
            self._patch(before, error, suspects, edit),
            error=headline(error),
            unasked_error=None if question.names_an_error else error,
        )

    def _patch(
        self, before: Execution, error: LoggedError, suspects: list[Suspect], edit: str
    ) -> Result:
        tried = []
        patches = patches_for(self.question, suspects, before, self.tvm_version, edit)
        for patch in islice(patches, MAX_PATCHES):
            after = self.execute(patch.label, patch.source)
            result = self._judge_patch(patch, before, after, error)
            if result.outcome != "reproduced":
                case = patch.suspect.slug if patch.suspect else None
                result = replace(
                    result, depth=after.depth, checks=fix_check.checks_of(after), case=case
                )
            if result.outcome not in ("reproduced", "cancelled"):
                result = replace(result, patched=patch.source, fix=patch.fix)
            if result.outcome in ("fix_confirmed", "cancelled"):
                return result
            tried.append(result)
        none = "No fix of its case applies by itself." if suspects else "No case knows it."
        best = min(
            tried,
            key=lambda result: _FURTHEST_FIRST.index(result.outcome),
            default=Result("reproduced", f"The error happens here. {none}"),
        )
        return replace(best, case=best.case or _first_slug(suspects))

    def _judge_patch(
        self, patch: Patch, before: Execution, after: Execution, error: LoggedError
    ) -> Result:
        def not_fixed(reason: str) -> Result:
            return Result("reproduced", f"The error happens here. {reason}")

        if after.stopped == "cancelled":
            return Result("cancelled", "The run was cancelled.")
        if limit := after.stopped or after.refused:
            return not_fixed(f"The patched code was stopped. {self.limits.describe(limit)}")
        errors = errors_of(after)
        case = patch.suspect.content if patch.suspect else None
        warning = error.kind == "warning" or (case is not None and case.severity == "warning")
        is_past = fix_check.gets_past_failure(before, after, patch.replacements, warning)
        if case and patch.reviewed and not why_rejected(case, before, after):
            is_past = True
        # If the failed call now returns, a later match of the same case is a new error.
        by_case = case is not None and (after.clean or not is_past) and find_failure(after, case)
        if by_case or any(same_failure(other, error) for other in errors):
            return not_fixed("The patched code still gives it.")
        if after.clean and not patch.fix and (how := cover_up(before, after)):
            return not_fixed(f"Your edit finishes, but {how}. That is no cure.")
        if after.clean and is_past:
            return Result("fix_confirmed", "The error happens here, and the patch cures it.")
        if after.clean:
            return not_fixed(
                "The patched code finishes, but the TVM call that failed was not seen to return. "
                "Removing that call or swallowing its error is no cure."
            )
        new = headline(errors[0]) if errors else f"exit status {after.exit_code}"
        place = "later"
        if not is_past:
            again = fix_check.failed_there_again(before, after, patch.replacements)
            place = (fix_check.how_far(error, errors[0]) if errors else "") if again else "sooner"
        if place == "sooner":
            return not_fixed(f"The patched code fails before it gets that far, with {new}")
        if place == "same":
            return not_fixed(f"The patched code fails in the same place, with {new}")
        if not patch.fix and (how := cover_up(before, after)):
            return not_fixed(f"Your edit gets further, but {how}. That is no cure.")
        if errors and (reason := missing_from_sandbox(errors[0])):
            detail = f"The patch gets past your error, but the rest cannot run here. {reason}"
            return Result("cannot_run", detail)
        next_case = _first_slug(self.match(after.log))
        detail = "The patch gets past your error, and uncovers another."
        if place != "later":
            detail = "With the patch, the same call fails with another error, perhaps further on."
        return Result("next_error", detail, next_error=new, next_case=next_case)


def _first_slug(suspects: Sequence[Suspect]) -> str | None:
    return suspects[0].slug if suspects else None


def _passed(question: Question, ours: str) -> str:
    ran = f"You ran TVM {question.tvm_version}, we ran" if question.tvm_version else "We ran"
    said = [f"{ran} TVM {ours}, and it passed."]
    case = question.suspects[0].content if question.suspects else None
    if case and case.fixed_in and in_range(ours, f">={case.fixed_in}"):
        said.append(f"This fault was fixed in TVM {case.fixed_in}.")
    elif case and in_range(ours, case.affected) is False:
        # If the fix is to use another release, quote it, since it says how certain that is.
        advice = " ".join(case.fixes[0].body.partition("\n\n")[0].split())
        if not re.search(r"\bTVM \d+\.\d", advice):
            advice = f"It affects releases {describe_range(case.affected)}."
        said += ["That release does not have this fault.", advice]
    return " ".join(said)
