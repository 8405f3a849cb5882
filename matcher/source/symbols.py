"""The symbol that a linker or a loader did not find."""

import re

from demangle import demangle

_LONGEST = 240
_UNDEFINED = tuple(
    re.compile(pattern)
    for pattern in (
        r"undefined references? to [`'‘\"]([^`'’\"\n]+)",
        r"undefined references? to ([\w:~]+)",
        r"Undefined symbols for architecture \w+:\s+\"_?([^\"\n]+)\"",
        r"unresolved (?:external )?symbol \"[^\"\n]+\" \((?:__imp_)?(\?[^\s)]+)\)",
        r"unresolved (?:external )?symbol \"([^\"\n]+)",
        r"unresolved external symbol (?:__imp_)?([\w?@$]+)",
        r"(?:Symbol not found|Undefined symbol|symbol not found in flat namespace)\W{1,3}_?(\w+)",
        r"cannot locate symbol \"(\w+)",
        r"undefined (?:hidden )?symbol: ((?:\w+ for )?[\w:~]+(?:\([^()\n]*\))?)",
        r"function '(TVM\w+)' not found",
        r"dlsym\(\w+, (\w+)\): symbol not found",
        r"function=\"(_Z\w+)\" error: function import requires a callable",
    )
)
_STRING = re.compile(
    r"std::(?:__\w+::)?basic_string<char, ?std::(?:__\w+::)?char_traits<char>, "
    r"?std::(?:__\w+::)?allocator<char> ?>"
)
_DECORATION = re.compile(
    r"^(?:typeinfo (?:name )?|vtable |VTT )for |^non-virtual thunk to |^.{0,200}?__cdecl "
    r"|^(?:void|bool|int) "
)


def undefined_symbol(message: str) -> str:
    """The symbol as written in C++ source; empty if the message names none."""
    name = next((found[1] for pattern in _UNDEFINED if (found := pattern.search(message))), "")
    if name.startswith(("_Z", "?")):
        name = demangle(name)
    name = _STRING.sub("std::string", name)
    return name if len(name) <= _LONGEST else f"{name[:_LONGEST]}…"


def bare_name(symbol: str) -> str:
    """The symbol from its namespace on. The namespace shows which library it belongs to."""
    return _DECORATION.sub("", symbol)
