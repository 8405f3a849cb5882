"""The first process in the jail: get ready, take one snippet, run it, and exit.

It talks to the host over one socket, a line of JSON at a time. The snippet can write to that
socket too, so nothing sent after "ready" is trusted for containment.
"""

from __future__ import annotations

import array
import atexit
import contextlib
import faulthandler
import gc
import importlib
import json
import linecache
import os
import resource
import socket
import sys
import threading
import traceback
import types
from pathlib import Path
from typing import Any

SNIPPET = "snippet.py"


def insist_on_a_jail() -> None:
    """Exit unless the isolation can be confirmed from inside, whatever bubblewrap reported."""
    status = Path("/proc/self/status").read_text()
    walls = {
        "capabilities": "CapEff:\t0000000000000000" in status,
        "system calls": "Seccomp:\t2" in status,
        "processes": os.getppid() == 1,
        "network": len(Path("/proc/net/route").read_text().splitlines()) <= 1,
        "files": bool(os.statvfs(sys.prefix).f_flag & os.ST_RDONLY),
    }
    if missing := [name for name, stands in walls.items() if not stands]:
        sys.exit(f"the guest is not confined ({', '.join(missing)})")


def confine(rlimits: dict[str, int]) -> None:
    # Set here, inside the user namespace, the process cap counts this jail's processes alone.
    for name, wanted in rlimits.items():
        hard = resource.getrlimit(getattr(resource, name))[1]
        value = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        resource.setrlimit(getattr(resource, name), (value, value))


def preload(modules: list[str]) -> None:
    gc.disable()
    for name in modules:
        # Releases differ in their modules; a snippet that needs one meets the error itself.
        with contextlib.suppress(Exception):
            importlib.import_module(name)
    # TVM's first error loads symbol tables for its backtrace, which takes as long as a small build.
    with contextlib.suppress(Exception):
        sys.modules["tvm"].ir.Op.get("no such operator")
    gc.freeze()  # Later collections skip these modules, which live to the end anyway.
    gc.enable()


def announce(channel: socket.socket, watched: list[str]) -> None:
    """Send "ready" and the folders that the watchdog measures, before any snippet runs."""
    sys.stdout.flush()
    sys.stderr.flush()
    handles = array.array("i", [os.open(path, os.O_RDONLY | os.O_DIRECTORY) for path in watched])
    channel.sendmsg([b"R"], [(socket.SOL_SOCKET, socket.SCM_RIGHTS, handles)])
    for handle in handles:
        os.close(handle)


def receive_files(channel: socket.socket) -> None:
    """Write the snippet and its files to the working folder. Exit if the worker has gone."""
    stream = channel.makefile("rb")
    if not (line := stream.readline()).endswith(b"\n"):
        os._exit(1)
    for name, size in json.loads(line).items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        with Path(name).open("wb") as file:
            while missing := size - file.tell():
                if not file.write(stream.read(min(missing, 1 << 20))):
                    os._exit(1)


def run(path: Path, calls: Any) -> int:
    """Behave as ``python snippet.py`` does, with the snippet's calls recorded."""
    main = sys.modules["__main__"] = types.ModuleType("__main__")
    vars(main).update(calls.HOOKS, __file__=str(path))
    sys.argv = [path.name]
    sys.path.insert(0, str(path.parent))
    try:
        exec(calls.compile_watched(path), vars(main))
    except SystemExit as stop:
        if stop.code is None or isinstance(stop.code, int):
            return stop.code or 0
        print(stop.code, file=sys.stderr)
    except BaseException as error:
        trace = error.__traceback__
        while trace and trace.tb_frame.f_code.co_filename != str(path):
            trace = trace.tb_next
        calls.send(event="raised", lines=failed_lines(error, str(path))[-50:])
        sys.stdout.flush()
        sys.excepthook(type(error), error.with_traceback(trace), trace)
    else:
        return 0
    return 1


def failed_lines(error: BaseException, path: str, depth: int = 10) -> list[int]:
    """The snippet's lines on the stack. If it re-raised an error, the original error's lines."""
    frames = list(traceback.walk_tb(error.__traceback__))
    lines = [line for frame, line in frames if frame.f_code.co_filename == path]
    caught = error.__cause__ or error.__context__
    if lines and caught and depth and linecache.getline(path, lines[-1]).split()[:1] == ["raise"]:
        return lines[:-1] + (failed_lines(caught, path, depth - 1) or lines[-1:])
    return lines


def finish() -> None:
    """Do only the visible parts of Python's shutdown. The rest takes longer than a small build."""
    threading._shutdown()  # type: ignore[attr-defined]  # Wakes idle pools, then joins threads.
    atexit._run_exitfuncs()
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(Exception):
            stream.flush()
    importlib.import_module("ctypes").CDLL(None).fflush(None)


def main() -> None:
    insist_on_a_jail()
    settings = json.loads(sys.argv[1])
    confine(settings["rlimits"])
    faulthandler.enable()  # Without this, TVM 0.19 prints nothing on a segmentation fault.
    channel = socket.socket(fileno=settings["channel"])
    channel.set_inheritable(False)
    calls = importlib.import_module("tvmkb_calls")
    preload(settings["preload"])
    announce(channel, settings["watched"])
    receive_files(channel)
    calls.connect(channel)
    status = run(Path(SNIPPET).absolute(), calls)
    try:
        finish()
        calls.send_totals()
    finally:
        os._exit(status & 0xFF)


if __name__ == "__main__":
    main()
