"""Check TVM's Python names in prose or code against the table of names."""

import re
from collections.abc import Collection

from matcher.releases import meant_by, release_named
from matcher.source.names.successors import has_name, known_releases
from matcher.source.names.table import bundled

_PACKAGES = "tvm|relay|relax|te|topi|tir|tirx|s_tir|autotvm|auto_scheduler|meta_schedule|rpc"
DOTTED = re.compile(rf"(?<![\w./-])(?:{_PACKAGES})(?:\.[A-Za-z_]\w*)+(?![\w*<])")


def lacking_names(text: str, version: str) -> list[str]:
    """The names in a text that this version surely lacks, as Python and as a registered name."""
    table = bundled()
    releases = meant_by(version, table.releases)
    # The newest release is read from a wheel, which has little of the C++.
    with_cpp = set(releases).intersection(table.with_cpp) or {table.with_cpp[-1]}
    names = dict.fromkeys(DOTTED.findall(re.sub(r"\S+://\S+", "", text)) if releases else ())
    return [
        name
        for name in names
        if not is_python_name(name, releases)
        and not name.endswith((".py", ".so", ".cc"))
        and not any(
            record.kind in ("function", "type") and not with_cpp.isdisjoint(record.releases)
            for record in table.look_up(name)
        )
    ]


def is_python_name(name: str, releases: Collection[str]) -> bool:
    """Whether one of the releases has a name. Any member of a class or function is accepted."""
    numbers = {(each.major, each.minor) for each in map(release_named, releases)}
    dotted = f"tvm.{name.removeprefix('tvm.')}"
    return any(has_name(dotted, each) is not False for each in numbers & known_releases().keys())
