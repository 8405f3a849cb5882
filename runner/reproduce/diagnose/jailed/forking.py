"""Try something in a child process, so that a crash ends only the attempt."""

from __future__ import annotations

import contextlib
import json
import os
import pickle
import re
import signal
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")
Tell = Callable[[Any], None]
FINDINGS = "tvmkb-findings.json"


@dataclass(frozen=True)
class Ending:
    told: Any
    """The last value that the attempt reported; None if it reported nothing."""
    signal: int
    """The signal that killed it, or 0. SIGALRM means that it ran out of time."""


def attempt(work: Callable[[Tell], object], deadline: float) -> Ending:
    """Run ``work`` in a child, and drop its output.

    ``work`` gets a function with which it reports its progress.
    """
    with tempfile.TemporaryFile() as channel:

        def tell(value: Any) -> None:
            channel.seek(0)
            pickle.dump(value, channel)
            channel.flush()

        if (child := os.fork()) == 0:
            try:
                signal.alarm(max(1, int(deadline - time.monotonic())))
                for stream in (1, 2):
                    os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
                work(tell)
            finally:
                os._exit(0)
        status = os.waitpid(child, 0)[1]
        channel.seek(0)
        told = None
        with contextlib.suppress(EOFError, pickle.UnpicklingError):
            told = pickle.load(channel)
    return Ending(told, os.WTERMSIG(status) if os.WIFSIGNALED(status) else 0)


def shrink(parts: Sequence[T], fails: Callable[[list[T]], bool], deadline: float) -> list[T]:
    """Delta debugging: remove ever smaller groups of parts while the rest still fails."""
    kept, size = list(parts), len(parts)
    while len(kept) > 1 and time.monotonic() < deadline:
        size, before = (min(size, len(kept)) + 1) // 2, len(kept)
        for start in reversed(range(0, len(kept), size)):
            rest = kept[:start] + kept[start + size :]
            if rest and time.monotonic() < deadline and fails(rest):
                kept = rest
                if size > 1 and 2 * size >= before:
                    break  # Half was removed, so halve the rest before trying smaller groups.
        if size == 1 and len(kept) == before:
            break
    return kept


def error_summary(error: BaseException) -> str:
    """An exception's type and message, without the native backtrace that TVM puts in it."""
    lines = [line for line in str(error).splitlines() if line.strip()]
    own = [line for line in lines if not line.startswith((" ", "Traceback ", "Stack trace"))]
    text = re.sub(r"^(?:\w+Error: )+", "", " ".join(own or lines))
    return f"{type(error).__name__}: {text}"[:600].removesuffix(": ")


def report(**findings: object) -> None:
    """Send findings to the worker. If the jail is stopped, the last report is used."""
    Path(FINDINGS).write_text(json.dumps(findings))
