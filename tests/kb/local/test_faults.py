"""One site, killed part by part under load. What it acknowledged is checked at the end."""

import signal

import pytest

from tests.instance import wait_for
from tests.kb.local.load import PRIVATE, SETTINGS, Load
from tests.kb.local.processes import is_alive, part, postgres, signal_and_see_all_end


@pytest.fixture
def site(prepared, silence):
    with prepared.copy() as site:
        yield site.serving(**SETTINGS, **silence.as_the_network())


@pytest.fixture
def load(site):
    with Load(site) as visitors:
        yield visitors


def a_killed_database_is_started_again(site, load):
    load.start_a_long_run("database")
    server = postgres(site)
    for process in (server, *server.children()):
        process.kill()
    wait_for(lambda: "PostgreSQL stopped" in site.output)
    load.wait_for_service()
    assert PRIVATE not in site.output + (site.data / "postgres.log").read_text()


def a_killed_up_leaves_nothing_behind_and_starts_again(site, load):
    load.start_a_long_run("up")
    signal_and_see_all_end(site, signal.SIGKILL)
    site.serving(**site.settings)
    load.wait_for_service()


def a_killed_worker_takes_its_jails_along_and_is_replaced(site, load):
    load.start_a_long_run("worker")
    worker = part(site, "worker")
    jails = worker.children(recursive=True)
    worker.kill()
    wait_for(lambda: not any(map(is_alive, jails)))
    assert part(site, "worker") != worker


def a_killed_web_process_is_replaced(site, load):
    master = part(site, "web")
    before = wait_for(lambda: master.children()[1:] and master.children())
    before[0].kill()
    wait_for(lambda: set(master.children()) - set(before))
    load.wait_for_service()


def a_killed_web_server_is_started_again(site, load):
    master = part(site, "web")
    orphans = master.children()
    master.kill()
    wait_for(lambda: not any(map(is_alive, orphans)))
    load.wait_for_service()


def the_killed_worker_s_run_is_taken_up_again(load):
    """Not asked sooner: its 20 seconds of silence pass during the steps above."""
    wait_for(lambda: load.state_of("worker")["state"] == "done")
    assert load.state_of("worker")["outcome"] == "no_error"


def nothing_acknowledged_is_lost_or_stuck(site, load):
    load.__exit__()
    load.check_that_nothing_is_lost()
    assert PRIVATE not in site.output + (site.data / "postgres.log").read_text()


def a_later_start_needs_no_network(site, silence):
    assert site.client().get("/readyz").json()["model"]
    assert not silence.connections


def sigterm_stops_everything(site):
    assert signal_and_see_all_end(site, signal.SIGTERM) == 0
    assert site.output.endswith("Stopped.\n") and "SIGABRT" not in site.output
    assert not (site.data / "postgres" / "postmaster.pid").exists()


def test_each_part_can_be_killed_and_nothing_is_lost(site, load, silence):
    a_killed_database_is_started_again(site, load)
    a_killed_up_leaves_nothing_behind_and_starts_again(site, load)
    a_killed_worker_takes_its_jails_along_and_is_replaced(site, load)
    a_killed_web_process_is_replaced(site, load)
    a_killed_web_server_is_started_again(site, load)
    the_killed_worker_s_run_is_taken_up_again(load)
    nothing_acknowledged_is_lost_or_stuck(site, load)
    a_later_start_needs_no_network(site, silence)
    sigterm_stops_everything(site)
