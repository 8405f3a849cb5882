"""The bounded process: it imports the parsers once, then forks a confined child per request."""

import dataclasses
import gc
import json
import os
import resource
import sys
import traceback
import unicodedata  # noqa: F401  # The compiler imports it lazily, and a child can open no file.
import warnings
from collections.abc import Callable
from typing import Any

from matcher.source.names.table import bundled
from matcher.text.notebooks import read_notebook
from runner.editing.results import BadRewrite, NotPortable
from runner.fixes.applying import rewrite
from runner.fixes.registry import rewrites
from runner.snippets.repairing import port_paste, repair

NOBODY = 65534
LIMITS = {
    resource.RLIMIT_CPU: 8,
    resource.RLIMIT_AS: 1024**3,
    resource.RLIMIT_CORE: 0,
    resource.RLIMIT_FSIZE: 0,
    resource.RLIMIT_NOFILE: 0,  # No file and no socket beyond the two pipes.
    resource.RLIMIT_NPROC: 0,
}
_JOBS: dict[str, Callable[..., Any]] = {"repair": repair, "rewrite": rewrite, "port": port_paste}


def serve() -> None:
    """Answer one JSON line with another, until the input ends or a child dies."""
    warnings.simplefilter("ignore")
    # Loads what the parsers import on first use.
    repair("> x = tvm.context('cpu')", asked_about="", target=None, runtime=None)
    rewrites()
    bundled()
    read_notebook('{"cells": [{"cell_type": "code"}]}')
    gc.freeze()
    while True:
        if (child := os.fork()) == 0:
            status = 1
            try:
                confine()
                status = _answer_one()
            finally:
                os._exit(status)
        if os.waitpid(child, 0)[1] != 0:
            return


def confine() -> None:
    if os.getuid() == 0:
        os.setgroups([])
        os.setgid(NOBODY)
        os.setuid(NOBODY)
    for limit, value in LIMITS.items():
        ceiling = resource.getrlimit(limit)[1]
        allowed = value if ceiling == resource.RLIM_INFINITY else min(value, ceiling)
        resource.setrlimit(limit, (allowed, allowed))


def _answer_one() -> int:
    if not (line := sys.stdin.buffer.readline()):
        return 1
    job, arguments = json.loads(line)
    reply: dict[str, object]
    try:
        result = _JOBS[job](**arguments)
        reply = {"result": result and dataclasses.asdict(result)}
    except BadRewrite as error:
        reply = {"bad_rewrite": str(error)}
    except NotPortable as error:
        reply = {"not_portable": str(error)}
    except Exception as error:
        # The place but not the message, which can quote the user's code.
        frame, number = list(traceback.walk_tb(error.__traceback__))[-1]
        reply = {"failure": f"{type(error).__name__} at {frame.f_code.co_filename}:{number}"}
    sys.stdout.buffer.write(json.dumps(reply).encode() + b"\n")
    sys.stdout.buffer.flush()
    return 0
