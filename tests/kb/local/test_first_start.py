"""One data directory, from empty, interrupted at each stage."""

import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from kb.local.paths import data_dir
from tests.instance import Instance, free_port, wait_for
from tests.kb.local.processes import signal_and_see_all_end

ROOT = Path(__file__).parents[3]
LOG = "TVMError: Socket SockChannel::Send Error:Broken pipe"


@pytest.fixture
def site():
    with Instance() as empty:
        for name in ("programs", "models", "runtimes"):
            (empty.data / name).unlink()
        yield empty


@pytest.fixture
def stalled(silence):
    return {
        "TVMKB_CONDA_CHANNEL": silence.url,
        "HF_HUB_OFFLINE": "1",
        "TVMKB_SETTINGS": "tests.small_site",
    }


def test_a_port_in_use_is_named_before_anything_is_installed(site):
    with socket.create_server(("127.0.0.1", site.port)):
        refused = site.command("up", "--port", site.port)
    assert refused.returncode == 1
    assert f"port {site.port}: Address already in use" in refused.stderr
    assert not (site.data / "programs").exists()


def ctrl_c_stops_the_download_of_postgresql(site, silence, stalled):
    site.launch(**stalled)
    wait_for(lambda: silence.connections)
    assert signal_and_see_all_end(site, signal.SIGINT) == 0
    assert site.output.endswith("pgvector...\nStopped.\n")


def the_next_start_installs_it_and_can_be_killed_while_it_makes_the_database(site):
    site.launch()
    wait_for(lambda: (site.data / "postgres.new" / "base").exists())
    signal_and_see_all_end(site, signal.SIGKILL)
    assert not (site.data / "postgres").exists()


def sigterm_stops_the_migration(site, stalled):
    site.launch(**stalled)
    wait_for(lambda: "Migrating" in site.output)
    assert signal_and_see_all_end(site, signal.SIGTERM) == 0
    assert "Traceback" not in site.output


def without_model_or_runtimes_pastes_are_answered_and_it_says_so(site, stalled):
    client = site.serving(**stalled).client()
    answer = client.post("/api/v1/match", json={"log": LOG}).json()
    assert answer["verdict"] in ("known", "several") and answer["lexical_only"]
    assert "wording alone" in site.output
    assert client.get("/readyz").json()["model"] is False
    run = client.post("/api/v1/runs", json={"snippet": "print(1)"}).json()["id"]
    wait_for(lambda: "being installed" in client.get(f"/api/v1/runs/{run}").json()["detail"])


def the_model_is_taken_up_without_a_restart(site):
    (site.data / "models").mkdir(exist_ok=True)
    for model in (data_dir() / "models").iterdir():
        (site.data / "models" / model.name).symlink_to(model)
    assert site.command("reindex").returncode == 0
    assert not site.client().post("/api/v1/match", json={"log": LOG}).json()["lexical_only"]


def a_second_up_on_the_same_data_is_refused(site):
    refused = site.command("up", "--port", free_port())
    assert refused.returncode == 1 and "Another `tvmkb up`" in refused.stderr
    assert site.is_healthy()


def ctrl_c_stops_everything_while_the_runtimes_install(site):
    assert any("runtime" in process.cmdline() for process in site.processes())
    assert signal_and_see_all_end(site, signal.SIGINT) == 0
    assert "Traceback" not in site.output


def manage_py_starts_the_database_and_stops_it_again(site):
    count = "from kb.cases.models import Case; print(Case.objects.count())"
    command = [sys.executable, ROOT / "manage.py", "shell", "-v0", "-c", count]
    assert int(subprocess.check_output(command, env=site.environment())) == 1
    assert not site.processes()


def test_a_first_start_survives_an_interruption_at_each_stage(site, silence, stalled):
    ctrl_c_stops_the_download_of_postgresql(site, silence, stalled)
    the_next_start_installs_it_and_can_be_killed_while_it_makes_the_database(site)
    sigterm_stops_the_migration(site, stalled)
    without_model_or_runtimes_pastes_are_answered_and_it_says_so(site, stalled)
    the_model_is_taken_up_without_a_restart(site)
    a_second_up_on_the_same_data_is_refused(site)
    ctrl_c_stops_everything_while_the_runtimes_install(site)
    manage_py_starts_the_database_and_stops_it_again(site)
