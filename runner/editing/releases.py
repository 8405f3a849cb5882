"""Which TVM a snippet is written for."""

import re

from matcher.releases import MajorMinor
from runner.editing.results import RuntimeHint

LAST_WITH_RELAY = (0, 19)
NEWEST = (0, 27)

# The first match decides, so the order matters: Relax code also uses names that the newest release
# has dropped.
_SIGNS: tuple[tuple[RuntimeHint, str], ...] = (
    ("relay", r"relay|autotvm|auto_scheduler|graph_executor|graph_runtime|create_schedule"),
    ("relax", r"relax|tirx|s_tir|sblock|tvm_ffi|tvm\.compile|runtime\.tensor|R\.function"),
    ("relay", r"tir|T\.prim_func|tvm\.(nd|lower|placeholder|context|module)|import topi"),
)


def runtime_hint(code: str) -> RuntimeHint | None:
    """The kind of runtime that the code needs.

    ``code`` must have no comments or strings, which could mislead.
    """
    return next((hint for hint, sign in _SIGNS if re.search(rf"\b({sign})\b", code)), None)


def release_for(runtime: str | None, hint: RuntimeHint | None) -> MajorMinor:
    """The release in a runtime's name or version; else the bundled one of the kind that fits."""
    if number := re.search(r"(\d{1,3})\.(\d{1,3})", runtime or ""):
        return int(number[1]), int(number[2])
    return NEWEST if hint == "relax" else LAST_WITH_RELAY
