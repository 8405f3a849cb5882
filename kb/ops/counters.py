"""The folder through which the web processes share their Prometheus counters."""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_PREFIX = "tvmkb-counters-"


@contextmanager
def shared_counters() -> Iterator[None]:
    """Enter this before prometheus_client is imported, which is when it reads its variable."""
    # In memory: the files are mapped, and on a full disk a write to one would kill the process.
    memory = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None
    draft = Path(tempfile.mkdtemp(prefix=f".{_PREFIX}", dir=memory))
    for other in draft.parent.glob(f"{_PREFIX}*"):  # Left by a server that was killed.
        with suppress(OSError), _locked(other):
            shutil.rmtree(other)
    with _locked(draft):
        folder, owner = draft.rename(draft.with_name(draft.name[1:])), os.getpid()
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = str(folder)
        try:
            yield
        finally:
            if os.getpid() == owner:  # Skip this in a forked web worker.
                shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)
