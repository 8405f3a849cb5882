"""The data directory is a small tmpfs, in a mount namespace that needs no privilege."""

import errno
import secrets
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from django.conf import settings

from runner.sandbox import bubblewrap
from tests.instance import Instance, wait_for
from tests.kb.local.load import PRIVATE, SETTINGS, Load
from tests.kb.local.processes import is_alive, postgres

COPY_AND_RUN = 'cp -a "$0/." "$TVMKB_DATA_DIR" && exec "$@"'


class OnSmallDisk(Instance):
    def start_as_copy_of(self, other):
        self.settings = SETTINGS
        bwrap = bubblewrap.find(settings.RUNTIMES_DIR)
        mounts = ["--dev-bind", "/", "/", "--size", str(200 << 20), "--tmpfs", self.data]
        up = [sys.executable, "-m", "kb", "up", "--port", str(self.port)]
        with (self.data / "up.log").open("w") as log:
            self.process = subprocess.Popen(
                [bwrap, *mounts, "sh", "-c", COPY_AND_RUN, other.data, *up],
                env=self.environment(),
                stdout=log,
                stderr=log,
            )
        self.serving(**SETTINGS)
        (self.up,) = psutil.Process(self.process.pid).children()
        self.disk = Path(f"/proc/{self.up.pid}/root{self.data}")

    def fill(self):
        with (self.disk / "ballast").open("ab", 0) as ballast, pytest.raises(OSError) as full:
            while True:
                ballast.write(bytes(1 << 20))
        assert full.value.errno == errno.ENOSPC

    def has_postgres(self):
        return any(each.name() == "postgres" and is_alive(each) for each in self.up.children())

    def stop(self):
        if self.process and self.process.poll() is None:
            for up in psutil.Process(self.process.pid).children():  # bwrap passes no signal on.
                up.terminate()
            self.process.wait()


@pytest.fixture
def site(prepared):
    with OnSmallDisk() as small:
        small.start_as_copy_of(prepared)
        yield small


def test_a_full_disk_refuses_writes_and_loses_nothing(site):
    with Load(site) as load:
        site.fill()
        wait_for(lambda: load.paste(secrets.token_hex(4)).status_code != 302)
        wait_for(lambda: load.statuses[503])
        assert load.match("x").json()["verdict"] == "unknown"
        assert load.client.post("/", data={"log": "KeyError: 1"}).status_code == 200

        # At worst PostgreSQL stops too, and may not start again until there is room.
        postgres(site).kill()
        wait_for(lambda: site.fill() or "PostgreSQL stopped" in site.output)
        # A server that does start may still have no room for a new connection's cache file.
        wait_for(lambda: site.fill() or "did not start" in site.output or site.has_postgres())
        (site.disk / "ballast").unlink()
        load.wait_for_service()
    load.check_that_nothing_is_lost()
    assert "DiskFull" in site.output
    assert PRIVATE not in site.output + (site.disk / "postgres.log").read_text()
