"""Execute one queued run in the worker: claim it, try it on its runtimes, and store the results."""

import logging
import traceback
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial

from django.db import Error as DatabaseError
from django.db import transaction
from django.db.models import F
from django.db.models.functions import Now

from kb.cases.models import Case, Revision
from kb.runs import attachments, diagnosing, host, queue, verifying, worker
from kb.runs.models import EVERY_RUNTIME, Run, Worker
from kb.runs.questions import match_log, question_of
from kb.runs.steps import StepRunner, Withdrawn, stored_output
from matcher.diffs import make_diff
from runner.reproduce import grid
from runner.reproduce.diagnose.scripts import HANDED_BACK
from runner.reproduce.outcome import Result
from runner.reproduce.patches import without_repairs
from runner.reproduce.request import Question, Suspect, choose_runtime
from runner.reproduce.trial import Trial
from runner.reproduce.verify import Execute, verify
from runner.runtimes.selftest import explain
from runner.runtimes.store import RuntimeProblem
from runner.sandbox.execution import Execution
from runner.sandbox.files import Content
from runner.sandbox.process import SandboxError
from runner.sandbox.runtime import Runtime

_log = logging.getLogger(__name__)


class NeedsAnotherWorker(Exception):
    """This worker lacks a runtime that the run needs, and another worker has it."""

    def __init__(self, needed: str, workers: list[Worker]) -> None:
        super().__init__(f"It waits for a worker that has {needed}.")
        self.workers = workers


@dataclass(frozen=True)
class FirstTrial:
    """A run's first result, and all that is needed to run more code on the same runtime."""

    steps: StepRunner
    question: Question
    runtime: Runtime
    execute: Execute
    match: Callable[[str], Sequence[Suspect]]
    result: Result


Assist = Callable[[FirstTrial], Result]
_NO_CODE = Result("cannot_run", "No code was sent, so the sandbox has proved nothing.")


def execute_run(run_id: str, assist: Assist | None = None) -> None:
    queued = Run.objects.filter(pk=run_id, state=Run.State.QUEUED)
    with transaction.atomic():
        if not queued.update(
            state="running", attempts=F("attempts") + 1, heartbeat=Now(), detail=""
        ):
            return
        run = Run.objects.get(pk=run_id)
    steps = StepRunner(run, worker.pool())
    try:
        with (
            worker.heartbeat_for(run.pk),
            diagnosing.one_at_a_time() if run.diagnose else nullcontext(),
        ):
            if run.verifies:
                _verify(run.verifies, steps)
            else:
                _try_snippet(run, steps, assist)
    except Withdrawn:
        pass
    except NeedsAnotherWorker as better:
        queue.put_back(run, str(better), worker=queue.least_busy(better.workers))
    except diagnosing.Busy as waiting:
        queue.put_back(run, str(waiting), delay=3)
    except host.StillInstalling as waiting:
        queue.put_back(run, f"{waiting} This run starts when it is ready.", delay=3)
    except RuntimeProblem as error:
        steps.own_row.finish(outcome="sandbox_error", detail=str(error))
    except SandboxError as error:
        steps.own_row.finish(outcome="sandbox_error", detail=stored_output(explain(error)))
    except DatabaseError:
        raise  # The run's heartbeat stops, and the run is retried when the database is back.
    except Exception as error:
        # Frames only: the message could quote the visitor's code.
        frames = "".join(traceback.format_tb(error.__traceback__))
        _log.error("Run %s failed with %s\n%s", run, type(error).__name__, frames)
        steps.own_row.finish(
            outcome="sandbox_error", detail="The worker failed; its log says where."
        )


def runtime_here(name: str) -> Runtime:
    """This machine's runtime of that name. Raises NeedsAnotherWorker if only others have it."""
    try:
        return host.runtime(name)
    except RuntimeProblem:
        if having := [other for other in worker.others() if name in other.versions]:
            raise NeedsAnotherWorker(name, having) from None
        raise


def every_runtime_here() -> list[Runtime]:
    """This machine's runtimes. Raises NeedsAnotherWorker if another worker has more."""
    here = host.every_runtime()
    others = worker.others()
    if (most := max((len(other.versions) for other in others), default=0)) > len(here):
        best = [other for other in others if len(other.versions) == most]
        raise NeedsAnotherWorker("the most runtimes", best)
    return here


def _try_snippet(run: Run, steps: StepRunner, assist: Assist | None) -> None:
    question = question_of(run)
    installed = host.store().installed()
    if run.asked_runtime == EVERY_RUNTIME:
        runtimes = every_runtime_here()
        chosen = runtime_here(choose_runtime(question, installed))
    else:
        elsewhere = {name: tvm for o in worker.others() for name, tvm in o.versions.items()}
        chosen = runtime_here(run.asked_runtime or choose_runtime(question, installed, elsewhere))
        runtimes = [chosen]
    compared = every_runtime_here() if run.diagnose else []
    own = question.reproduction
    results = {}
    with attachments.on_disk(run) as attached:
        files: dict[str, Content] = {**(verifying.files_of(own) if own else {}), **attached}
        execute = _executor(steps, files, question.needs_cold_start)
        for runtime in runtimes:
            match = partial(match_log, runtime.tvm_version)
            here = partial(execute, runtime)
            trial = Trial(question, runtime.tvm_version, steps.pool.limits, here, match)
            try:
                results[runtime] = trial.run() if run.snippet else _NO_CODE
            except SandboxError as error:  # One broken runtime does not fail the other results.
                results[runtime] = Result("sandbox_error", explain(error))
        if run.diagnose and results[chosen].outcome != "sandbox_error":
            diagnosing.diagnose(steps, question, chosen, compared, execute)
        if assist and results[chosen].outcome != "sandbox_error":
            first = FirstTrial(steps, question, chosen, here, match, results[chosen])
            results[chosen] = assist(first)
    for runtime, result in results.items():
        own_patch = without_repairs(question, result.patched, runtime.tvm_version)
        results[runtime] = replace(result, fix_patch=own_patch)
    results = grid.compare(results, chosen)
    _finish(steps, results, grid.deciding(results, chosen), own.files if own else {})


def _executor(
    steps: StepRunner, files: Mapping[str, Content], cold: bool
) -> Callable[..., Execution]:
    """Executes a source as a step of the run, unless it has run on that runtime already."""
    done: dict[tuple[Runtime, str], Execution] = {}

    def execute(
        runtime: Runtime, label: str, source: str, more: Mapping[str, Content] = {}
    ) -> Execution:
        if (runtime, source) not in done:
            collect = HANDED_BACK if more else ()
            done[runtime, source] = steps.execute(
                runtime, {**files, **more}, cold, label, source, collect
            )
        return done[runtime, source]

    return execute


def _verify(revision: Revision, steps: StepRunner) -> None:
    content = revision.content
    assert content.reproduction
    runtime = runtime_here(content.reproduction.runtime)
    files, cold = verifying.files_of(content.reproduction), content.reproduction.cold
    verified = verify(content, runtime.tvm_version, partial(steps.execute, runtime, files, cold))
    verifying.record(revision.case, content, verified)
    result = verified.as_result(content)
    _finish(steps, {runtime: result}, runtime, content.reproduction.files)


@transaction.atomic
def _finish(
    steps: StepRunner, results: Mapping[Runtime, Result], main: Runtime, files: Mapping[str, str]
) -> None:
    steps.lock()
    for runtime, result in results.items():
        _store(steps.run, runtime, result, runtime == main)
    detail = stored_output(grid.summary(results, main))
    steps.own_row.finish(outcome=results[main].outcome, detail=detail, files=files)


def _store(run: Run, runtime: Runtime, result: Result, main: bool) -> None:
    """Save a result, with whatever came from the jail's output redacted."""
    cases = Case.objects.in_bulk(filter(None, [result.case, result.next_case]), field_name="slug")
    run.results.create(
        main=main,
        runtime=runtime.name,
        tvm_version=runtime.tvm_version,
        python_version=runtime.python_version,
        pins=list(runtime.pins),
        outcome=result.outcome,
        detail=stored_output(result.detail),
        depth=result.depth or "",
        checks=result.checks or "",
        source=result.source,
        repairs=list(result.repairs),
        error=stored_output(result.error),
        case=run.verifies.case if run.verifies else cases.get(result.case),
        patched=result.patched,
        patch=make_diff(run.snippet, result.patched) if result.patched else "",
        fix_patch=result.fix_patch,
        fix_diff=make_diff(result.source, result.patched) if result.patched else "",
        fix=result.fix.model_dump(include={"key", "title", "cost"}) if result.fix else None,
        next_error=stored_output(result.next_error),
        next_case=cases.get(result.next_case),
    )
