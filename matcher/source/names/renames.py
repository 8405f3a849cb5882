"""The table of renamed APIs, and which of its entries an error is about."""

import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from matcher.releases import MajorMinor
from matcher.source.names.dotted import is_under

if sys.version_info >= (3, 11):  # noqa: UP036  # The client also runs on Python 3.10.
    import tomllib
else:
    import tomli as tomllib

_COMPLAINT = re.compile(
    r"^(.*)(?:has no (?:attribute|function)|import name|No module named|keyword argument)(.*)$",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Family:
    """Names that one change to TVM replaced together."""

    release: MajorMinor = (0, 0)
    names: dict[str, str] = field(default_factory=dict)
    attributes: dict[str, str] = field(default_factory=dict)
    keywords: dict[str, str] = field(default_factory=dict)

    def is_blamed_by(self, error: str) -> bool:
        """Whether an error complains of one of these names.

        ``error`` is a log or a case's messages, in which ``<*>`` stands for any one name.
        """
        for before, after in _COMPLAINT.findall(error):
            missing, _, source = after.partition(" from ")
            owner = f"{before} {source} {missing.rpartition('.')[0]}"
            for old in self.names:
                *path, leaf = old.split(".")
                is_theirs = not path or _holds(owner, path[-1])
                exact = re.search(rf"\b{re.escape('.'.join(path))}'", owner)
                if is_theirs and _holds(missing, leaf) and ("<*>" not in missing or exact):
                    return True
            if set(re.findall(r"\w+", missing)) & {*self.attributes, *self.keywords}:
                return True
        return False


def _holds(text: str, word: str) -> bool:
    return "<*>" in text or word in re.findall(r"\w+", text)


def renamed(name: str, families: Iterable[Family]) -> str:
    """What a full name has become after these changes."""
    for family in families:
        if old := max((key for key in family.names if is_under(name, key)), key=len, default=""):
            name = family.names[old] + name.removeprefix(old)
    return name


def name_in(release: MajorMinor, name: str) -> str:
    return renamed(name, (family for family in FAMILIES if family.release <= release))


def _load() -> tuple[Family, ...]:
    families = []
    for entry in _TABLE["family"]:
        moves = entry.get("moves", {}).items()
        names = {f"tvm.{name}": f"{new}.{name}" for new, moved in moves for name in moved.split()}
        names |= entry.get("names", {})
        release = (entry["from"][0], entry["from"][1])
        families.append(
            Family(release, names, entry.get("attributes", {}), entry.get("keywords", {}))
        )
    return tuple(families)


_TABLE = tomllib.loads(Path(__file__).with_name("renames.toml").read_text(encoding="utf-8"))
FAMILIES = _load()
FFI_NAMES = {f"tvm_ffi.{name}" for name in _TABLE["tvm_ffi"].split()}
REMOVED: dict[str, str] = _TABLE["removed"]
"""For what has no successor, the slug of the case that says what to do."""
