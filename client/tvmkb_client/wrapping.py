"""Run the user's command for `tvmkb ask -- COMMAND`, and gather the evidence of its failure."""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, TextIO

from matcher.logs.types import MAX_LOG_BYTES, SEEN
from tvmkb_client.failures import Failure

INTERRUPTED, _NOT_FOUND = 130, 127
_KEPT = MAX_LOG_BYTES // 3
_WITNESS = Path(__file__).with_name("witness")
_HIDING = re.compile(rb"note: run with `TVM_BACKTRACE=1` environment variable.*\n?")


@dataclass(frozen=True)
class Ended:
    code: int
    """The exit code, as a shell gives it."""
    log: bytes
    """The end of all that the command printed, and the evidence."""
    hidden: str = ""
    """The error's message, if TVM kept it from the user."""
    seen: dict[str, str] = field(default_factory=dict)
    """The class, shape and dtype of each variable of the failing call."""


def run(command: list[str], output: TextIO) -> Ended:
    with tempfile.TemporaryDirectory(prefix="tvmkb-") as folder:
        file = Path(folder, "evidence.json")
        paths = filter(None, [str(_WITNESS), os.environ.get("PYTHONPATH")])
        ours = {"PYTHONPATH": os.pathsep.join(paths), "TVMKB_EVIDENCE": str(file)}
        if any(re.fullmatch(r"-[bBdOPqsuv]*[EIS]\w*", each) for each in command[1:3]):
            ours["TVM_BACKTRACE"] = "1"  # This Python does not load the witness.
        defaults = {"PYTHONUNBUFFERED": "1", "PYTHONFAULTHANDLER": "1"}
        code, log = _follow(command, defaults | dict(os.environ) | ours, output)
        try:
            return _with_evidence(code, log, **json.loads(file.read_bytes()))
        except (OSError, ValueError):
            return Ended(code, log)


def _with_evidence(
    code: int, log: bytes, traceback: str, message: str, seen: dict[str, str]
) -> Ended:
    """Add the evidence to the log, if it belongs to the last error.

    A launcher's child process can have failed earlier.
    """
    hidden, last_line = "", traceback.strip().rpartition("\n")[2].strip()
    if _HIDING.search(log):
        hidden = "" if b" --> " in log else message.strip()
        log = _HIDING.sub(b"", log) + traceback.encode(errors="replace")[-_KEPT // 2 :]
    elif last_line.encode(errors="replace") not in log[-100_000:]:
        return Ended(code, log)
    lines = "".join(f"\n{SEEN} {name}: {kind}" for name, kind in seen.items())
    return Ended(code, log + lines.encode(errors="replace"), hidden, seen)


def _follow(command: list[str], environment: dict[str, str], output: TextIO) -> tuple[int, bytes]:
    try:
        process = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=environment, bufsize=0
        )
    except OSError as error:
        raise Failure(_NOT_FOUND, f"cannot run {command[0]}: {error.strerror}") from None
    tails = bytearray(), bytearray()
    pipes = zip((process.stdout, process.stderr), (output, sys.stderr), tails, strict=True)
    threads = [threading.Thread(target=_pass_on, args=each, daemon=True) for each in pipes]
    for thread in threads:
        thread.start()
    # Ctrl-C reaches the command too, and the command decides whether to stop.
    before = {
        signal.SIGINT: signal.signal(signal.SIGINT, signal.SIG_IGN),
        signal.SIGTERM: signal.signal(signal.SIGTERM, lambda *_: process.terminate()),
    }
    code = process.wait()
    for number, handler in before.items():
        signal.signal(number, handler)
    for thread in threads:
        thread.join(5)  # Something that it left running can hold the pipe open.
    log = b"\n".join(bytes(tail[100 - _KEPT :]) for tail in tails)
    if code < 0:
        log += f"\n{signal.strsignal(-code)}\n".encode()
    return 128 - code if code < 0 else code, log


def _pass_on(pipe: IO[bytes], stream: TextIO, tail: bytearray) -> None:
    with pipe:
        while piece := pipe.read(65536):
            tail += piece
            del tail[:-_KEPT]
            with suppress(BrokenPipeError):
                stream.buffer.write(piece)
                stream.buffer.flush()
