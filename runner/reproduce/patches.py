"""The edits worth trying on a snippet, best first."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from matcher.casefiles.schema import Fix
from matcher.diffs import carry_over, make_diff
from matcher.releases import in_range
from runner.bounded import rewrite
from runner.editing.results import BadRewrite
from runner.reproduce.request import Question, Suspect
from runner.sandbox.execution import Execution


@dataclass(frozen=True)
class Patch:
    source: str
    suspect: Suspect | None
    fix: Fix | None
    """None for the visitor's own edit."""
    replacements: tuple[str, ...] = ()
    reviewed: bool = False
    """Whether it is a case's own patch of its own reproduction."""

    @property
    def label(self) -> str:
        return f"With the fix: {self.fix.title}" if self.fix else "With your edit"


def patches_for(
    question: Question, suspects: Sequence[Suspect], before: Execution, tvm_version: str, edit: str
) -> Iterator[Patch]:
    """The patches to try.

    ``edit`` is the visitor's own, repaired as their snippet was; empty if they sent none.
    """
    if question.verbatim:
        return
    own = [
        Patch(fix.patched, suspect, fix, reviewed=True)
        for suspect in (question.suspects[:1] if question.reproduction else ())
        for fix in suspect.content.fixes
        if fix.patched
    ]
    rewritten = _rewritten(suspects, before, tvm_version)
    if not question.patched:
        yield from own or rewritten
    elif same := [patch for patch in own if patch.source.strip() == question.patched.strip()]:
        yield same[0]
    else:
        # The visitor may have made by hand the replacement that one of the fixes names.
        names = tuple(name for patch in rewritten for name in patch.replacements)
        yield Patch(edit, next(iter(suspects), None), None, names)


def without_repairs(question: Question, patched: str, tvm_version: str) -> str:
    """The patch for the asker's own file; empty if it cannot be separated from our repairs."""
    if not patched:
        return ""
    repaired = question.prepare(question.snippet, tvm_version, port=False).source
    own = carry_over(repaired, patched, question.snippet)
    return "" if own is None else make_diff(question.snippet, own)


def _rewritten(suspects: Sequence[Suspect], before: Execution, tvm_version: str) -> Iterator[Patch]:
    seen = {before.source}
    fixes = [(suspect, fix) for suspect in suspects for fix in suspect.content.fixes]
    for suspect, fix in fixes:
        if fix.rewrite is None or in_range(tvm_version, fix.releases) is False:
            continue
        name, params = fix.rewrite.name, fix.rewrite.params
        try:
            edit = rewrite(before.source, name, params, error=before.log, runtime=tvm_version)
        except BadRewrite:  # An imported case can name a rewrite that this release lacks.
            continue
        if edit and edit.source not in seen:
            seen.add(edit.source)
            yield Patch(edit.source, suspect, fix, edit.replacements)
