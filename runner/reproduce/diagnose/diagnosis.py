"""The steps of a diagnosis, in the order in which they help most."""

import re
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from matcher.diffs import make_diff
from matcher.logs.redact import redact
from matcher.source.backtraces import demangled
from runner.bounded import rewrite
from runner.editing.results import BadRewrite
from runner.reproduce import fix_check
from runner.reproduce.cover_ups import cover_up
from runner.reproduce.diagnose import releases, scripts
from runner.reproduce.diagnose.bug_report import bug_report
from runner.reproduce.diagnose.findings import Findings
from runner.reproduce.request import Question
from runner.reproduce.same_failure import ending, errors_of, find_failure
from runner.sandbox.execution import Execution
from runner.sandbox.files import Content
from runner.sandbox.runtime import Runtime

ExecuteOnRuntime = Callable[[Runtime, str, str, Mapping[str, Content]], Execution]
"""Runs a source on a runtime, under a label, with these files beside the visitor's. It hands
back ``scripts.HANDED_BACK``, and remembers its results, so that asking again costs nothing."""

_GROUPS = re.compile(r"(?i)sequential|_?pipeline")
_MADE_UP = "Their weights and inputs are made up."
_OWN_VALUES = "They keep the model's own weights and inputs, so only the run's owner can get them."
_SHRINKING_RUNS = 6
"""A snippet is shrunk for this many times as long as its run took, and at least ten seconds."""


class _OutOfTime(Exception):
    pass


@dataclass
class Diagnosis:
    question: Question
    main: Runtime
    runtimes: Sequence[Runtime]
    execute: ExecuteOnRuntime
    show: Callable[[Findings], None]
    """Called each time that something more is known."""
    seconds: float
    step_seconds: float
    found: Findings = field(default_factory=Findings)
    reproduction: dict[str, bytes] = field(default_factory=dict)
    """The files of the smallest reproduction, by name."""

    def run(self) -> None:
        self._deadline = time.monotonic() + self.seconds
        self._executions: dict[Runtime, Execution] = {}
        self._where = self.main
        self._passes: list[str] = []
        try:
            self._examine()
        except _OutOfTime:
            self._add(out_of_time=True)
        fault = self.found.error and releases.fault_in(self._executions[self._where])
        if fault and not releases.is_a_missing_name(fault):
            files = [name for name in self.reproduction if name != "reproduce.py"]
            script = self.reproduction.get("reproduce.py", b"").decode()
            attached = files if script else list(self.question.attachments)
            script = script or self._executions[self._where].source
            self._add(bug_report=bug_report(self.found, self._where, script, attached))

    def _examine(self) -> None:
        failed = self._try(self.main)
        asked = self.question.error
        if not releases.fault_in(failed) or (asked and not find_failure(failed, asked)):
            self._where = self._where_it_fails()
            failed = self._executions[self._where]
        is_fault = releases.fault_in(failed) is not None
        self._add(runtime=self._where.name, error=ending(failed) if is_fault else "")
        if scripts.models_in(self.question.attachments):
            is_valid = self._find_node()
            if not is_valid and self.question.verbatim:
                self._add(error="")
                return
        if is_fault:
            self._find_pass(failed)
        for runtime in self.runtimes:
            self._try(runtime)
        self._add(**releases.compare(self._executions, failed if is_fault else None))
        if is_fault:
            self._find_workaround(failed)
            if not self.reproduction and not self.question.verbatim:
                self._shrink_snippet(failed)

    def _add(self, **findings: object) -> None:
        self.found = self.found.model_copy(update=findings)
        self.show(self.found)

    def _execute(self, label: str, source: str, runtime: Runtime | None = None) -> Execution:
        self._time_left()
        return self.execute(runtime or self._where, label, source, {})

    def _time_left(self) -> float:
        """The seconds for the next step, less a margin for it to return its partial results."""
        if (left := self._deadline - time.monotonic()) <= 0:
            raise _OutOfTime
        return min(left, self.step_seconds * 0.85)

    def _call(self, label: str, subject: str, program: str, *arguments: object) -> Execution:
        source = scripts.calling(program, *arguments)
        files: dict[str, Content] = {**scripts.FILES, scripts.SUBJECT: subject.encode()}
        return self.execute(self._where, label, source, files)

    def _try(self, runtime: Runtime) -> Execution:
        """Run the snippet as sent, or ported to this release if that gets further."""
        if runtime not in self._executions:
            snippet, version = self.question.snippet, runtime.tvm_version
            label = f"On TVM {releases.release_of(runtime).short}"
            plain = self.question.prepare(snippet, version, port=False).source
            execution = self._execute(label, plain, runtime)
            if (
                not execution.clean
                and (new := self.question.prepare(snippet, version)).porting_notes
            ):
                updated = self._execute(f"{label}, with its names", new.source, runtime)
                execution = max(updated, execution, key=fix_check.progress)
            self._executions[runtime] = execution
        return self._executions[runtime]

    def _where_it_fails(self) -> Runtime:
        """The newest runtime with the error that was asked about, or else with any fault."""
        newest_first = sorted(self.runtimes, key=releases.release_of, reverse=True)
        faults = {runtime: releases.fault_in(self._try(runtime)) for runtime in newest_first}
        if asked := self.question.error:
            with suppress(StopIteration):
                return next(r for r in faults if faults[r] and find_failure(self._try(r), asked))
        # If a model passes on the main runtime, failures on older releases do not matter.
        if self.question.verbatim or releases.fault_in(self._try(self.main)):
            return self.main
        real = (r for r, fault in faults.items() if fault and not releases.is_about_the_api(fault))
        return next(real, self.main)

    def _find_node(self) -> bool:
        """Find the failing node. Returns False if the model is not valid."""
        names = self.question.attachments
        model, inputs = scripts.models_in(names)[0], scripts.inputs_in(names)
        seen = self._call("Looking for the node", "", "find_node", model, inputs, self._time_left())
        report = scripts.report_of(seen) or scripts.JailReport(out_of_time=True)
        if report.invalid:
            self._add(model=report.invalid)
            return False
        if report.problem:
            unnamed = "" if report.nodes else " No few nodes do this alone."
            said = report.problem + unnamed * (not report.out_of_time)
            said += f" The reference is {report.reference}." * ("the reference" in report.problem)
        elif report.out_of_time or not seen.clean:
            why = "time ran out" if seen.clean else ending(seen)
            said = f"The model could not be examined: {why}."
        elif report.unchecked:
            said = (
                f"No fault of TVM was seen, but the results were not compared. {report.unchecked}"
            )
        else:
            said = f"All is well: the model imports, builds, and agrees with {report.reference}."
        said = f"{said} {report.inputs}".strip()
        self._add(model=said, nodes=report.nodes, out_of_time=report.out_of_time)
        files = {name: seen.files.get(f"tvmkb-{name}") for name in ("reduced.onnx", "inputs.npz")}
        if report.kept and all(files.values()):
            script = scripts.model_script(list(files)).encode()
            self.reproduction = {n: data for n, data in files.items() if data} | {
                "reproduce.py": script
            }
            values = _MADE_UP if report.shareable else _OWN_VALUES
            said = f"{report.kept} of the model's {report.total} nodes fail in the same way."
            self._add(reduced=f"{said} {values}", reduced_is_public=report.shareable)
        return True

    def _find_pass(self, failed: Execution) -> None:
        crashed = failed.exit_code > 128
        if (
            not crashed
            and ending(failed).startswith("AssertionError")
            and fix_check.checks_of(failed)
        ):
            return  # The snippet's own assertion failed, so no pass did.
        arguments = (scripts.SUBJECT, self._time_left())
        seen = self._call("Watching the passes", failed.source, "find_pass", *arguments)
        report = scripts.report_of(seen) or scripts.JailReport()
        self._passes = [name for name in reversed(report.passes) if not _GROUPS.fullmatch(name)]
        if self._passes:
            self._add(failed_pass=self._passes[0], ir=report.ir)
        if crashed:
            printed = [
                f.function for e in errors_of(failed)[:1] for f in e.frames[::-1] if f.native
            ]
            names = (demangled(function) for function in (*printed, *report.frames))
            frames = tuple(dict.fromkeys(name for name in names if name and "egfault" not in name))
            lines = failed.source.split("\n")
            places = [
                f"Line {n}: {lines[n - 1].strip()}"
                for n in failed.failed_lines or report.lines
                if 0 < n <= len(lines)
            ]
            self._add(frames=frames[:12], line="".join(places[-1:]))

    def _find_workaround(self, failed: Execution) -> None:
        if not self._passes and not (failed.marks & {"built"} or failed.exit_code > 128):
            return  # It failed before any optimisation.
        for name in self._passes[:2]:
            cost = "Whatever that pass optimises is lost."
            if self._works(
                failed, "disable_pass", {"name": name}, f"without the pass `{name}`", cost
            ):
                return
        for level in "012":  # The highest level that works is reported.
            cost = "Passes of higher levels are skipped, so the model may run slower."
            if not self._works(
                failed, "set_opt_level", {"level": level}, f"at `opt_level={level}`", cost
            ):
                return

    def _works(
        self, failed: Execution, rule: str, params: dict[str, str], how: str, cost: str
    ) -> bool:
        try:
            edit = rewrite(failed.source, rule, params, runtime=self._where.tvm_version)
        except BadRewrite:  # A pass can have a name that is no identifier.
            return False
        after = edit and self._execute(f"Trying it {how}", edit.source)
        if not after or not after.clean or cover_up(failed, after):
            return False
        checked = fix_check.checks_of(after) == "passed"
        results = "Its results passed its checks." if checked else "Nothing checked its results."
        patch = make_diff(failed.source, after.source)
        self._add(workaround=f"It runs to its end {how}. {cost} {results}", workaround_patch=patch)
        return True

    def _shrink_snippet(self, failed: Execution) -> None:
        seconds = min(self._time_left(), max(10, _SHRINKING_RUNS * failed.seconds))
        seen = self._call("Shrinking it", failed.source, "shrink_snippet", scripts.SUBJECT, seconds)
        report = scripts.report_of(seen)
        sizes = [
            len(text.strip().splitlines())
            for text in (report.source if report else "", failed.source)
        ]
        if not report or not 0 < sizes[0] < sizes[1]:
            return
        if releases.fails_alike(self._execute("The shrunk snippet", report.source), failed):
            self.reproduction = {"reproduce.py": redact(report.source).encode()}
            said = f"{sizes[0]} of the snippet's {sizes[1]} lines fail in the same way."
            self._add(reduced=said, reduced_is_public=True)
