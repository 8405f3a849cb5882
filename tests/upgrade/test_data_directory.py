"""The database of a 0.1.0 that was stopped with jobs in its queue, opened by `tvmkb up`."""

from pathlib import Path

import pytest

from tests.instance import Instance, wait_for
from tests.runtimes import runtime

STOPPED = Path(__file__).with_name("stopped") / "0.1.0.sql.gz"
CURED = "5c781182-daa9-a903-49ba-81db251e2c60"
ON_EVERY_RUNTIME = "d6b90b91-9ac1-8eab-7c83-5f29f65ffd39"
QUEUED_WITH_A_FILE = "32c57d25-c987-b15b-8bab-c48c41ac8d64"


@pytest.fixture
def site():
    runtime(), runtime("relax-0.27")
    with Instance() as old:
        # Not `tvmkb restore`, which would migrate it.
        load = f"from kb.ops.backups import Path, load; load(Path({str(STOPPED)!r}))"
        loaded = old.command("shell", "-c", load)
        assert loaded.returncode == 0, loaded.stderr
        yield old.serving(TVMKB_SETTINGS="tests.small_site", TVMKB_WARM_SANDBOXES="0")


def test_its_cases_pastes_and_runs_are_there_and_its_queued_jobs_are_done(site):
    client = site.client()

    def run(name):
        return client.get(f"/api/v1/runs/{name}").json()

    assert "loop-not-bound" in client.get(f"/p/{'1' * 32}/").text
    assert run(CURED)["outcome"] == "fix_confirmed"
    assert "bind" in run(CURED)["patch"] and len(run(CURED)["steps"]) == 2
    assert "Did you forget to bind" in run(CURED)["steps"][0]["stderr"]
    rows = run(ON_EVERY_RUNTIME)["grid"]
    assert [row["runtime"] for row in rows] == ["relay-0.19", "relax-0.27"]
    assert rows[0]["outcome"] == "no_error" and "tvm.relay" in rows[1]["error"]
    for name in (CURED, ON_EVERY_RUNTIME):
        assert client.get(f"/runs/{name}/").status_code == 200

    wait_for(lambda: run(QUEUED_WITH_A_FILE)["state"] == "done")
    assert run(QUEUED_WITH_A_FILE)["steps"][0]["stdout"] == "00ff10\n"
    wait_for(lambda: client.get("/api/v1/cases/loop-not-bound").json()["evidence"] == "verified")
    leads = "from kb.imports.models import Lead; print(*Lead.objects.values_list('message'))"
    wait_for(lambda: "valve named inlet" in site.command("shell", "-c", leads).stdout)
