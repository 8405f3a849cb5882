"""The jail's policy: all that a snippet can see, as arguments to bubblewrap."""

import json
from collections.abc import Mapping
from pathlib import Path

from runner.sandbox.limits import Limits
from runner.sandbox.runtime import Runtime

# One place for every installed runtime, so that tracebacks are the same on every host.
PREFIX = "/opt/runtime"
GUEST = "/opt/guest"
WORKDIR = "/sandbox"
WRITABLE = (WORKDIR, "/tmp", "/dev/shm")
# /dev/zero is left out: a shared mapping of it gives memory that no limit counts.
DEVICES = ("/dev/null", "/dev/full", "/dev/random", "/dev/urandom")
# What a team's own interpreter takes from the host, besides its registered folders.
SYSTEM = ("/usr", "/bin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache")

ISOLATION = (
    *("--unshare-user", "--unshare-pid", "--unshare-net", "--unshare-ipc", "--unshare-uts"),
    *("--unshare-cgroup-try", "--disable-userns", "--cap-drop", "ALL"),
    *("--uid", "1000", "--gid", "1000", "--hostname", "sandbox"),
    *("--new-session", "--die-with-parent", "--clearenv"),
)
ENVIRONMENT = {
    "HOME": "/tmp",
    "LANG": "C.UTF-8",
    "PYTHONHASHSEED": "0",
    "PYTHONUNBUFFERED": "1",
    "PYTHONDONTWRITEBYTECODE": "1",
    "TOPHUB_LOCATION": "NONE",
    "TVM_BACKTRACE": "1",  # Without this, recent releases do not print a TVMScript error's message.
    "TVM_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
}
# No build is run in advance, since it would leave caches and name counters behind.
PRELOAD = ("numpy.testing", "tvm", "tvm.te", "tvm.topi", "tvm.script")
PRELOAD_RELAY = ("tvm.relay", "tvm.autotvm", "tvm.contrib.graph_executor")
PRELOAD_RELAX = ("tvm.relax",)


def given_files() -> dict[str, bytes]:
    """Read-only files that are handed over by descriptor, wherever we are installed."""
    guest = Path(__file__).with_name("guest")
    return {
        "/etc/passwd": b"guest:x:1000:1000::/tmp:/bin/sh\n",
        "/etc/hosts": b"127.0.0.1 localhost sandbox\n",
        **{f"{GUEST}/{path.name}": path.read_bytes() for path in guest.glob("tvmkb_*.py")},
    }


def host_paths(runtime: Runtime) -> tuple[str, ...]:
    return runtime.mounts if runtime.interpreter else (str(runtime.folder.resolve()),)


def arguments(
    runtime: Runtime,
    limits: Limits,
    *,
    warm: bool,
    room: int,
    channel: int,
    files: Mapping[str, int],
) -> list[str]:
    """Bubblewrap's arguments.

    ``room`` is the bytes that the working folder gets, beyond the limit, for given files.
    """
    sizes = dict.fromkeys(WRITABLE, limits.disk) | {WORKDIR: limits.disk + room}
    python = runtime.interpreter or f"{PREFIX}/bin/python"
    environment = ENVIRONMENT | runtime.environment
    environment["PATH"] = f"{Path(python).parent}:/usr/bin:/bin"
    environment["PYTHONPATH"] = ":".join(filter(None, [GUEST, environment.get("PYTHONPATH")]))
    dialect = PRELOAD_RELAY if runtime.has_relay else PRELOAD_RELAX
    settings = {
        "channel": channel,
        "preload": PRELOAD + dialect if warm else (),
        "watched": ("/proc", *WRITABLE),
        "rlimits": {
            "RLIMIT_AS": limits.address_space,
            "RLIMIT_NPROC": limits.processes,
            "RLIMIT_NOFILE": limits.descriptors,
            "RLIMIT_FSIZE": sizes[WORKDIR],
            "RLIMIT_CPU": 4 * limits.seconds + 60,  # A fallback if the worker's timer fails.
            "RLIMIT_SIGPENDING": 1024,
            "RLIMIT_CORE": 0,
            "RLIMIT_MEMLOCK": 0,
        },
    }
    options = [
        ISOLATION,
        *(("--setenv", name, value) for name, value in environment.items()),
        *(("--size", str(size), "--tmpfs", path) for path, size in sizes.items()),
        *_runtime_mounts(runtime),
        *(("--dev-bind", path, path) for path in DEVICES),
        *(("--ro-bind-data", str(handle), path) for path, handle in files.items()),
        ("--symlink", "/proc/self/fd", "/dev/fd"),
        ("--proc", "/proc", "--remount-ro", "/proc", "--remount-ro", "/", "--chdir", WORKDIR),
        ("--", python, "-s", f"{GUEST}/tvmkb_guest.py", json.dumps(settings)),
    ]
    return [word for option in options for word in option]


def _runtime_mounts(runtime: Runtime) -> list[tuple[str, ...]]:
    if runtime.interpreter:
        return [
            *(("--ro-bind-try", path, path) for path in SYSTEM),
            *(("--ro-bind", path, path) for path in runtime.mounts),
        ]
    sysroot = next(runtime.folder.glob("*-conda-linux-gnu"), runtime.folder).name + "/sysroot"
    return [
        ("--ro-bind", *host_paths(runtime), PREFIX),
        ("--symlink", f"{PREFIX}/{sysroot}/lib64", "/lib64"),
        ("--symlink", f"{PREFIX}/{sysroot}/lib64", "/lib"),
        ("--symlink", f"{PREFIX}/lib", "/usr/lib64"),
        ("--symlink", f"{PREFIX}/bin", "/usr/bin"),
        ("--symlink", f"{PREFIX}/bin/bash", "/bin/sh"),
        ("--symlink", f"{PREFIX}/bin/bash", "/bin/bash"),
    ]
