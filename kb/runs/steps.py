"""Execute a run's steps in the jail, and write each to its row while it happens."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from django.db import transaction

from kb.runs.models import Run, RunQuerySet, Step
from matcher.logs.redact import redact
from matcher.text.pasted import without_colour
from runner.sandbox.execution import Execution
from runner.sandbox.files import Content
from runner.sandbox.pool import Pool
from runner.sandbox.runtime import Runtime

# Errors come last, so most of what is kept is the end.
_HEAD, _TAIL = 16_000, 48_000


class Withdrawn(Exception):
    """The run was cancelled, deleted or given to another worker."""


@dataclass(frozen=True)
class StepRunner:
    run: Run
    pool: Pool

    @property
    def own_row(self) -> RunQuerySet:
        """A query that matches the run only while it is assigned to this worker."""
        state, attempts = Run.State.RUNNING, self.run.attempts
        return Run.objects.filter(pk=self.run.pk, state=state, attempts=attempts)

    def lock(self) -> None:
        """Lock the run for this worker until the transaction ends, or raise Withdrawn."""
        if not self.own_row.select_for_update().exists():
            raise Withdrawn

    def execute(
        self,
        runtime: Runtime,
        files: Mapping[str, Content],
        cold: bool,
        label: str,
        source: str,
        collect: Sequence[str] = (),
    ) -> Execution:
        """Run one source as a new step. Raises Withdrawn, after killing the jail."""
        with transaction.atomic():
            self.lock()
            limit = self.pool.limits.seconds
            step = self.run.steps.create(label=label, runtime=runtime.name, limit_seconds=limit)
        row = Step.objects.filter(pk=step.pk)
        sizes, started = (0, 0), 0.0

        def progress(stdout: str, stderr: str) -> bool:
            nonlocal sizes, started
            started = started or time.monotonic()  # The time limit also excludes start-up.
            changed = sizes != (sizes := (len(stdout), len(stderr)))
            output = (
                {"stdout": stored_output(stdout), "stderr": stored_output(stderr)}
                if changed
                else {}
            )
            row.update(seconds=int(time.monotonic() - started), **output)
            return self.own_row.exists()

        seen = self.pool.run(runtime, source, files, cold=cold, progress=progress, collect=collect)
        if seen.stopped == "cancelled":
            raise Withdrawn
        row.update(
            stdout=stored_output(seen.stdout),
            stderr=stored_output(seen.stderr),
            depth=seen.depth or "",
            exit_code=seen.exit_code,
            seconds=round(seen.seconds, 2),
        )
        return seen


def stored_output(output: str) -> str:
    """Text from the jail as it may be stored: without colour, cut to a size, and redacted."""
    output = without_colour(output)  # The m that ends a colour code would join the next word.
    if len(output) > _HEAD + _TAIL:
        # Cut between words: half of a token would not be recognised for redaction.
        head, tail = output[:_HEAD].rsplit(None, 1), output[-_TAIL:].split(None, 1)
        left_out = f"\n[about {len(output) - _HEAD - _TAIL:,} characters left out]\n"
        output = "".join(head[:1]) + left_out + "".join(tail[-1:])
    return redact(output)
