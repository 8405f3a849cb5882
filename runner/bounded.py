"""Repair and rewrite snippets in a separate process with resource limits.

Input can crash or stall a parser, so users' code is never parsed in the caller's process. Idle
parser processes are kept, since importing libcst costs more than a whole warm run.
"""

import atexit
import contextlib
import json
import logging
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from runner.editing.results import BadRewrite, ManualEdit, NotPortable, Ported, Repaired, Rewritten

MAX_CHARACTERS = 256 * 1024
WALL_SECONDS = 30

_START = "import sys; sys.path[:] = sys.argv[1:]; from runner.bounded_worker import serve; serve()"
_log = logging.getLogger(__name__)
_idle: list[subprocess.Popen[bytes]] = []


def repair(
    text: str, *, asked_about: str = "", target: str | None = None, runtime: str | None = None
) -> Repaired:
    """Turn a paste into a script for ``runtime``, a runtime's name or TVM version.

    An old API that ``asked_about``, the user's error message, complains of is left as it is.
    ``target`` is for pastes that hold a program but no build, such as Relay text.
    """
    if len(text) > MAX_CHARACTERS:
        return Repaired(text, cannot_run=f"The snippet is over {MAX_CHARACTERS:,} characters long.")
    answer = _ask(
        "repair", text=text, asked_about=_cut(asked_about), target=target, runtime=runtime
    )
    if answer is None:
        return Repaired(text, cannot_run="The snippet is too large or too deeply nested to read.")
    return Repaired(**{**answer, "repairs": tuple(answer["repairs"])})


def rewrite(
    source: str,
    name: str,
    params: Mapping[str, str],
    *,
    error: str = "",
    runtime: str | None = None,
) -> Rewritten | None:
    """Apply a named rewrite; None if the source has nothing for it to change.

    ``error`` is the output of the failed run, which says where and on which names to work.
    Raises BadRewrite if the name or the parameters are wrong.
    """
    if len(source) > MAX_CHARACTERS:
        return None
    answer = _ask(
        "rewrite", source=source, name=name, params=dict(params), error=_cut(error), runtime=runtime
    )
    return Rewritten(answer["source"], tuple(answer["replacements"])) if answer else None


def port(source: str, to: str) -> Ported:
    """Bring code up to a release. Raises NotPortable."""
    answer = _ask("port", text=source, to=to) if len(source) <= MAX_CHARACTERS else None
    if answer is None:
        raise NotPortable("The snippet is too large or too deeply nested. Use `tvmkb port`.")
    left = tuple(ManualEdit(**each) for each in answer["left"])
    return Ported(answer["source"], tuple(answer["changes"]), left)


def warm() -> None:
    """Start a parser process ahead of the first request, without waiting for it."""
    if not _idle:
        _idle.append(_start())


def _cut(error: str, keep: int = 32_000) -> str:
    # The snippet's frames come first and the message last; native frames fill the middle.
    return error if len(error) <= 2 * keep else f"{error[:keep]}\n{error[-keep:]}"


def _ask(job: str, **arguments: object) -> Any:
    process = _take()
    assert process.stdin and process.stdout
    watchdog = threading.Timer(WALL_SECONDS, _kill, [process])
    watchdog.start()
    try:
        process.stdin.write(json.dumps([job, arguments]).encode() + b"\n")
        process.stdin.flush()
        reply = json.loads(process.stdout.readline(64 * MAX_CHARACTERS))
    except (OSError, ValueError):
        _stop(process)
        _log.warning("The snippet parser died or met a limit during a %s", job)
        warm()
        return None
    finally:
        watchdog.cancel()
    _idle.append(process)
    if "bad_rewrite" in reply:
        raise BadRewrite(reply["bad_rewrite"])
    if "not_portable" in reply:
        raise NotPortable(reply["not_portable"])
    if "failure" in reply:
        _log.warning("A snippet %s failed: %s", job, reply["failure"])
    return reply.get("result")


def _take() -> subprocess.Popen[bytes]:
    while True:
        try:
            process = _idle.pop()
        except IndexError:
            return _start()
        if process.poll() is None:
            return process
        _stop(process)


def _start() -> subprocess.Popen[bytes]:
    paths = [str(Path(__file__).resolve().parents[1]), *filter(None, sys.path)]
    return subprocess.Popen(
        [sys.executable, "-I", "-c", _START, *paths],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,  # A crashing parser's output can quote the user's code.
        env={},
        cwd="/",
        start_new_session=True,
    )


def _kill(process: subprocess.Popen[bytes]) -> None:
    if process.returncode is None:  # Once it is reaped, its id may be another process's.
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


def _stop(process: subprocess.Popen[bytes]) -> None:
    _kill(process)
    with contextlib.suppress(BrokenPipeError):
        process.communicate()


@atexit.register
def _stop_idle() -> None:
    while _idle:
        _stop(_idle.pop())


# Two processes writing to one parser would read each other's answers.
os.register_at_fork(after_in_child=_idle.clear)
