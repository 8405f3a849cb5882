import datetime
import os
import subprocess
import sys
import time
import uuid

import pytest
from django.core.files.base import ContentFile
from django.utils import timezone
from procrastinate.contrib.django.models import ProcrastinateJob

from kb.accounts.refusals import Rejected
from kb.runs import executing, host, queue
from kb.runs.models import Attachment, Run, Worker
from tests.factories import queued_run
from tests.runtimes import runtime

LONG_AGO = timezone.now() - datetime.timedelta(hours=1)


def queued(visitor="someone", snippet="pass"):
    return queued_run(snippet, visitor, [ContentFile(b"x", "a.log")])


def fresh(run):
    return Run.objects.get(pk=run.pk)


def test_the_queue_is_bounded_for_each_visitor_and_in_all(post, settings):
    settings.RUN_QUEUE_PER_VISITOR, settings.RUN_QUEUE = 2, 3
    answers = [post(snippet="pass") for _ in range(3)]
    assert [answer.status_code for answer in answers] == [202, 202, 429]
    assert answers[2]["Retry-After"]
    last = queued("second")
    with pytest.raises(Rejected, match="full"):
        queued("third")
    Run.objects.filter(pk=last.pk).finish(outcome="cancelled")
    assert queued("third").position == 3


def test_a_run_that_was_cancelled_in_the_queue_never_starts(client, db):
    first, second = queued(), queued()
    assert (first.position, second.position) == (1, 2)
    client.post(f"/api/v1/runs/{first.pk}/cancel")
    executing.execute_run(str(first.pk))
    assert (fresh(first).outcome, first.steps.count(), second.position) == ("cancelled", 0, 1)
    assert not first.attachments.exists()


def test_a_run_says_when_there_is_no_worker(db):
    run = queued()
    assert "No worker" in run.status
    Worker.objects.create(id=run.pk, seen=timezone.now())
    assert run.status == ""
    Worker.objects.update(seen=LONG_AGO)
    assert "No worker" in run.status


def test_a_run_waits_for_a_runtime_that_is_being_installed(db, settings, tmp_path):
    settings.RUNTIMES_DIR = tmp_path
    run = queued()
    with host.store().lock(host.DEFAULTS_LOCK):
        executing.execute_run(str(run.pk))
    waiting = fresh(run)
    assert (waiting.state, waiting.attempts, waiting.attachments.count()) == ("queued", 0, 1)
    assert "still being installed" in waiting.detail
    assert ProcrastinateJob.objects.get(pk=waiting.job).scheduled_at

    executing.execute_run(str(run.pk))
    assert fresh(run).outcome == "sandbox_error"
    assert "tvmkb runtime add --defaults" in fresh(run).detail


def test_without_a_sandbox_a_run_says_why_and_runs_nothing(db, settings, tmp_path):
    (folder := tmp_path / "relay-0.19").mkdir()
    (folder / "runtime.json").write_text((runtime().folder / "runtime.json").read_text())
    settings.RUNTIMES_DIR = tmp_path
    run = queued(snippet=f"open('{tmp_path}/ran', 'w')")
    executing.execute_run(str(run.pk))
    assert fresh(run).outcome == "sandbox_error"
    assert "The sandbox cannot start" in fresh(run).detail
    assert not (tmp_path / "ran").exists()


def test_recovery_leaves_alone_what_is_alive_or_waiting(db):
    waiting, running, lost = queued(), queued(), queued()
    Run.objects.filter(pk=waiting.pk).update(heartbeat=LONG_AGO)
    Run.objects.filter(pk=running.pk).update(state="running", attempts=1)
    Run.objects.filter(pk=lost.pk).update(heartbeat=LONG_AGO, job=0)
    queue.recover()
    assert fresh(running).state == "running"
    assert ProcrastinateJob.objects.count() == 4
    assert ProcrastinateJob.objects.get(pk=fresh(lost).job).args == {"run_id": str(lost.pk)}


def other_worker(**versions):
    names = list(versions)
    return Worker.objects.create(
        id=uuid.uuid4(), seen=timezone.now(), runtimes=names, versions=versions
    )


def queue_of(run):
    return ProcrastinateJob.objects.get(pk=fresh(run).job).queue_name


def test_a_run_goes_to_the_least_busy_worker_that_has_its_runtime(db):
    other_worker(unrelated="0.22.0")
    having = {other_worker(ours="0.12.0").queue for _ in "12"}
    named = queued_run(runtime="ours")
    nearest = queued_run(tvm_version="0.12")
    for run in (named, nearest):
        executing.execute_run(str(run.pk))
    assert {queue_of(named), queue_of(nearest)} == having
    assert (fresh(named).state, fresh(named).attempts) == ("queued", 0)
    assert "a worker that has ours" in fresh(named).detail

    Run.objects.update(heartbeat=LONG_AGO)
    queue.recover()
    assert queue_of(named) in having
    Worker.objects.update(seen=LONG_AGO)
    queue.recover()
    assert queue_of(named) == "runs"
    assert not ProcrastinateJob.objects.filter(queue_name__in=having).exists()


def test_a_worker_takes_the_runs_that_are_sent_to_it(start_worker):
    start_worker()
    eventually(lambda: Worker.objects.filter(versions__has_key="relay-0.19").exists())
    run = Run.objects.create(snippet="print(1)")
    queue.defer(run.pk, worker=Worker.objects.get())
    eventually(lambda: fresh(run).done)
    assert fresh(run).outcome == "no_error"


def test_a_run_that_loses_its_worker_twice_fails_clearly(db):
    run = queued()
    Run.objects.update(state="running", attempts=2, heartbeat=LONG_AGO)
    queue.recover()
    assert (fresh(run).outcome, Attachment.objects.count()) == ("sandbox_error", 0)
    assert "stopped twice" in fresh(run).detail


def eventually(condition):
    deadline = time.monotonic() + 240
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


@pytest.fixture
def start_worker(database_url):
    runtime()
    started = []

    def start():
        environment = {**os.environ, "DATABASE_URL": database_url, "TVMKB_WARM_SANDBOXES": "0"}
        started.append(subprocess.Popen([sys.executable, "-m", "kb", "worker"], env=environment))
        return started[-1]

    yield start
    for worker in started:
        worker.kill()
        worker.wait()


def test_a_killed_workers_run_is_retried_and_can_be_cancelled_while_it_runs(start_worker, client):
    run = queued(snippet="import time\nprint('begun')\ntime.sleep(55)\n")

    def begun(attempt):
        return run.steps.filter(run__attempts=attempt, stdout="begun\n").exists()

    first = start_worker()
    eventually(lambda: begun(1))
    first.kill()
    first.wait()
    Run.objects.update(heartbeat=LONG_AGO)  # Instead of waiting out the silence.
    second = start_worker()
    eventually(lambda: begun(2))

    assert client.post(f"/api/v1/runs/{run.pk}/cancel").json()["outcome"] == "cancelled"
    job = ProcrastinateJob.objects.filter(pk=fresh(run).job)
    eventually(lambda: not job.exists())
    assert (fresh(run).outcome, run.steps.get().exit_code) == ("cancelled", None)
    assert second.poll() is None
