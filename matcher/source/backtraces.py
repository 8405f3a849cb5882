"""Reading a frame of a backtrace as a place in TVM's source."""

import re
from functools import lru_cache

_MANGLED = re.compile(r"_?_ZZ?N[KVRO]*")
_LENGTH = re.compile(r"L?(\d{1,3})")
_TEMPLATE_ARGUMENTS = re.compile(r"<[^<>]*>")
_QUALIFIED = re.compile(r"(?:tvm|topi|nnvm)(?:::~?\w+)+")
# Frames that every backtrace has: the signal handler, calls through the FFI, and dispatch.
_PLUMBING = re.compile(
    r"tvm::(?:ffi|detail|runtime::(?:detail|Backtrace|(?:Typed)?PackedFunc\w*|Object\w*|TVM\w+))\b"
    r"|Functor\b|egfault|backtrace|::(?:Sequential|\w*Pass)(?:Node)?::operator"
)
_IN_PACKAGE = re.compile(r".*(?:^|/)(tvm/[\w/]+\.py)")
_FFI = re.compile(r"tvm/(?:_ffi|ffi)/|tvm/base\.py")


@lru_cache(maxsize=1024)
def demangled(function: str) -> str:
    """The qualified name of a function of TVM's, without arguments; empty for any other.

    The ``demangle`` package is of no use here, since logs often cut a mangled name short.
    """
    if start := _MANGLED.match(function):
        parts: list[str] = []
        at = start.end()
        while length := _LENGTH.match(function, at):
            at = length.end() + int(length[1])
            parts.append(function[length.end() : at])
        if parts and re.match(r"[CD]\d", function[at:]):
            parts.append("~" * (function[at] == "D") + parts[-1])
        function = "::".join(part for part in parts if part != "_GLOBAL__N_1")
    found = _QUALIFIED.fullmatch(without_arguments(function))
    return found[0] + "()" * found[0].endswith("::operator") if found else ""


def without_arguments(function: str) -> str:
    """A C++ function's qualified name, without its return type and template arguments."""
    function = function[:1000].replace("(anonymous namespace)::", "")
    while (plainer := _TEMPLATE_ARGUMENTS.sub("", function)) != function:
        function = plainer
    return re.split("[(<]", function)[0].strip().rpartition(" ")[2]


def is_plumbing(function: str) -> bool:
    """Whether a demangled name is such a generic frame, which says nothing about the cause."""
    return bool(_PLUMBING.search(function))


def package_path(file: str) -> str:
    """The path in TVM's repository of a Python frame's file; empty if it is not TVM's."""
    found = _IN_PACKAGE.fullmatch(file[-300:].replace("\\", "/"))
    return f"python/{found[1]}" if found else ""


def is_ffi(path: str) -> bool:
    """Whether a Python file only passes calls on to the native library."""
    return bool(_FFI.search(path))
