"""Find out whether a runtime works in a jail on this host, and what to do if it does not."""

import re
import signal
from dataclasses import replace
from pathlib import Path

from runner.runtimes.recipes import is_outdated
from runner.sandbox.limits import Limits
from runner.sandbox.process import START_SECONDS, Sandbox, SandboxError
from runner.sandbox.runtime import Runtime

_EVERY_STEP = Path(__file__).with_name("selftest_script.py").read_text("utf-8")
_IN_DOCKER = (
    "In Docker, start the container with --security-opt seccomp=unconfined "
    "--security-opt apparmor=unconfined --security-opt systempaths=unconfined."
)
REMEDIES = {
    "not installed": "Run `tvmkb runtime add --defaults`.",
    "user cannot enter": (
        "Move TVMKB_DATA_DIR to a folder that every user can enter, such as /var/lib/tvmkb, or "
        "run tvmkb as an ordinary user."
    ),
    "namespace|uid map|RTM_NEWADDR|mount|pivot_root|make / slave": (
        "This host forbids unprivileged user namespaces. On Ubuntu 24.04 and later, give "
        "bubblewrap an AppArmor profile with the `userns` rule (docs/sandbox.md has one). "
        "Elsewhere, set the sysctl user.max_user_namespaces above 0, and "
        f"kernel.unprivileged_userns_clone to 1 if it exists. {_IN_DOCKER}"
    ),
    "seccomp|system call filter|supervised|not confined": (
        "The sandbox needs Linux 5.3 or later with seccomp, on x86-64 or AArch64."
    ),
}
_OUTDATED = "`tvmkb runtime add --defaults` brings it up to date."
_OTHERWISE = "Remove the runtime with `tvmkb runtime remove`, and add it again."


def explain(error: SandboxError) -> str:
    """What went wrong, and its remedy."""
    said = str(error).splitlines()[-1].rstrip(".")
    remedy = next((text for sign, text in REMEDIES.items() if re.search(sign, said)), _OTHERWISE)
    return f"The sandbox cannot start: {said}. {remedy}"


def self_test(runtime: Runtime, limits: Limits, script: str = _EVERY_STEP) -> str:
    """Serialise, run a kernel and import a model in a jail. Returns what is wrong, or nothing."""
    try:
        fault = failing_step(runtime, limits, script)
    except SandboxError as error:
        return explain(error)
    if runtime.interpreter:
        advice = "Fix your build, or add it again with --mount for what is missing."
    else:
        advice = _OUTDATED if is_outdated(runtime) else _OTHERWISE
    return fault and f"{fault} {advice}"


def import_test(runtime: Runtime, limits: Limits) -> str:
    """The first step of the self-test alone, which is quick enough for a worker's every start."""
    return self_test(runtime, limits, "import tvm")


def failing_step(runtime: Runtime, limits: Limits, script: str = _EVERY_STEP) -> str:
    """The step that the runtime fails, and why; or nothing. Raises SandboxError."""
    # A short limit on snippets, or a busy host, says nothing about the runtime.
    seen = Sandbox(runtime, replace(limits, seconds=START_SECONDS), warm=False).run(script)
    if seen.clean:
        return ""
    step = ["import TVM", *re.findall(r"^step: (.+)", seen.stdout, re.MULTILINE)][-1]
    if seen.stopped:
        why = f"it was stopped at the limit on {seen.stopped}"
    elif seen.exit_code - 128 in signal.valid_signals():
        why = f"it crashed ({signal.strsignal(seen.exit_code - 128)})"
    else:
        why = seen.stderr.strip().rpartition("\n")[2].rstrip(".")
    return f"It cannot {step} in the sandbox: {why}."
