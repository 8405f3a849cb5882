"""Tools that run code in the sandbox. A model's patch is judged exactly as a visitor's edit is."""

from dataclasses import replace

from pydantic import BaseModel

from kb.runs.executing import FirstTrial
from kb.runs.models import STILL_FAILS
from kb.runs.steps import stored_output
from matcher.logs.credentials import without_secrets
from runner.reproduce.outcome import Result
from runner.reproduce.same_failure import ending
from runner.reproduce.trial import Trial
from runner.sandbox.execution import Execution

_OUTPUT_SHOWN = 3000


class Edit(BaseModel):
    old: str
    new: str


class Attempts:
    def __init__(self, first: FirstTrial, most: int) -> None:
        self._first, self._most = first, most
        self.result = first.result
        """The result of the attempt that got furthest."""
        self.script = self._original = first.result.source
        self.tried: list[str] = []
        self._experiments = 0
        self._later_failures: list[str] = []
        """Attempts that got past the first error, and failed on a line of the asker's own."""

    @property
    def is_open(self) -> bool:
        """Whether the script still fails, and the model has an attempt left."""
        is_failing = self.result.outcome in STILL_FAILS
        return is_failing and not self._first.question.verbatim and len(self.tried) < self._most

    def try_patch(self, edits: list[Edit] = [], script: str = "") -> str:  # noqa: B006
        """Try a fix of the asker's script in the sandbox, which alone decides whether it is one.
        Give `edits` to the script of your last attempt (at first, the asker's), in which each
        `old` must occur exactly once; or give the whole new `script`."""
        if not self.is_open:
            return "No further attempt is possible. Write your answer."
        script = script or self.script
        for edit in edits:
            if (found := script.count(edit.old)) != 1:
                return f"Nothing was run: {edit.old!r} occurs {found} times in the script."
            script = script.replace(edit.old, edit.new)
        self.script = script = without_secrets(script.replace("\0", ""))
        is_repeat = script in (self._original, *self.tried)
        self.tried.append(script)
        if is_repeat:
            return "Nothing was run: that script has been tried already."
        result, after = self._judged(script)
        if result.outcome in ("fix_confirmed", "next_error"):
            own = self._first.result
            self.result = replace(result, repairs=own.repairs, source=own.source)
        if result.outcome == "fix_confirmed":
            return "The sandbox confirms this fix. Write your answer."
        if result.outcome == "next_error" and self._fails_in_askers_code(after):
            self._later_failures.append(after.source)
        left = self._most - len(self.tried)
        return f"{stored_output(result.detail)}\n{self.output(after)}\nAttempts left: {left}."

    def run_snippet(self, code: str) -> str:
        """Run a small experiment of your own on the same TVM, to see a signature, some IR or a
        value. There is no GPU or network, and none of the asker's files."""
        self._experiments += 1
        if self._experiments > 2 * self._most:
            return "No further experiment is possible."
        label = f"The assistant's experiment {self._experiments}"
        ran = self._first.steps.execute(self._first.runtime, {}, False, label, code)
        return _tail(ran.stdout) + _tail(ran.stderr) or "It printed nothing."

    def output(self, ran: Execution) -> str:
        """What the model may see of a run. With attachments, output could quote them."""
        if not self._first.question.attachments:
            return _tail(ran.stdout) + _tail(ran.stderr)
        lines = ", ".join(map(str, ran.failed_lines)) or "unknown"
        return "" if ran.clean else f"{stored_output(ending(ran))} (script lines: {lines})"

    def _judged(self, script: str) -> tuple[Result, Execution]:
        """Judge a patch against the asker's script and each later failure, so none is skipped."""
        first, label = self._first, f"The assistant's attempt {len(self.tried)}"
        question = replace(first.question, patched=script)
        if first.result.outcome == "different_error":
            question = replace(question, error=None, suspects=())
        ran: list[Execution] = []

        def execute(_: str, source: str) -> Execution:
            ran.append(first.execute(label, source))
            return ran[-1]

        trial = Trial(
            question, first.runtime.tvm_version, first.steps.pool.limits, execute, first.match
        )
        result, after = trial.run(), ran[-1]
        for earlier in self._later_failures if result.outcome == "fix_confirmed" else ():
            later = replace(question, snippet=earlier, error=None, suspects=())
            if (judged := replace(trial, question=later).run()).outcome != "fix_confirmed":
                return replace(judged, outcome="reproduced"), after
        return result, after

    def _fails_in_askers_code(self, ran: Execution) -> bool:
        lines, own = ran.source.split("\n"), set(self._original.split("\n"))
        return any(line in own for at in ran.failed_lines[-1:] for line in lines[at - 1 : at])


def _tail(output: str) -> str:
    text = stored_output(output)
    return (
        text if len(text) <= _OUTPUT_SHOWN else f"{text[:600]}\n[…]\n{text[600 - _OUTPUT_SHOWN :]}"
    )
