"""A real `tvmkb up`, in a data directory of its own that shares only the downloads."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx
import psutil

from kb.local.paths import data_dir
from tests.runtimes import BUNDLED_RUNTIMES_DIR, linked

SMALL = {"TVMKB_SETTINGS": "tests.small_site"}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition, seconds=240):
    """The condition's first true value. The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {condition}"
        time.sleep(0.1)
    return value


class Instance:
    def __init__(self):
        self.data = Path(tempfile.mkdtemp(prefix="tvmkb site "))  # Paths can have spaces.
        for name in ("programs", "models"):
            (self.data / name).symlink_to(data_dir() / name)
        (self.data / "runtimes").symlink_to(linked(BUNDLED_RUNTIMES_DIR))
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.process = None
        self.settings = {}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.data)

    def copy(self):
        """Another site with the data of this one, which must be stopped."""
        other = Instance()
        subprocess.run(["cp", "-a", f"{self.data}/.", other.data], check=True)
        return other

    @property
    def output(self):
        return (self.data / "up.log").read_text()

    def environment(self):
        ours = ("TVMKB_", "DATABASE_URL", "DJANGO_")
        inherited = {name: text for name, text in os.environ.items() if not name.startswith(ours)}
        # Each warm jail imports TVM, at every start and after every run.
        ours_too = {"TVMKB_DATA_DIR": str(self.data), "TVMKB_WARM_SANDBOXES": "0"}
        return inherited | ours_too | self.settings

    def command(self, *arguments, **options):
        command = [sys.executable, "-m", "kb", *map(str, arguments)]
        return subprocess.run(
            command, env=self.environment(), capture_output=True, text=True, **options
        )

    def launch(self, **settings):
        self.stop()
        self.settings = settings
        with (self.data / "up.log").open("w") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "kb", "up", "--port", str(self.port)],
                env=self.environment(),
                cwd="/",
                stdout=log,
                stderr=log,
            )

    def serving(self, **settings):
        """Have it answer with these settings, restarting it only if they differ."""
        if self.process is None or self.process.poll() is not None or settings != self.settings:
            self.launch(**settings)
        wait_for(lambda: self.process.poll() is not None or self.is_healthy())
        assert self.process.poll() is None, self.output
        return self

    def is_healthy(self):
        try:
            return httpx.get(f"{self.url}/healthz", trust_env=False).status_code == 200
        except httpx.HTTPError:
            return False

    def client(self):
        return httpx.Client(base_url=self.url, trust_env=False, timeout=60)

    def processes(self):
        """All that it started, and that still live."""
        found = []
        for process in psutil.process_iter(["cmdline", "environ"]):
            command, environment = process.info["cmdline"] or [], process.info["environ"] or {}
            if str(self.data) in " ".join([*command, environment.get("TVMKB_DATA_DIR", "")]):
                found.append(process)
        return found

    def stop(self):
        if self.process:
            self.process.terminate()
            self.process.wait()
