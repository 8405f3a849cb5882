"""The parts of a dotted name."""

import re
from itertools import accumulate

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z0-9]+")


def leaf(dotted: str) -> str:
    return dotted.rpartition(".")[2]


def parent(dotted: str) -> str:
    return dotted.rpartition(".")[0]


def prefixes(dotted: str) -> list[str]:
    """Such as ``tvm``, ``tvm.te`` and ``tvm.te.var``."""
    return list(accumulate(dotted.split("."), "{}.{}".format))


def leaf_words(dotted: str) -> list[str]:
    """``tvm.IRModule`` has the words "IR" and "Module"."""
    return _WORD.findall(leaf(dotted))


def is_under(dotted: str, prefix: str) -> bool:
    return dotted == prefix or dotted.startswith(f"{prefix}.")


def is_tvm(dotted: str) -> bool:
    return dotted.partition(".")[0] in ("tvm", "tvm_ffi", "topi")
